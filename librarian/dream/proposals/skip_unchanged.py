"""Spares a night the routing of links whose proposals are in the queue already, just as it would file them.

A web is a set of memories that links connect, and goes by the least id in it. What it routes to depends on
nothing outside it. Its seal is a digest of that routing's inputs and of the proposals that came out. So if
tonight's memories and tonight's queue give the same seal, routing it again would change nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from librarian.domain.memory import Memory
from librarian.domain.plan import Waiting
from librarian.domain.proposal import Refusal
from librarian.text.strings import digest, exact_digest


class Webs:
    def __init__(
        self, pairs: Iterable[tuple[str, str]], memories: Mapping[str, Memory], refusals: Iterable[Refusal]
    ) -> None:
        self._memories = memories
        self._refusals = defaultdict(list)
        for refusal in sorted(refusals):
            self._refusals[refusal[1]].append(refusal)  # of a pair that matters, both are in the web
        linked = defaultdict(list)
        for a, b in pairs:
            linked[a].append(b)
            linked[b].append(a)
        self._web_of: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        for web in sorted(linked):
            if web not in self._web_of:
                self._web_of[web] = web
                members = self._members[web] = [web]
                for member in members:
                    for other in linked[member]:
                        if other not in self._web_of:
                            self._web_of[other] = web
                            members.append(other)

    def at_rest(self, seals: Mapping[str, str], touched: Iterable[str], queue: Iterable[Waiting]) -> set[str]:
        """The members of each web that has no `touched` memory in it, and whose seal still holds."""
        untouched = (seals.keys() & self._members.keys()) - set(map(self._web_of.get, touched))
        holding = (web for web, seal in self._seals(untouched, queue).items() if seal == seals[web])
        return {id for web in holding for id in self._members[web]}

    def seal(self, at_rest: Collection[str], routed: Iterable[Waiting]) -> dict[str, str]:
        """The seals of the other webs, given all that they were routed to."""
        return self._seals((web for web in self._members if web not in at_rest), routed)

    def _seals(self, webs: Iterable[str], proposals: Iterable[Waiting]) -> dict[str, str]:
        """A web with a key or a file's line in it gets none, since more than its links decides for it."""
        asked = defaultdict(list)
        for _, action, members, keep, labelled, priority, tier, *_ in proposals:
            if labelled:
                asked[self._web_of.get(members[0])].append(f"{action} {members} {keep} {priority} {tier}")
        found = {}
        for web in webs:
            memories = [self._memories[id] for id in sorted(self._members[web])]
            if not any(m.key or m.tracking for m in memories):
                inputs = [f"{m.id} {m.use_count} {m.pinned}" for m in memories]
                found[web] = digest(*inputs, *self._refused(memories), *sorted(asked[web]))
        return found

    def _refused(self, memories: Iterable[Memory]) -> list[str]:
        if not self._refusals:
            return []
        return [" ".join(each) for m in memories for each in self._refusals.get(exact_digest(m.text), ())]
