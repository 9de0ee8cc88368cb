"""`library.memories`: look at memories, and change them by hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from librarian.domain.change import Change, ChangeAction
from librarian.domain.errors import Refused
from librarian.domain.fields import check_scope, check_tags, check_text, check_type
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, Memory, MemoryFilter, MemoryType, Origin, Record, State
from librarian.domain.proposal import Proposal
from librarian.domain.times import as_utc
from librarian.dream.keys import value_order
from librarian.services.context import Context, Outcome
from librarian.services.memories import additions, doubts
from librarian.services.memories.names import catch_up_names, names_of
from librarian.services.purged_texts import recogniser
from librarian.services.timeline import When, reading
from librarian.services.tracking.catch_up import catch_up
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer
from librarian.text.names import plain_name
from librarian.text.strings import exact_form

_ACTIVE = MemoryFilter()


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
            old = require_active(reader.get(id), "edit")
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
        return self._context.each(_pin, ids)

    def unpin(self, *ids: str) -> Outcome:
        return self._context.each(_unpin, ids)

    def archive(self, *ids: str) -> Outcome:
        catch_up(self._context)
        return self._context.each(_archive, ids)

    def unarchive(self, *ids: str) -> Outcome:
        """Make archived or superseded memories active again."""
        catch_up(self._context)
        return self._context.each(_unarchive, ids)

    def feedback(self, id: str, *, useful: bool) -> Feedback:
        """Move a memory's confidence. Every second harmful mark files a proposal to archive it."""
        with self._context.write() as (reader, writer):
            memory = reader.get(id)
            while memory.merged and memory.superseded_by:  # an agent may hold yesterday's id
                memory = reader.get(memory.superseded_by)
            change, proposed = doubts.mark(reader, writer, require_active(memory, "mark"), useful=useful)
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


def only(outcome: Outcome) -> Change | None:
    """What came of a request for one memory. Raises its refusal."""
    if outcome.refused:
        raise outcome.refused[0]
    return next(iter(outcome.changes), None)


def require_active(memory: Memory, verb: str) -> Memory:
    if memory.state is not State.ACTIVE:
        raise Refused(
            f"cannot {verb} {memory.id}: it is {memory.state}. Nothing was changed.",
            hint=f"librarian unarchive {memory.id}",
        )
    return memory


def _pin(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = require_active(reader.get(id), "pin")
    return None if memory.pinned else writer.change(ChangeAction.PIN, [replace(memory, pinned=True)])


def _unpin(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = reader.get(id)
    return writer.change(ChangeAction.UNPIN, [replace(memory, pinned=False)]) if memory.pinned else None


def _archive(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = reader.get(id)
    if memory.state is State.ARCHIVED:
        return None
    require_active(memory, "archive")
    return writer.change(ChangeAction.ARCHIVE, [replace(memory, state=State.ARCHIVED)])


def _unarchive(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = reader.get(id)
    if memory.state is State.ACTIVE:
        return None
    if memory.purged:
        raise Refused(
            f"cannot unarchive {memory.id}: it was purged by c{memory.revision}. Nothing was changed."
        )
    # The operator wants it back, so tonight's dream must not take it away again unasked.
    if memory.merged:
        writer.hold([number(memory.id, "m")], ChangeAction.MERGE)
    if reader.policy.has_faded(replace(memory, idle_days=0)):
        writer.hold([number(memory.id, "m")], ChangeAction.DECAY)
    back = replace(memory, state=State.ACTIVE, superseded_by=None, merged=False, deprecated_at=None)
    if memory.has_expired(writer.now):
        back = replace(back, expires_at=None)
    return writer.change(ChangeAction.UNARCHIVE, [back])
