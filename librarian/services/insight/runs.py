"""Past agent runs, put together from what the hooks spooled and what the store saw meanwhile."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

from librarian.discovery import spool
from librarian.discovery.candidates import Entry
from librarian.discovery.injections import lines_of
from librarian.domain.errors import NotFound
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, PURGED, Memory
from librarian.services.context import Context
from librarian.services.recall.ask import Recaller
from librarian.store.history import activity
from librarian.text.strings import one_line, visible

MOST_STEPS = 5_000
# The store does not know which conversation used a memory. Further than this from any step, it was another.
_MEANWHILE = timedelta(minutes=2)


class StepKind(StrEnum):
    START = "start"
    RUN = "run"
    EDIT = "edit"
    READ = "read"
    CALL = "call"
    QUOTE = "quote"  # the user's own correction or preference, noted as the run ended
    INJECTED = "injected"  # a hook printed this to this very run
    RECALLED = "recalled"  # this and the next are matched by time and scope alone
    ADDED = "added"


_TOOLS = (StepKind.RUN, StepKind.EDIT, StepKind.READ, StepKind.CALL)
_Spooled = tuple[str, datetime, Mapping[str, object]]  # an entry, with its conversation and its time


@dataclass(frozen=True, kw_only=True)
class Step:
    at: datetime
    kind: StepKind
    tool: str = ""
    text: str = ""
    error: str | None = None
    memories: tuple[str, ...] = ()
    printed: str = ""  # a hook's whole answer, as the agent got it
    lines: tuple[str, ...] = ()  # of that, the one that gave each of `memories`


@dataclass(frozen=True, kw_only=True)
class Run:
    id: str
    folder: str
    started_at: datetime
    ended_at: datetime
    calls: int
    failures: int


@dataclass(frozen=True, kw_only=True)
class Playback:
    run: Run
    scope: str
    steps: tuple[Step, ...]
    left_out: int  # steps beyond the limit
    memories: tuple[Memory, ...]  # those that the steps name, as they are now


def latest(context: Context, limit: int | None) -> list[Run]:
    return sorted(_runs(_spooled(context)), key=lambda run: (run.ended_at, run.id), reverse=True)[:limit]


def playback(context: Context, recaller: Recaller, id: str) -> Playback:
    entries: list[Entry] = []
    # A dream stores a hook's uses at the hook's own time, which tells them from recalls.
    spooled = set()
    for conversation, at, entry in _spooled(context):
        if conversation == id:
            entries.append((at, entry))
        if "lines" in entry or "memories" in entry:
            spooled.add(at)
    entries.sort(key=lambda entry: entry[0])
    if not (run := next(_runs((id, *entry) for entry in entries), None)):
        raise NotFound(f"there is no run '{one_line(id, 40)}' in the last {spool.KEPT_DAYS[spool.SEEN]} days")
    try:
        scope = recaller.scope_of(Path(run.folder))
    except (OSError, ValueError, RuntimeError):
        scope = GLOBAL
    span = (run.started_at, run.ended_at + _MEANWHILE)
    with context.read() as reader:
        connection = reader.connection
        ids = activity.ids_by_uid(connection, {uid for _, entry in entries for uid in _uids(entry)})
        numbers = {uid: number(memory, "m") for uid, memory in ids.items()}
        recalled = [use for use in activity.used_in(connection, span, MOST_STEPS) if use[0] not in spooled]
        matched = {
            StepKind.RECALLED: recalled,
            StepKind.ADDED: activity.added_in(connection, span, MOST_STEPS),
        }
        found = reader.by_number([*numbers.values(), *(n for events in matched.values() for _, n in events)])
    known = {n: memory for n, memory in found.items() if not memory.purged}
    given = {uid: found[n] for uid, n in numbers.items() if n in found}
    steps = [step for at, entry in entries if (step := _step(at, entry, given))]
    in_scope = {n: memory.id for n, memory in known.items() if memory.scope in (scope, GLOBAL)}
    for kind, events in matched.items():
        steps += _meanwhile(kind, events, in_scope, [at for at, _ in entries])
    shown = sorted(steps, key=lambda step: step.at)[:MOST_STEPS]
    named = {id for step in shown for id in step.memories}
    return Playback(
        run=run,
        scope=scope,
        steps=tuple(shown),
        left_out=len(steps) - len(shown),
        memories=tuple(memory for memory in known.values() if memory.id in named),
    )


def _spooled(context: Context) -> Iterator[_Spooled]:
    """One at a time: a full spool, once parsed, takes half a gigabyte."""
    for kind in (spool.SEEN, spool.USED, spool.GIVEN):
        for at, entry in spool.entries(str(context.home), kind, context.now()):
            if id := _word(entry, "conversation"):
                yield id, at, entry


def _word(entry: Mapping[str, object], name: str) -> str:
    return visible(value) if isinstance(value := entry.get(name), str) else ""


def _uids(entry: Mapping[str, object]) -> list[str]:
    return [visible(line.uid) for line in lines_of(entry) if line.uid]


def _runs(entries: Iterable[_Spooled]) -> Iterator[Run]:
    """A conversation in which nothing was done or given is no run."""
    first: dict[str, Entry] = {}
    last: dict[str, datetime] = {}
    calls, failures, served = Counter[str](), Counter[str](), set()
    for id, at, entry in entries:
        if id not in first or at < first[id][0]:
            first[id] = at, entry
        last[id] = max(at, last.get(id, at))
        if entry.get("kind") in _TOOLS:
            calls[id] += 1
            failures[id] += "error" in entry
        elif entry.get("lines"):
            served.add(id)
    for id in served.union(calls):
        at, entry = first[id]
        folder = _word(entry, "cwd")
        yield Run(
            id=id, folder=folder, started_at=at, ended_at=last[id], calls=calls[id], failures=failures[id]
        )


def _step(at: datetime, entry: Mapping[str, object], given: Mapping[str, Memory]) -> Step | None:
    if entry.get("kind") in _TOOLS:
        return Step(
            at=at,
            kind=StepKind(_word(entry, "kind")),
            tool=_word(entry, "tool"),
            text=_word(entry, "input").removeprefix(f"{_word(entry, 'cwd')}/"),
            error=_word(entry, "error") if "error" in entry else None,
        )
    if "root" in entry:
        return Step(at=at, kind=StepKind.START, text=_word(entry, "root"))
    if "quote" in entry:
        return Step(at=at, kind=StepKind.QUOTE, text=_word(entry, "quote"))
    printed, named = [], {}
    for text, uid in lines_of(entry):
        memory = given.get(uid)
        printed.append(PURGED if memory and memory.purged else visible(text))
        if memory and not memory.purged:
            named[memory.id] = printed[-1]
    if not printed:
        return None
    return Step(
        at=at,
        kind=StepKind.INJECTED,
        printed="\n".join(printed),
        memories=(*named,),
        lines=(*named.values(),),
    )


def _meanwhile(
    kind: StepKind, events: Sequence[tuple[datetime, int]], ids: Mapping[int, str], busy: Sequence[datetime]
) -> Iterator[Step]:
    together = defaultdict(list)
    for at, memory in events:
        near = bisect_left(busy, at - _MEANWHILE)
        if memory in ids and near < len(busy) and busy[near] <= at + _MEANWHILE:
            together[at].append(ids[memory])
    return (Step(at=at, kind=kind, memories=tuple(dict.fromkeys(found))) for at, found in together.items())
