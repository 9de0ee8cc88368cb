"""Turns judged pairs into proposals: paraphrases into one merge, and A → B → C into one chain."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Tier
from librarian.domain.proposal import Action, Operation, Proposal
from librarian.domain.times import latest
from librarian.dream.ordering import said_order

Apart = Callable[[str, str], bool]
"""Whether the operator has said that two memories are to be left apart."""

MAX_MEMBERS = 12  # more than this cannot be weighed at a glance
_PARAPHRASE_LENGTH = 0.75  # much shorter than its duplicate, a text is a fragment of it, not a paraphrase
_EVIDENCE_PER_LINK = 2  # in a proposal of several links


def route(memories: Mapping[str, Memory], links: Iterable[Link], apart: Apart) -> list[Proposal]:
    """Proposals for the links. No proposal holds a pair that is to be left `apart`."""
    best_first = sorted(
        (link for link in links if not apart(link.loser, link.winner)),
        key=lambda k: (-k.verdict.score, said_order(memories[k.loser]), said_order(memories[k.winner])),
    )
    likely = [link for link in best_first if link.verdict.tier is Tier.LIKELY]
    duplicates, updates, contested = (
        [link for link in likely if link.verdict.label is label]
        for label in (Label.DUPLICATE, Label.UPDATE, Label.CONTESTED)
    )
    forest = _Forest(memories)
    forest.join_duplicates(duplicates)
    updates = forest.between_clusters(updates)
    contested = forest.between_clusters(contested)
    forest.join_updates(updates)

    updates_from = _by_loser(updates)
    trees = [
        _in_sequence(tree, updates_from, memories)
        for tree in _gather(forest.steps.values(), lambda a, b: not apart(a, b))
    ]
    open_contests = [k for k in contested if k.loser not in forest.steps and k.winner not in forest.steps]
    rivals = {frozenset((link.loser, link.winner)) for link in open_contests}
    contests = _gather(open_contests, lambda a, b: frozenset((a, b)) in rivals and not apart(a, b))
    doubts = _doubts((link for link in best_first if link.verdict.tier is Tier.MAYBE), forest)
    proposals = [_propose(group, memories) for group in [*trees, *contests, *([link] for link in doubts)]]
    return [proposal for proposal in proposals if len(proposal.memories) > 2 or not apart(*proposal.members)]


class _Forest:
    """Each memory gives way to at most one other, through its best link."""

    def __init__(self, memories: Mapping[str, Memory]) -> None:
        self.memories = memories
        self.steps: dict[str, Link] = {}
        self._towards_root: dict[str, str] = {}

    def root(self, id: str) -> str:
        path = []
        while id in self._towards_root:
            path.append(id)
            id = self._towards_root[id]
        self._towards_root.update(dict.fromkeys(path, id))
        return id

    def _join(self, link: Link) -> None:
        if link.loser not in self.steps and self.root(link.winner) != link.loser:
            self.steps[link.loser] = link
            self._towards_root[link.loser] = link.winner

    def join_duplicates(self, links: Sequence[Link]) -> None:
        for link in links:
            self._join(link)
        # Two paraphrases of a third say the same; two texts that hold one fragment need not.
        for link in links:
            first, second = sorted(
                (self.memories[self.root(id)] for id in (link.loser, link.winner)), key=said_order
            )
            longest = max(len(first.text), len(second.text))
            if len(self.memories[link.loser].text) >= _PARAPHRASE_LENGTH * longest:
                if len(second.text) < _PARAPHRASE_LENGTH * longest:
                    first, second = second, first
                self._join(Link(first.id, second.id, link.verdict))

    def between_clusters(self, links: Sequence[Link]) -> list[Link]:
        """The links moved to each cluster's survivor. A cluster was said when its last member was."""
        said: dict[str, datetime | None] = {}
        for id in self.steps:
            root = self.root(id)
            said[root] = latest(said.get(root), self.memories[root].created_at, self.memories[id].created_at)
        moved = []
        for link in links:
            loser, winner = self.root(link.loser), self.root(link.winner)
            old, new = (said.get(id, self.memories[id].created_at) for id in (loser, winner))
            if link.verdict.label is Label.UPDATE and old and new and old > new:
                moved.append(Link(winner, loser, replace(link.verdict, substitution=None)))
            elif loser != winner:
                moved.append(Link(loser, winner, link.verdict))
        return moved

    def join_updates(self, links: Sequence[Link]) -> None:
        for link in links:
            self._join(link)


def _gather(links: Iterable[Link], fit: Callable[[str, str], bool]) -> list[list[Link]]:
    """Connected links whose memories all `fit` together. A link that would spoil that stands alone."""
    members: dict[str, list[str]] = {}
    joined, alone = [], []
    for link in links:
        left, right = (members.setdefault(id, [id]) for id in (link.loser, link.winner))
        if left is right:
            continue
        if len(left) + len(right) <= MAX_MEMBERS and all(fit(a, b) for a in left for b in right):
            left.extend(right)
            members.update(dict.fromkeys(right, left))
            joined.append(link)
        else:
            alone.append([link])
    groups = defaultdict(list)
    for link in joined:
        groups[members[link.loser][0]].append(link)
    return [*groups.values(), *alone]


def _by_loser(links: Iterable[Link]) -> dict[str, list[Link]]:
    index = defaultdict(list)
    for link in links:
        index[link.loser].append(link)
    return index


def _in_sequence(
    tree: list[Link], updates_from: Mapping[str, list[Link]], memories: Mapping[str, Memory]
) -> list[Link]:
    """Point each update at the next thing said, so that A → C beside B → C reads A → B → C."""
    steps = {link.loser: link for link in tree}

    def leads_to(start: str, end: str) -> bool:
        while start != end and start in steps:
            start = steps[start].winner
        return start == end

    for link in tree:
        if link.verdict.label is Label.UPDATE:
            nearer = [
                other
                for other in updates_from[link.loser]
                if other.winner in steps and not leads_to(other.winner, link.loser)
            ]
            steps[link.loser] = min([link, *nearer], key=lambda k: said_order(memories[k.winner]))
    return list(steps.values())


def _doubts(links: Iterable[Link], forest: _Forest) -> Iterator[Link]:
    """Doubtful links stay pairs, one a memory, so that they cannot spoil a likely proposal."""
    taken = set(forest.steps)
    for link in links:
        if link.loser not in taken and forest.root(link.winner) != link.loser:
            taken.add(link.loser)
            yield link


def _propose(links: Sequence[Link], memories: Mapping[str, Memory]) -> Proposal:
    members = sorted({memories[id] for k in links for id in (k.loser, k.winner)}, key=said_order)
    links = sorted(links, key=lambda link: said_order(memories[link.loser]))
    conflicts = [link for link in links if link.verdict.label is not Label.DUPLICATE]
    lead = (conflicts or links)[-1].verdict
    operations = tuple(
        Operation(Action.MERGE if k.verdict.label is Label.DUPLICATE else Action.SUPERSEDE, k.loser, k.winner)
        for k in links
        if k.verdict.label is not Label.CONTESTED
    )
    retired = {op.memory for op in operations}
    evidence = lead.evidence
    if len(links) > 1:
        reasons = (reason for link in links for reason in link.verdict.evidence[:_EVIDENCE_PER_LINK])
        evidence = tuple({reason.detail: reason for reason in reasons}.values())
    return Proposal(
        action={Label.DUPLICATE: Action.MERGE, Label.UPDATE: Action.SUPERSEDE}.get(
            lead.label, Action.RESOLVE
        ),
        label=lead.label,
        score=min(link.verdict.score for link in links),
        memories=tuple(members),
        keep=next(m.id for m in members if m.id not in retired) if operations else None,
        evidence=evidence,
        operations=operations,
        tier=lead.tier,
        group=lead.substitution if lead.label is Label.UPDATE else None,
    )
