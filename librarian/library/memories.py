"""`library.memories` and `library.agent`: memories, as the operator and an agent may change them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from librarian.discovery import spool
from librarian.discovery.tool_calls import observations
from librarian.domain.change import Change, ChangeAction
from librarian.domain.errors import BadInput, Refused
from librarian.domain.fields import check_name, check_scope, check_tags, check_text, check_type
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, Memory, MemoryFilter, MemoryType, Origin, Record
from librarian.domain.proposal import Proposal
from librarian.domain.times import as_utc
from librarian.dream.keys import value_order
from librarian.services.context import Context, Outcome
from librarian.services.memories import additions, by_hand, doubts
from librarian.services.memories.names import catch_up_names, names_of
from librarian.services.purged_texts import recogniser
from librarian.services.timeline import When, reading
from librarian.services.tracking.catch_up import catch_up
from librarian.text.names import plain_name
from librarian.text.secrets import redact, secret_in
from librarian.text.strings import exact_form

_ACTIVE = MemoryFilter()
_LONGEST_PATH = 1024


@dataclass(frozen=True)
class Feedback:
    memory: Memory
    change: Change
    proposed: tuple[Proposal, ...]


class Memories:
    def __init__(self, context: Context) -> None:
        self._context = context

    def get(self, id: str) -> Memory:
        with self._context.read() as reader:
            return reader.get(id)

    def get_many(self, ids: Iterable[str]) -> dict[str, Memory]:
        """The ones that exist, by id."""
        with self._context.read() as reader:
            return {m.id: m for m in reader.by_number(number(id, "m") for id in ids).values()}

    def find(
        self,
        where: MemoryFilter = _ACTIVE,
        *,
        limit: int | None = None,
        offset: int = 0,
        newest_first: bool = False,
        as_of: When | None = None,
    ) -> list[Memory]:
        if where.about is not None and as_of is not None:  # the links are of today's texts
            name = plain_name(where.about)
            then = self.find(replace(where, about=None), newest_first=newest_first, as_of=as_of)
            return [m for m in then if name in m.text and name in names_of(m.text)][offset:][:limit]
        if where.about is not None:
            catch_up_names(self._context)
        with reading(self._context, as_of) as reader:
            return reader.matching(where, limit=limit, offset=offset, newest_first=newest_first)

    def count(self, where: MemoryFilter = _ACTIVE) -> int:
        if where.about is not None:
            catch_up_names(self._context)
        with self._context.read() as reader:
            return reader.count(where)

    def scopes(self) -> list[str]:
        with self._context.read() as reader:
            return reader.scopes()

    def origins(self, id: str) -> list[Origin]:
        """Where the memory, and every copy merged into it, was found."""
        with self._context.read() as reader:
            return reader.origins(reader.get(id))

    def chain(self, id: str) -> list[Memory]:
        """The supersession chain that the memory is part of, each before what replaced it."""
        with self._context.read() as reader:
            return reader.chain(reader.get(id))

    def add(
        self,
        text: str,
        *,
        scope: str = GLOBAL,
        type: str = MemoryType.FACT,
        tags: Sequence[str] = (),
        pinned: bool = False,
        key: str | None = None,
        source: str | None = None,
        reinforce: bool = False,
        expires_at: datetime | str | None = None,
    ) -> Memory:
        """`key` names a fact that has one value, and `source` anchors the memory for `stale`.

        After `expires_at` it is not served. As text, that is a time, a date, or a span such as "30d".

        With `reinforce`, saying exactly what an active memory says counts as using it, and as saying it now,
        and a text that was purged is refused. That suits an agent, which may only be repeating itself.
        """
        record = Record(
            text=text,
            scope=check_scope(scope),
            type=check_type(type),
            tags=tuple(tags),
            pinned=pinned,
            key=key or None,
            source=source,
            expires_at=self.expiry(expires_at),
        )
        return self.add_records([record], reinforce=reinforce)[0]

    def expiry(self, when: datetime | str | None) -> datetime | None:
        """The time that an `expires_at` stands for. None is never."""
        if not isinstance(when, str):
            return when and as_utc(when)
        from librarian.formats.dates import expiry_from

        return expiry_from(when, self._context.now())

    def add_records(self, records: Iterable[Record], *, reinforce: bool = False) -> list[Memory]:
        """All or none, as `add` would. One without a `created_at` is said now."""
        good = additions.checked(records)
        if reinforce and any(map(recogniser(self._context), (record.text for record in good))):
            raise Refused(additions.PURGED_AGAIN)
        with self._context.write() as (reader, writer):
            if reinforce:
                ids: Sequence[str] = [additions.store_or_reinforce(reader, writer, record) for record in good]
            else:
                ids = additions.store(writer, good)
            stored = reader.by_number(number(id, "m") for id in ids)
            return [stored[number(id, "m")] for id in ids]

    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        scope: str | None = None,
        type: str | None = None,
        tags: Sequence[str] | None = None,
        expires_at: datetime | str | None = None,
    ) -> Change | None:
        """Change what is given; None if that is how it was. New wording counts as said now.

        `expires_at` is as for `add`, and "never" takes an expiry away.
        """
        seen = self.get(id)
        catch_up(self._context)
        with self._context.write() as (reader, writer):
            old = by_hand.require_active(reader.get(id), "edit")
            if old.tracking and text is not None:  # as its file will read
                text = " ".join(filter(None, map(str.strip, text.splitlines())))
                if old.text not in (seen.text, text):
                    raise Refused(
                        f'{old.source}:{old.line} was changed in its file, and now reads "{old.text}". '
                        "Nothing was changed.",
                        hint="edit it again to replace that wording with yours",
                    )
            new = replace(
                old,
                text=old.text if text is None else check_text(text),
                scope=old.scope if scope is None else check_scope(scope),
                type=old.type if type is None else check_type(type),
                tags=old.tags if tags is None else check_tags(tags),
                expires_at=old.expires_at if expires_at is None else self.expiry(expires_at),
            )
            if exact_form(new.text) != exact_form(old.text):
                new = replace(new, created_at=writer.now)
            return None if new == old else writer.change(ChangeAction.EDIT, [new])

    def pin(self, *ids: str) -> Outcome:
        """A pinned memory never fades."""
        return self._context.each(by_hand.pin, ids)

    def unpin(self, *ids: str) -> Outcome:
        return self._context.each(by_hand.unpin, ids)

    def archive(self, *ids: str) -> Outcome:
        catch_up(self._context)
        return self._context.each(by_hand.archive, ids)

    def unarchive(self, *ids: str) -> Outcome:
        """Make archived or superseded memories active again."""
        catch_up(self._context)
        return self._context.each(by_hand.unarchive, ids)

    def feedback(self, id: str, *, useful: bool) -> Feedback:
        """Move a memory's confidence. Every second harmful mark files a proposal to archive it."""
        with self._context.write() as (reader, writer):
            memory = reader.get(id)
            while memory.merged and memory.superseded_by:  # an agent may hold yesterday's id
                memory = reader.get(memory.superseded_by)
            change, proposed = doubts.mark(
                reader, writer, by_hand.require_active(memory, "mark"), useful=useful
            )
            return Feedback(reader.get(memory.id), change, tuple(proposed))

    def stale(self, source: str) -> list[Proposal]:
        """File a proposal to archive each memory that is anchored at the source, or at a part of it."""
        with self._context.write() as (reader, writer):
            return doubts.stale(reader, writer, source)

    def profile(self, scope: str | None = None) -> list[Memory]:
        """The latest value of each key: in every scope, or in this one and `global`."""
        scopes = None if scope is None else {check_scope(scope), GLOBAL}
        now = self._context.now()
        keyed = [m for m in self.find(MemoryFilter(keyed=True)) if not m.has_expired(now)]
        keyed.sort(key=value_order)
        latest = {(str(m.key), m.scope): m for m in keyed if scopes is None or m.scope in scopes}
        return [memory for _, memory in sorted(latest.items())]

    def note_use(self, *ids: str) -> None:
        """Count one use of each, which slows its decay."""
        with self._context.write() as (reader, writer):
            writer.note_use([reader.get(id) for id in ids])


class Agent:
    """What an agent may write, whichever server it comes through."""

    def __init__(self, context: Context, memories: Memories) -> None:
        self._context = context
        self._memories = memories

    def remember(self, records: Iterable[Record]) -> list[Memory]:
        """All or none, without their secrets. A text that is already held is reinforced.

        The text, scope, type, tags, key, source and expiry are taken: an agent cannot pin, date or weigh.
        """
        given = list(records)
        # `add_records` looks for them as redacted. One may have been purged with its secret in it.
        self._refuse_purged([record.text for record in additions.checked(given) if secret_in(record.text)])
        return self._memories.add_records(map(_harmless, given), reinforce=True)

    def reword(self, id: str, text: str) -> Change | None:
        self._refuse_purged([check_text(text), redacted := redact(text)])
        return self._memories.edit(self._open_to_agents(id), redacted)

    def archive(self, id: str) -> Change | None:
        return only(self._memories.archive(self._open_to_agents(id)))

    def observe(self, calls: Sequence[Mapping[str, object]], *, cwd: str, conversation: str) -> int:
        """Leave tool calls for the dream, cut down and redacted as a hook's are, and count what was kept.

        Each has a hook's `tool_name`, `tool_input` and `tool_response`, or an `error` if it failed.
        """
        if not (cwd := check_name(cwd, "the folder", _LONGEST_PATH)).startswith("/"):
            raise BadInput("the folder is not an absolute path")
        place = spool.place(conversation, os.path.normpath(cwd))
        home, now = str(self._context.home), self._context.now()
        seen = [
            {name: words.replace("\0", " ") for name, words in observation.items()}  # no memory can hold one
            for call in (calls if self._context.settings.discovery.enabled else ())
            for observation in observations(call, failed=call.get("error") is not None)
        ]
        with self._context.database.explaining():
            if not seen:  # the day is an active one all the same
                spool.append(home, spool.USED, now, place)
            return sum(spool.append(home, spool.SEEN, now, place | each) for each in seen)

    def _refuse_purged(self, texts: Sequence[str]) -> None:
        if texts and any(map(recogniser(self._context), texts)):
            raise Refused(additions.PURGED_AGAIN)

    def _open_to_agents(self, id: str) -> str:
        memory = self._memories.get(id)
        if memory.tracking:  # or a person's file would be edited unattended, round the agent's permissions
            raise Refused(
                f"{memory.id} is line {memory.line} of {memory.source}", hint="edit that file instead"
            )
        if memory.pinned:  # or an agent, which cannot pin, could put its own words under a pin
            raise Refused(
                f"{memory.id} is pinned, so only an operator can change it. Nothing was changed.",
                hint="remember what holds now, and a dream will raise the conflict",
            )
        return memory.id


def _harmless(record: Record) -> Record:
    return Record(
        text=redact(record.text),
        scope=record.scope,
        type=record.type,
        tags=tuple(map(redact, record.tags)),
        key=record.key and redact(record.key),
        source=record.source and redact(record.source),
        expires_at=record.expires_at,
    )


def only(outcome: Outcome) -> Change | None:
    """What came of a request for one memory. Raises its refusal."""
    if outcome.refused:
        raise outcome.refused[0]
    return next(iter(outcome.changes), None)
