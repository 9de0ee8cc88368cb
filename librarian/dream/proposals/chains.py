"""Who gives way to whom: each memory to at most one other, through its best link, and never in a circle."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Tier
from librarian.domain.times import latest
from librarian.dream.order import is_undated, said_by, said_order
from librarian.judge.verdicts import doubted

_PARAPHRASE_LENGTH = 0.75  # much shorter than its duplicate, a text is a fragment of it, not a paraphrase
_SURE = 0.8  # from this score on, an update stands whatever else its winner replaces
# In the labelled stores, about a third of such updates were real.
_OUTMATCHED = "outmatched", "the later memory more likely replaces another"


def root_of(id: str, towards: dict[str, str]) -> str:
    """Follows `towards` to its end, and shortens the way for the next time."""
    path = []
    while id in towards:
        path.append(id)
        id = towards[id]
    towards.update(dict.fromkeys(path, id))
    return id


class Succession:
    def __init__(self, memories: Mapping[str, Memory]) -> None:
        self._memories = memories
        self.steps: dict[str, Link] = {}  # by loser
        self._towards_root: dict[str, str] = {}

    def root(self, id: str) -> str:
        """The memory that stays in the end."""
        return root_of(id, self._towards_root)

    def join(self, links: Iterable[Link]) -> None:
        for link in links:
            if link.loser not in self.steps and self.root(link.winner) != link.loser:
                self.steps[link.loser] = link
                self._towards_root[link.loser] = link.winner

    def join_paraphrases(self, duplicates: Iterable[Link]) -> None:
        """Two paraphrases of a third say the same; two texts that hold one fragment need not."""
        updated = {self.root(id) for id, step in self.steps.items() if step.verdict.label is Label.UPDATE}
        for link in duplicates:
            roots = self.root(link.loser), self.root(link.winner)
            first, second = sorted((self._memories[id] for id in roots), key=said_order)
            enough = _PARAPHRASE_LENGTH * max(len(first.text), len(second.text))
            if first.tracking or second.tracking:
                continue  # a line goes only where the judge has seen that nothing is lost
            if updated.isdisjoint(roots) and len(self._memories[link.loser].text) >= enough:
                if len(second.text) < enough:
                    first, second = second, first
                self.join([Link(first.id, second.id, link.verdict)])

    def between_clusters(self, links: Sequence[Link]) -> list[Link]:
        """The links moved to each cluster's survivor. A cluster was said when its last member was."""
        memories = self._memories
        said: dict[str, datetime | None] = {}
        for id in self.steps:
            root = self.root(id)
            said[root] = latest(said.get(root), said_by(memories[root]), said_by(memories[id]))
        moved = []
        for link in links:
            loser, winner = self.root(link.loser), self.root(link.winner)
            old, new = (said.get(id, said_by(memories[id])) for id in (loser, winner))
            is_renewed = old and new and old > new and not is_undated(memories[loser])
            if link.verdict.label is Label.DUPLICATE and loser != link.loser and memories[loser].tracking:
                continue  # what its copy repeats, the fuller line may not
            if link.verdict.label is Label.UPDATE and is_renewed:
                moved.append(Link(winner, loser, replace(link.verdict, substitution=None)))
            elif (loser, winner) == (link.loser, link.winner):
                moved.append(link)
            elif loser != winner:
                moved.append(Link(loser, winner, link.verdict))
        return moved


def outmatched(links: Sequence[Link]) -> dict[tuple[str, str], Link]:
    """The unsure updates whose winner has a likelier predecessor, made doubtful. By loser and winner.

    Two predecessors with a likely link of their own are versions of one thing, and do not compete.
    """
    likely = [link for link in links if link.verdict.tier is Tier.LIKELY]
    updates = defaultdict(list)
    for link in likely:
        if link.verdict.label is Label.UPDATE:
            updates[link.winner].append(link)
    # A link that an earlier night doubted here still counts, or each night would doubt more than the last.
    earlier = [k for k in links if any(reason.signal == _OUTMATCHED[0] for reason in k.verdict.evidence)]
    linked = {pair for k in (*likely, *earlier) for pair in ((k.loser, k.winner), (k.winner, k.loser))}
    return {
        (link.loser, link.winner): replace(link, verdict=doubted(link.verdict, *_OUTMATCHED))
        for rivals in updates.values()
        for link in rivals
        if link.verdict.score < _SURE
        and any(k.verdict.score > link.verdict.score and (k.loser, link.loser) not in linked for k in rivals)
    }
