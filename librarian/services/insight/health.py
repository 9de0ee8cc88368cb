"""The store's health: a score, its parts, its trend, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from librarian.domain.files import StartCost
from librarian.domain.ports import Progress
from librarian.domain.proposal import QueueFilter
from librarian.dream.health import Part, assess
from librarian.services.context import Context
from librarian.services.insight.start_costs import start_costs
from librarian.services.purged_texts import recogniser
from librarian.store.changes.night import take_snapshot
from librarian.store.db.model_cache import StoredCache
from librarian.store.history import dreams
from librarian.store.history.reader import HistoryReader
from librarian.store.memories import recalls
from librarian.store.queue.reader import QueueReader
from librarian.text.strings import counted
from librarian.text.terms import tokens

_TREND_DREAMS = 30


@dataclass(frozen=True, kw_only=True)
class PastScore:
    dream: str
    at: datetime
    score: int


@dataclass(frozen=True, kw_only=True)
class Health:
    score: int  # from 0 to 100
    parts: tuple[Part, ...]
    trend: tuple[PastScore, ...]  # at the end of each recent dream, the earliest first
    advice: tuple[str, ...]
    tokens_active: int
    tokens_saved_by_consolidation: int  # by which the active memories are shorter, each time all are loaded
    tokens_saved_by_recall: int  # that budgets have cut from recalls, in all
    warnings: tuple[str, ...]
    tokens_at_start: tuple[StartCost, ...] = ()  # for each agent, everywhere and in each tracked project


def measure(context: Context, progress: Progress) -> Health:
    """Memories that no dream has seen are judged now, or a store that never dreamt would look perfect."""
    progress("reading the store", 0, 0)
    # Imported late: these bring in numpy, which would slow every quick command.
    from librarian.dream.planner import plan_dream
    from librarian.services.night import run
    from librarian.services.night.findings import Holdings
    from librarian.services.night.rules import run_rules

    with context.read() as reader:
        queue, history = QueueReader(reader), HistoryReader(reader)
        snapshot, harmful, waiting = take_snapshot(queue), history.harmful(), queue.count(QueueFilter())
        tidied, cut = sum(map(tokens, history.tidied_away())), recalls.tokens_saved(reader.connection)
        recent = dreams.latest(reader.connection, _TREND_DREAMS)[::-1]
        held = Holdings.read(reader.connection)
    findings = run_rules(held, snapshot.memories, recogniser(context), progress)
    edits = findings.plan(held)
    snapshot = findings.added_to(snapshot, edits)
    judge = run.examiner(context, StoredCache(context.database), progress)
    plan, examination = plan_dream(snapshot, judge, context.settings.dream, context.policy, reader.now)
    progress("scoring", 0, 0)
    score, parts = assess(snapshot, plan, edits, harmful, carried_out=False)
    found = len(plan.automatic) + len(plan.filings) + len(edits.new)
    return Health(
        score=score,
        parts=tuple(parts),
        trend=tuple(
            PastScore(dream=d.id, at=d.started_at, score=d.health) for d in recent if d.health is not None
        ),
        advice=tuple(_advice(found, waiting, sorted(harmful), parts)),
        tokens_active=sum(tokens(memory.text) for memory in snapshot.memories),
        tokens_saved_by_consolidation=tidied,
        tokens_saved_by_recall=cut,
        warnings=(*(f"the score leaves out {work}" for work in examination.skipped), *findings.warnings),
        tokens_at_start=tuple(start_costs(held.whereabouts.roots.items())),
    )


def _advice(found: int, waiting: int, harmful: list[str], parts: list[Part]) -> Iterator[str]:
    if found:
        yield f"Run `librarian dream`: it has {counted(found, 'thing')} to tidy or to ask."
    if waiting:
        yield f"Run `librarian review`: {counted(waiting, 'proposal waits', 'proposals wait')}."
    if harmful:
        yield f"Edit or archive what was marked harmful: {', '.join(harmful[:10])}."
    if fading := next(part.memories for part in parts if part.name == "stale"):
        yield f"{counted(fading, 'memory is', 'memories are')} stale or fading. Pin any that should stay."
