"""Spares a night the routing of links whose proposals are already in the queue, just as it would file them.

Links connect memories into groups, each named by its least id. What a group is routed to depends on nothing
outside it. So a digest of its inputs and its proposals is stored, and if tonight's memories and
tonight's queue give the same digest, routing it again would change nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from librarian.domain.memory import Memory
from librarian.domain.plan import Waiting
from librarian.domain.proposal import Refusal
from librarian.text.strings import digest, exact_digest


class LinkedGroups:
    def __init__(
        self, pairs: Iterable[tuple[str, str]], memories: Mapping[str, Memory], refusals: Iterable[Refusal]
    ) -> None:
        self._memories = memories
        self._refusals = defaultdict(list)
        for refusal in sorted(refusals):
            self._refusals[refusal[1]].append(refusal)  # by one of its texts: it matters only with both
        linked = defaultdict(list)
        for a, b in pairs:
            linked[a].append(b)
            linked[b].append(a)
        self._group_of: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        for group in sorted(linked):
            if group not in self._group_of:
                self._group_of[group] = group
                members = self._members[group] = [group]
                for member in members:  # the list grows as it is read
                    for other in linked[member]:
                        if other not in self._group_of:
                            self._group_of[other] = group
                            members.append(other)

    def unchanged(
        self, stored: Mapping[str, str], touched: Iterable[str], queue: Iterable[Waiting]
    ) -> set[str]:
        """The members of each group that has no `touched` memory in it, and still has its `stored` digest."""
        untouched = (stored.keys() & self._members.keys()) - set(map(self._group_of.get, touched))
        same = (group for group, now in self._digests(untouched, queue).items() if now == stored[group])
        return {id for group in same for id in self._members[group]}

    def digests(self, unchanged: Collection[str], routed: Iterable[Waiting]) -> dict[str, str]:
        """Of the other groups, given all that they were routed to."""
        return self._digests((group for group in self._members if group not in unchanged), routed)

    def _digests(self, groups: Iterable[str], proposals: Iterable[Waiting]) -> dict[str, str]:
        """A group with a key or a file's line in it gets none, since more than its links decides for it."""
        asked = defaultdict(list)
        for p in proposals:
            if p.labelled:
                described = f"{p.action} {p.members} {p.keep} {p.priority} {p.tier}"
                asked[self._group_of.get(p.members[0])].append(described)
        found = {}
        for group in groups:
            memories = [self._memories[id] for id in sorted(self._members[group])]
            if not any(m.key or m.tracking for m in memories):
                inputs = [f"{m.id} {m.use_count} {m.pinned}" for m in memories]
                found[group] = digest(*inputs, *self._refused(memories), *sorted(asked[group]))
        return found

    def _refused(self, memories: Iterable[Memory]) -> list[str]:
        if not self._refusals:
            return []
        return [" ".join(each) for m in memories for each in self._refusals.get(exact_digest(m.text), ())]
