"""What the operator's decisions say of pairs, and how a judge's answers compare with that."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from librarian.domain.errors import ModelUnavailable
from librarian.domain.memory import Memory
from librarian.domain.pairs import Tier
from librarian.domain.proposal import Proposal, ProposalState
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.tuning.trials import Trial
from librarian.judge.verdicts import MAYBE
from librarian.text.strings import digest, exact_form

_UNLINKED = MAYBE * 0.6  # stands for the score of a pair that the judge dismissed, which it does not report
_SUREST = 0.99  # so that one slip of the hand does not decide the trial

Texts = frozenset[str]


@dataclass(frozen=True, eq=False)
class Scene:
    """One scope's active memories, on the night that a proposal was filed."""

    memories: Mapping[str, Memory]

    def texts(self, *ids: str) -> Texts:
        """Names a pair whichever of several exact copies the judge looked at."""
        return frozenset(exact_form(self.memories[id].text) for id in ids)


@dataclass(frozen=True)
class Vote:
    scene: Scene
    pair: tuple[str, str]
    yes: bool
    decision: str  # the same for all the pairs of one proposal, or of one group
    change: int


def votes_of(proposal: Proposal, spared: Collection[str], change: int, scene: Scene) -> Iterator[Vote]:
    """A vote on each pair that the judge linked. Exact copies and the values of one key are not its work."""
    ids = [memory.id for memory in proposal.memories]
    if not scene.memories.keys() >= set(ids):
        return
    accepted = proposal.state is ProposalState.ACCEPTED
    pairs = [(op.memory, str(op.into)) for op in proposal.operations] or list(combinations(ids, 2))
    if accepted and spared:  # a chain closes over a member that was dropped
        pairs += pairwise(id for id in ids if id not in spared)
    named = [proposal.group] if proposal.group else sorted(scene.texts(*ids))
    for a, b in dict.fromkeys((min(pair), max(pair)) for pair in pairs):
        if len(scene.texts(a, b)) == 2 and not (scene.memories[a].key and scene.memories[b].key):
            yes = accepted and a not in spared and b not in spared
            yield Vote(scene, (a, b), yes, digest(proposal.scope, *named), change)


def shares(votes: Sequence[Vote]) -> NDArray[np.float64]:
    """The votes of one decision weigh 1 together."""
    sizes = Counter(vote.decision for vote in votes)
    return np.array([1 / sizes[vote.decision] for vote in votes])


def dealt(votes: Sequence[Vote], parts: int) -> list[list[Vote]]:
    """Parts that each hold whole decisions, and a like share of the noes."""
    refused = {vote.decision for vote in votes if not vote.yes}
    order = sorted({vote.decision for vote in votes}, key=lambda decision: (decision in refused, decision))
    place = {decision: number % parts for number, decision in enumerate(order)}
    return [[vote for vote in votes if place[vote.decision] == part] for part in range(parts)]


def by_scene(votes: Iterable[Vote]) -> Iterator[tuple[Scene, list[Vote], set[str]]]:
    """Each scene, its votes, and the memories that they name."""
    scenes = defaultdict(list)
    for vote in votes:
        scenes[vote.scene].append(vote)
    for scene, some in scenes.items():
        yield scene, some, {id for vote in some for id in vote.pair}


@dataclass(frozen=True)
class Answer:
    score: float
    queued: bool


def answers(examiner: Examiner, votes: Sequence[Vote]) -> dict[Vote, Answer]:
    """What a dream with this judge would have made of each pair, second look and all."""
    found = dict.fromkeys(votes, Answer(_UNLINKED, False))
    for scene, some, members in by_scene(votes):
        examination = examiner.examine(list(scene.memories.values()), members)
        if examination.skipped:
            raise ModelUnavailable(f"nothing was tuned, for want of {examination.skipped[0]}")
        verdicts = {scene.texts(link.loser, link.winner): link.verdict for link in examination.links}
        for vote in some:
            if verdict := verdicts.get(scene.texts(*vote.pair)):
                found[vote] = Answer(verdict.score, verdict.tier is Tier.LIKELY)
    return found


def compare_judges(
    votes: Sequence[Vote], before: Mapping[Vote, Answer], after: Mapping[Vote, Answer]
) -> Trial:
    weights, yes = shares(votes), np.array([vote.yes for vote in votes])

    def mistakes(answers: Mapping[Vote, Answer]) -> float:
        return round(float(weights @ (yes != [answers[vote].queued for vote in votes])), 2)

    def loss(answers: Mapping[Vote, Answer]) -> float:
        scores = np.minimum([answers[vote].score for vote in votes], _SUREST)
        return round(float(np.average(-np.log(np.where(yes, scores, 1 - scores)), weights=weights)), 4)

    return Trial(
        decisions=len({vote.decision for vote in votes}),
        mistakes_before=mistakes(before),
        mistakes_after=mistakes(after),
        loss_before=loss(before),
        loss_after=loss(after),
    )
