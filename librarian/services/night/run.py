"""One pass, from the lock to the report."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from librarian.domain.change import Change, DreamReport, DreamState
from librarian.domain.errors import Damaged, DreamRunning, LibrarianError, StoreError
from librarian.domain.fields import check_text
from librarian.domain.memory import Skipped
from librarian.domain.pairs import Tier, Verdict
from librarian.domain.plan import Plan, Snapshot
from librarian.domain.ports import ModelCache, Progress
from librarian.dream.guard import Losses, guarded
from librarian.dream.health import assess
from librarian.dream.pairs.examiner import Examination, Examiner
from librarian.dream.planner import plan_dream
from librarian.dream.proposals.edits import EditPlan
from librarian.dream.proposals.suggestions import beside_suggestions
from librarian.extras import has_torch, how_to_get_torch
from librarian.nlp.memory_cache import MemoryCache
from librarian.services.context import Context
from librarian.services.memories import names
from librarian.services.night import schedule
from librarian.services.night.discoveries import Spooled
from librarian.services.night.findings import Findings, Holdings, file_findings
from librarian.services.night.finished import add_finished_work
from librarian.services.night.rules import run_rules
from librarian.services.purge import finish
from librarian.services.purged_texts import keep_record, recogniser
from librarian.services.tracking.catch_up import Record, look
from librarian.services.tuning.in_use import tuning_in_use
from librarian.store.changes.night import carry_out, take_snapshot
from librarian.store.db.model_cache import StoredCache
from librarian.store.history import dreams
from librarian.store.history.reader import HistoryReader
from librarian.store.queue.reader import QueueReader

if TYPE_CHECKING:
    from librarian.dream.second_reader.adviser import Adviser

_OBJECTS_BETWEEN_COLLECTIONS = 5_000_000


class Wishes(NamedTuple):
    dry_run: bool
    confirmed: bool
    losses: Losses
    progress: Progress
    cluster: str | None = None


class _Seen(NamedTuple):
    record: Record | None  # stores what has changed in the tracked files
    spooled: Spooled
    read: list[Change]
    unread: list[Skipped]
    snapshot: Snapshot
    held: Holdings
    now: datetime


class _Decided(NamedTuple):
    plan: Plan
    examination: Examination
    findings: Findings
    edits: EditPlan


def dream(context: Context, wishes: Wishes) -> DreamReport:
    context.database.open()
    with context.database.explaining(), context.database.dream_lock():
        return _recorded(context, wishes)


def dream_if_due(context: Context, wishes: Wishes) -> DreamReport | None:
    with suppress(DreamRunning), context.database.explaining(), context.database.dream_lock():
        if schedule.is_due(context):  # another pass may have ended since the caller looked
            return _recorded(context, wishes)
    return None


def classify(
    context: Context, pairs: Sequence[tuple[str, str]], progress: Progress, warn: Callable[[str], None]
) -> list[Verdict]:
    checked = [(check_text(a), check_text(b)) for a, b in pairs]
    verdicts = examiner(context, MemoryCache(), progress).classify(checked)
    warnings = list(tuning_in_use(context.home).warnings)
    if asked := adviser(context, MemoryCache(), progress):
        judged = list(zip(checked, verdicts, strict=True))
        opinions = asked.opinions(judged)
        verdicts = [asked.weigh(pair, verdict, opinions) for pair, verdict in judged]
        warnings += asked.warnings
    for warning in warnings:
        warn(warning)
    return verdicts


def examiner(context: Context, cache: ModelCache, progress: Progress) -> Examiner:
    return Examiner(context.settings, cache, tuned=tuning_in_use(context.home).path, progress=progress)


def adviser(context: Context, cache: ModelCache, progress: Progress) -> "Adviser | None":
    if not context.settings.reasoner.enabled:
        return None
    from librarian.dream.second_reader.adviser import Adviser

    return Adviser(context.settings.reasoner, cache, progress)


def _recorded(context: Context, wishes: Wishes) -> DreamReport:
    """The pass is on record before it starts, so that even one that is killed shows in `status`."""
    if wishes.cluster is not None:
        from librarian.services.night.cluster import check_address

        check_address(wishes.cluster)  # a typing mistake is no failed night
    if wishes.dry_run:
        return _without_ids(_pass(context, None, wishes))
    with context.write() as (_, writer):
        id = dreams.start(writer.connection, writer.now)
    try:
        keep_record(context)
        finish.finish(context)
        return _pass(context, id, wishes)
    except BaseException as error:
        with suppress(StoreError), context.write() as (_, writer):
            dreams.fail(writer.connection, id, writer.now, _cause(error))
        raise


def _cause(error: BaseException) -> str:
    """Only our own messages are kept: another may quote a memory."""
    if isinstance(error, Damaged):
        return f"{error.message} {error.hint}"
    if isinstance(error, LibrarianError):
        return error.message
    return f"an unexpected {type(error).__name__}" if isinstance(error, Exception) else dreams.INTERRUPTED


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A pass keeps millions of objects, in no cycles. Python would spend a sixth of it searching them."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # what is left is caches: make them old, or they are searched at once
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*usual)


def _executor(context: Context, cluster: str | None) -> AbstractContextManager[Executor | None]:
    if cluster is None:
        return nullcontext()
    from librarian.services.night.cluster import cluster_at

    models = context.settings.models
    return cluster_at(cluster, [models.embedder, models.nli] if models.uses_nli else [models.embedder])


@_collecting_seldom()
def _pass(context: Context, id: int | None, wishes: Wishes) -> DreamReport:
    """Without an id it is a dry run: the same writes, in a transaction that is rolled back."""
    record, spooled = look(context, search=True), Spooled(context)
    with _executor(context, wishes.cluster) as executor:
        seen = _read(context, record, spooled, wishes)
        decided = _decide(context, seen, wishes, executor)
    decided = decided._replace(plan=_completed(context, seen, decided, wishes))
    backup = None if wishes.dry_run else _back_up(context, decided, seen.now)
    report = _write(context, id, seen, decided, _warnings(context, seen, decided, wishes))
    if not wishes.dry_run:
        spooled.expire()
    return replace(report, backup=backup)


def _read(context: Context, record: Record | None, spooled: Spooled, wishes: Wishes) -> _Seen:
    """Take in what the files and the hooks have to add, and take the snapshot, in one transaction."""
    read: list[Change] = []
    unread: list[Skipped] = []
    with ExitStack() as transaction:
        if record or spooled:
            reader, writer = transaction.enter_context(context.write(commit=not wishes.dry_run))
            if record:
                read, unread = record(reader, writer)
            spooled.record(reader, writer)
        else:
            reader = transaction.enter_context(context.read())
        snapshot, held = take_snapshot(QueueReader(reader)), Holdings.read(reader.connection)
    return _Seen(record, spooled, read, unread, snapshot, held, reader.now)


def _decide(context: Context, seen: _Seen, wishes: Wishes, executor: Executor | None) -> _Decided:
    """Run the rules and the planner, with no transaction open."""
    findings = run_rules(seen.held, seen.snapshot.memories, recogniser(context), wishes.progress)
    edits = findings.plan(seen.held)
    snapshot, cache = findings.added_to(seen.snapshot, edits), StoredCache(context.database)
    judge, second = examiner(context, cache, wishes.progress), adviser(context, cache, wishes.progress)
    settings = context.settings.dream
    plan, examination = plan_dream(snapshot, judge, settings, context.policy, seen.now, second, executor)
    return _Decided(plan, examination, findings, edits)


def _completed(context: Context, seen: _Seen, decided: _Decided, wishes: Wishes) -> Plan:
    """Add finished work and discoveries to the plan, and hold back what must wait or be asked about."""
    plan, _, findings, edits = decided
    snapshot = findings.added_to(seen.snapshot, edits)
    plan = add_finished_work(plan, snapshot, seen.held, findings, recogniser(context), seen.now)
    plan = guarded(beside_suggestions(plan, snapshot), snapshot, wishes.losses, confirmed=wishes.confirmed)
    return replace(findings.sparing_files(plan), filings=(*plan.filings, *seen.spooled.filings()))


def _back_up(context: Context, decided: _Decided, now: datetime) -> str | None:
    """A night that changes nothing only checks the store for damage, as a backup would have."""
    if decided.plan.automatic or decided.plan.filings or decided.edits.new:
        return str(context.database.back_up(now))
    context.database.check_pages()
    return None


def _warnings(context: Context, seen: _Seen, decided: _Decided, wishes: Wishes) -> list[str]:
    skipped = [f"skipped {work}" for work in decided.examination.skipped]
    warnings = [*skipped, *decided.examination.warnings, *tuning_in_use(context.home).warnings]
    if context.settings.models.uses_nli and not (has_torch() or wishes.cluster or skipped):
        warnings.append(how_to_get_torch("models.nli"))
    warnings += [f"{skip.where}: {skip.why}" for skip in seen.unread]
    return [*warnings, *dict.fromkeys(decided.findings.warnings)]


def _write(
    context: Context, id: int | None, seen: _Seen, decided: _Decided, warnings: Sequence[str]
) -> DreamReport:
    """Carry out the plan and close the dream's record, in one transaction."""
    (plan, examination, findings, edits), dry_run = decided, id is None
    state = DreamState.PARTIAL if examination.skipped else DreamState.DONE
    # A dry run's reading was rolled back, so it reads again, and dates new lines as it did the first time.
    with context.write(commit=not dry_run, at=seen.now if dry_run else None) as (reader, writer):
        if id is None:
            if seen.record:
                seen.record(reader, writer)
            seen.spooled.record(reader, writer)
            id = dreams.start(writer.connection, seen.now)
        # The edits go first: a merge may move their lines, and only filed ones are kept with theirs.
        retiring = {operation.memory for change in plan.automatic for operation in change.operations}
        edited = file_findings(reader, seen.held, findings, retiring, id)
        applied, filed, refusals = carry_out(plan, QueueReader(reader), writer, id)
        filed = [*QueueReader(reader).by_number(edited), *filed]
        if not dry_run:
            names.catch_up(writer.connection)
        warnings = (*warnings, *refusals)
        likely = tuple(proposal for proposal in filed if proposal.tier is Tier.LIKELY)
        score, _ = assess(seen.snapshot, plan, edits, HistoryReader(reader).harmful(), carried_out=True)
        counts = {"applied": len(applied), "proposed": len(likely)}
        health = None if examination.skipped else score
        dreams.finish(writer.connection, id, state, writer.now, warnings, health=health, **counts)
    return DreamReport(
        id=f"d{id}",
        state=state,
        read=tuple(seen.read),
        applied=tuple(applied),
        proposed=likely,
        doubtful=tuple(proposal for proposal in filed if proposal.tier is Tier.MAYBE),
        warnings=warnings,
        examined=len(seen.snapshot.memories),
        embedded=examination.embedded,
        candidates=examination.candidates,
        nli_pairs=examination.nli_pairs,
        llm_calls=examination.llm_calls,
    )


def _without_ids(report: DreamReport) -> DreamReport:
    """A dry run's ids were never given out, and will soon name other things."""
    return replace(
        report,
        id=None,
        dry_run=True,
        read=tuple(replace(change, id=None) for change in report.read),
        applied=tuple(replace(change, id=None, dream=None) for change in report.applied),
        proposed=tuple(replace(proposal, id=None, dream=None) for proposal in report.proposed),
        doubtful=tuple(replace(proposal, id=None, dream=None) for proposal in report.doubtful),
    )
