"""Chooses what the reasoner is asked in a night, and puts its opinions beside the judge's proposals.

It checks the judge's unsure proposals first. Then it takes turns between the judge's doubts and the leads.
No opinion is stored as a link, so the judge's own findings are the same with the reasoner off.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Tier
from librarian.domain.plan import Snapshot, Waiting
from librarian.domain.proposal import FINISHED, OPINION, Action, Proposal
from librarian.dream.excuses import KINDS, is_excused
from librarian.dream.file_rules import is_open_work
from librarian.dream.finished.open_work import open_work
from librarian.dream.order import said_order
from librarian.dream.priority import ranked
from librarian.dream.proposals.build import Apart
from librarian.dream.proposals.chains import root_of
from librarian.dream.proposals.decay import was_kept
from librarian.dream.second_reader.adviser import SURE, Adviser, is_doubtful, question_on
from librarian.dream.second_reader.leads import leads_among
from librarian.dream.second_reader.opinions import (
    Opinion,
    can_be_a_pair,
    is_worth_reading,
    loses_nothing,
    opinion_on,
)
from librarian.judge.verdicts import LIKELY

Pair = tuple[Memory, Memory]


class SecondOpinions:
    def __init__(
        self,
        adviser: Adviser,
        memories: Mapping[str, Memory],
        snapshot: Snapshot,
        pending: Sequence[Waiting],
        apart: Apart,
    ) -> None:
        self._adviser, self._memories, self._snapshot, self._apart = adviser, memories, snapshot, apart
        self._open_items = _open_items(memories.values())
        waiting = [p for p in (*pending, *snapshot.suggested) if all(id in memories for id in p.members)]
        self._filed = [p for p in waiting if p.kind == OPINION and p.labelled]
        self._archiving = {id for p in waiting if p.action is Action.ARCHIVE for id in p.members}
        self._suggested = [p for p in snapshot.suggested if p.labelled]
        self._opinions: list[Opinion] = []

    def revised(self, links: Sequence[Link], notices: Iterable[Proposal]) -> list[Link]:
        """Asks the night's questions. Gives the judge's links, as the answers leave them."""
        adviser = self._adviser
        links = [link for link in links if not self._apart(link.loser, link.winner)]
        settled = {link.loser for link in links if link.verdict.score >= SURE}
        doubts = [link for link in links if is_doubtful(link.verdict) and link.loser not in settled]
        doubts.sort(key=lambda k: (abs(k.verdict.score - LIKELY), *map(said_order, self._ends(k))))
        unsure = [question_on(*self._ends(k)) for k in doubts if k.verdict.tier is Tier.LIKELY]
        leads = leads_among(filter(is_worth_reading, self._memories.values()), self._open_items)
        adviser.read_cached(question_on(*pair) for pair in (*map(self._ends, doubts), *leads))
        try:
            for question in unsure:
                if 2 * adviser.calls < adviser.budget:
                    adviser.ask(question)
            clusters = _Clusters([*self._suggested, *map(Waiting.of, notices)])
            for link in self._weighed(links, doubts):
                if link.verdict.tier is Tier.LIKELY:
                    clusters.join(link.loser, link.winner)
            self._follow(doubts, leads, clusters)
            for question in unsure:  # with what is left of the budget
                adviser.ask(question)
        finally:
            adviser.unload()
        return self._weighed(links, doubts)

    def beside(self, routed: Sequence[Proposal]) -> list[Proposal]:
        """The judge's proposals and the opinions that add to them. An opinion replaces a mere doubt."""
        clusters = _Clusters(Waiting.of(proposal) for proposal in routed if proposal.tier is Tier.LIKELY)
        added = [ranked(o.proposal) for o in self._opinions if clusters.join(o.lesser.id, o.other.id)]
        asked = {proposal.members for proposal in added}
        return [*(proposal for proposal in routed if proposal.members not in asked), *added]

    def taken_back(self, wanted: Iterable[Proposal]) -> set[str]:
        """The waiting opinions that tonight's answers no longer lead to."""
        asked = {proposal.members for proposal in wanted}
        gone = (p for p in self._filed if frozenset(p.members) not in asked)
        return {p.id for p in gone if self._adviser.answer(question_on(*self._members(p)))}

    def _follow(self, doubts: Sequence[Link], leads: Sequence[Pair], clusters: "_Clusters") -> None:
        """What waits already comes first, so that no new lead takes its place."""
        for waiting in sorted(self._filed, key=lambda p: (len(p.id), p.id)):
            self._hear(self._members(waiting), clusters)
        joined = None
        while joined != len(clusters):  # a new survivor turns earlier leads into new questions
            joined = len(clusters)
            self._go_down(doubts, leads, clusters)

    def _go_down(self, doubts: Sequence[Link], leads: Sequence[Pair], clusters: "_Clusters") -> None:
        judged = {frozenset((link.loser, link.winner)): link for link in doubts}
        for doubt, lead in zip_longest(doubts, leads):
            if doubt and clusters.root(doubt.loser) == doubt.loser:
                self._hear(self._ends(doubt), clusters, doubt)
            if lead:
                # One question a cluster: a memory that gives way is stood for by its survivor.
                a, b = (self._memories.get(clusters.root(memory.id), memory) for memory in lead)
                if self._archiving.isdisjoint((a.id, b.id)):
                    self._hear((a, b), clusters, judged.get(frozenset((a.id, b.id))))

    def _hear(self, pair: Pair, clusters: "_Clusters", link: Link | None = None) -> None:
        a, b = pair
        if clusters.root(a.id) == clusters.root(b.id) or not can_be_a_pair(a, b) or self._apart(a.id, b.id):
            return
        if (label := self._adviser.ask(question_on(a, b))) is None:
            return
        if link and self._weigh(link).verdict.tier is Tier.LIKELY:
            clusters.join(link.loser, link.winner)
            return
        opinion = opinion_on(a, b, label, self._adviser.model, self._open_items)
        if opinion and self._is_allowed(opinion) and clusters.join(opinion.lesser.id, opinion.other.id):
            self._opinions.append(opinion)

    def _is_allowed(self, opinion: Opinion) -> bool:
        lesser, _, proposal = opinion
        if is_excused(self._snapshot, KINDS.get(proposal.action, FINISHED), proposal.members):
            return False
        if proposal.action is Action.NOTICE:
            kind = KINDS[Action.MERGE if proposal.label is Label.DUPLICATE else Action.RESOLVE]
            return not is_excused(self._snapshot, kind, proposal.members)
        if proposal.action is Action.ARCHIVE:
            return not was_kept(lesser, self._snapshot) and lesser.id not in self._archiving
        return True

    def _weighed(self, links: Iterable[Link], doubts: Iterable[Link]) -> list[Link]:
        weighed = {(link.loser, link.winner): self._weigh(link) for link in doubts}
        return [weighed.get((link.loser, link.winner), link) for link in links]

    def _weigh(self, link: Link) -> Link:
        loser, winner = self._ends(link)
        question = question_on(loser, winner)
        label = self._adviser.answer(question)
        if label is None or (label is Label.DUPLICATE and not loses_nothing(loser, winner)):
            return link
        pair = loser.text, winner.text
        return replace(link, verdict=self._adviser.weigh(pair, link.verdict, {pair: label}))

    def _ends(self, link: Link) -> Pair:
        return self._memories[link.loser], self._memories[link.winner]

    def _members(self, waiting: Waiting) -> Pair:
        return self._memories[waiting.members[0]], self._memories[waiting.members[-1]]


class _Clusters:
    """The memories that proposals join. Each gives way to one other at most, and never in a circle."""

    def __init__(self, proposals: Iterable[Waiting]) -> None:
        self._towards: dict[str, str] = {}
        for proposal in proposals:
            for id in proposal.members:
                self.join(id, proposal.keep or proposal.members[-1])

    def __len__(self) -> int:
        return len(self._towards)

    def root(self, id: str) -> str:
        return root_of(id, self._towards)

    def join(self, lesser: str, other: str) -> bool:
        if lesser in self._towards or self.root(other) == lesser:
            return False
        self._towards[lesser] = other
        return True


def _open_items(memories: Iterable[Memory]) -> set[str]:
    """The to-dos, and the lines of a status, which also go stale by being finished."""
    scopes, found = defaultdict(list), set()
    for memory in memories:
        scopes[memory.scope].append(memory)
        if is_open_work(memory):
            found.add(memory.id)
    works = (work for scope in scopes.values() for work in open_work(scope, ticked=()))
    return found | {work.lines[0].id for work in works if not work.is_title}
