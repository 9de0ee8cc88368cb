"""Values in plain words, the same in every front end."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from datetime import datetime, tzinfo
from pathlib import PurePath

from librarian.domain.change import Change, ChangeAction, Dream, Reason, Revision
from librarian.domain.memory import Memory, State
from librarian.domain.recalled import Probe
from librarian.text.strings import counted, one_line

_ZONE: ContextVar[tzinfo | None] = ContextVar("zone", default=None)  # None: this machine's
_IDS_NAMED = 4
_DONE = {
    ChangeAction.ADD: "added",
    ChangeAction.IMPORT: "imported",
    ChangeAction.TRACK: "read from a newly tracked file",
    ChangeAction.MOVE: "moved",
    ChangeAction.EDIT: "edited",
    ChangeAction.PIN: "pinned",
    ChangeAction.UNPIN: "unpinned",
    ChangeAction.ARCHIVE: "archived",
    ChangeAction.UNARCHIVE: "unarchived",
    ChangeAction.REINFORCE: "said again",
    ChangeAction.USEFUL: "marked useful",
    ChangeAction.HARMFUL: "marked harmful",
    ChangeAction.PURGE: "purged",
    ChangeAction.MERGE: "merged",
    ChangeAction.DECAY: "archived as faded",
    ChangeAction.SUPERSEDE: "superseded",
    ChangeAction.RESOLVE: "resolved",
}
_IN_FILE = {
    ChangeAction.ADD: "added to",
    ChangeAction.EDIT: "edited in",
    ChangeAction.MOVE: "moved in",
    ChangeAction.ARCHIVE: "deleted from",
    ChangeAction.UNARCHIVE: "back in",
}


def read_times_in(zone: str) -> None:
    """For the rest of this request. A zone that is not known here changes nothing."""
    from zoneinfo import ZoneInfo

    with suppress(KeyError, ValueError, OSError):
        _ZONE.set(ZoneInfo(zone))


def _local(moment: datetime) -> datetime:
    try:
        return moment.astimezone(_ZONE.get())
    except (OverflowError, ValueError):  # the year 1 or 9999, which some tools write for "never"
        return moment


def day(moment: datetime | None) -> str:
    return _local(moment).date().isoformat() if moment else "undated"


def minute(moment: datetime) -> str:
    return f"{day(moment)} {_local(moment):%H:%M}"


def place(source: str | None, line: int | None) -> str:
    return "added by hand" if source is None else f"{source}:{line}" if line else source


def describe_use(memory: Memory) -> str:
    used = f"used {counted(memory.use_count, 'time')}" if memory.use_count else "never used"
    return f"{used}, last on {day(memory.last_used_at)}" if memory.last_used_at else used


def describe_expiry(memory: Memory) -> str:
    """Empty if it has none. The day is UTC's, in which a bare date was read."""
    return f"until {memory.expires_at.date()}" if memory.expires_at else ""


def describe_state(memory: Memory) -> str:
    if memory.state is State.SUPERSEDED and memory.superseded_by:
        return f"{'merged into' if memory.merged else 'superseded by'} {memory.superseded_by}"
    return memory.state


def describe_dream(dream: Dream) -> str:
    counts = f"{dream.applied:,} applied, {dream.proposed:,} queued"
    return f"{dream.id} at {minute(dream.started_at)}: {dream.state}, {counts}"


def describe_change(change: Change) -> str:
    if change.action is ChangeAction.ROLLBACK:
        touched = f": {_some(change.memories, 'memory', 'memories')}" if change.memories else ""
        return f"rolled back {_some(change.undoes, 'change', 'changes')}{touched}"
    if change.action is ChangeAction.REJECT:
        return f"rejected {change.proposal}"
    if change.reason is Reason.KEPT_ALL:
        return f"kept every memory of {change.proposal}"
    touched = _some(change.memories, "memory", "memories")
    if change.proposal:
        return f"accepted {change.proposal} ({change.action})" + (f": {touched}" if touched else "")
    if change.reason is Reason.FILE_CHANGED and change.action in _IN_FILE:
        return f"{_IN_FILE[change.action]} its file: {touched}"
    if change.reason is Reason.EXACT_DUPLICATE:
        return f"merged exact copies: {touched}"
    if change.reason is Reason.EXPIRED:
        return f"archived as expired: {touched}"
    return f"{_DONE.get(change.action, change.action)}: {touched}"


def _some(ids: Sequence[str], singular: str, plural: str) -> str:
    return ", ".join(ids) if len(ids) <= _IDS_NAMED else counted(len(ids), singular, plural)


def describe_revision(revision: Revision) -> str:
    """What a change did to one memory, its wording aside."""
    if revision.after.purged:
        return "since purged"
    if revision.before is None:
        return "arrived"
    return describe_difference(revision.before, revision.after) or "stayed"


def describe_difference(old: Memory, new: Memory) -> str:
    return ", ".join(_differences(old, new))


def _differences(old: Memory, new: Memory) -> Iterator[str]:
    if describe_state(old) != describe_state(new):
        yield f"{describe_state(old)} → {describe_state(new)}"
    if old.text != new.text:
        yield "reworded"
    if old.pinned != new.pinned:
        yield "pinned" if new.pinned else "unpinned"
    for name in ("scope", "type", "confidence", "heading"):
        if getattr(old, name) != getattr(new, name):
            yield f"{name} {getattr(old, name)} → {getattr(new, name)}"
    if old.tags != new.tags:
        yield f"tags {', '.join(old.tags) or 'none'} → {', '.join(new.tags) or 'none'}"
    if old.expires_at != new.expires_at:
        before, after = (minute(when) if when else "never" for when in (old.expires_at, new.expires_at))
        yield f"expires {before} → {after}"
    if old.text == new.text and day(old.created_at) != day(new.created_at):
        yield f"said {day(old.created_at)} → {day(new.created_at)}"


def describe_loss(probe: Probe) -> str:
    return f'the probe {probe.id}, "{one_line(probe.query, 200)}", would lose its answer'


def sparkline(scores: Sequence[int]) -> str:
    """Scores out of 100, drawn from a little under the lowest."""
    bars, floor = "▁▂▃▄▅▆▇█", min([*scores, 90]) - 5
    return "".join(bars[round((score - floor) / (100 - floor) * (len(bars) - 1))] for score in scores)


def short_path(path: str) -> str:
    """With its folder, which tells one CLAUDE.md from another."""
    return str(PurePath(*PurePath(path).parts[-2:]))
