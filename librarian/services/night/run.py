"""One pass, from the lock to the report."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from librarian.domain.change import Change, DreamReport, DreamState
from librarian.domain.errors import Damaged, DreamRunning, LibrarianError, StoreError
from librarian.domain.fields import check_text
from librarian.domain.memory import Skipped
from librarian.domain.pairs import Tier, Verdict
from librarian.domain.ports import ModelCache, Progress
from librarian.extras import has_torch, how_to_get_torch
from librarian.services.context import Context
from librarian.services.night import schedule
from librarian.services.purge import finish
from librarian.services.purged_texts import keep_record, recogniser
from librarian.services.tracking.catch_up import look
from librarian.services.tuning.in_use import tuning_in_use
from librarian.store.changes.night import carry_out, take_snapshot
from librarian.store.db.model_cache import StoredCache
from librarian.store.history import dreams
from librarian.store.history.reader import HistoryReader
from librarian.store.queue.reader import QueueReader

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from librarian.dream.guard import Losses
    from librarian.dream.pairs.examiner import Examiner
    from librarian.dream.second_reader.adviser import Adviser

_OBJECTS_BETWEEN_COLLECTIONS = 5_000_000


class Wishes(NamedTuple):
    dry_run: bool
    confirmed: bool
    losses: "Losses"
    progress: Progress
    cluster: str | None = None


def dream(context: Context, wishes: Wishes) -> DreamReport:
    context.database.open()
    with context.database.explaining(), context.database.dream_lock():
        return _recorded(context, wishes)


def dream_if_due(context: Context, wishes: Wishes) -> DreamReport | None:
    if not schedule.is_due(context):
        return None
    with suppress(DreamRunning), context.database.explaining(), context.database.dream_lock():
        if schedule.is_due(context):  # another pass may have ended since the first look
            return _recorded(context, wishes)
    return None


def classify(
    context: Context, pairs: Sequence[tuple[str, str]], progress: Progress, warn: Callable[[str], None]
) -> list[Verdict]:
    from librarian.nlp.memory_cache import MemoryCache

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


def examiner(context: Context, cache: ModelCache, progress: Progress) -> "Examiner":
    from librarian.dream.pairs.examiner import Examiner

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


def _executor(context: Context, cluster: str | None) -> "AbstractContextManager[Executor | None]":
    if cluster is None:
        return nullcontext()
    from librarian.services.night.cluster import cluster_at

    models = context.settings.models
    return cluster_at(cluster, [models.embedder, models.nli] if models.uses_nli else [models.embedder])


@_collecting_seldom()
def _pass(context: Context, id: int | None, wishes: Wishes) -> DreamReport:
    """Without an id it is a dry run: the same writes, in a transaction that is rolled back."""
    from librarian.dream.guard import guarded
    from librarian.dream.health import assess
    from librarian.dream.planner import plan_dream
    from librarian.dream.proposals.suggestions import beside_suggestions
    from librarian.services.memories import names
    from librarian.services.night.discoveries import Spooled
    from librarian.services.night.findings import Holdings, file_findings
    from librarian.services.night.finished import add_finished_work
    from librarian.services.night.rules import run_rules

    record, spooled = look(context, search=True), Spooled(context)
    read: list[Change] = []
    unread: list[Skipped] = []
    with _executor(context, wishes.cluster) as executor:
        if record or spooled:
            with context.write(commit=id is not None) as (reader, writer):
                read, unread = record(reader, writer) if record else (read, unread)
                spooled.record(reader, writer)
                snapshot, held = take_snapshot(QueueReader(reader)), Holdings.read(reader.connection)
        else:
            with context.read() as reader:
                snapshot, held = take_snapshot(QueueReader(reader)), Holdings.read(reader.connection)
        now, findings = reader.now, run_rules(held, snapshot.memories, recogniser(context), wishes.progress)
        edits = findings.plan(held)
        snapshot = findings.added_to(snapshot, edits)
        judge = examiner(context, StoredCache(context.database), wishes.progress)
        plan, examination = plan_dream(
            snapshot,
            judge,
            context.settings.dream,
            context.policy,
            now,
            adviser(context, StoredCache(context.database), wishes.progress),
            executor,
        )
    plan = add_finished_work(plan, snapshot, held, findings, recogniser(context), now)
    plan = guarded(beside_suggestions(plan, snapshot), snapshot, wishes.losses, confirmed=wishes.confirmed)
    plan = replace(findings.sparing_files(plan), filings=(*plan.filings, *spooled.filings()))

    backup = None
    if id is not None and (plan.automatic or plan.filings or edits.new):
        backup = str(context.database.back_up(now))
    elif id is not None:
        context.database.check_pages()
    state = DreamState.PARTIAL if examination.skipped else DreamState.DONE
    warnings = (*(f"skipped {work}" for work in examination.skipped), *examination.warnings)
    warnings += tuning_in_use(context.home).warnings
    if context.settings.models.uses_nli and not (has_torch() or wishes.cluster or examination.skipped):
        warnings += (how_to_get_torch("models.nli"),)
    warnings += tuple(f"{skip.where}: {skip.why}" for skip in unread)
    warnings += tuple(dict.fromkeys(findings.warnings))
    # A dry run reads the files again, and must date their new lines as it did the first time.
    with context.write(commit=id is not None, at=now if id is None else None) as (reader, writer):
        if record and id is None:
            record(reader, writer)
        if id is None:
            spooled.record(reader, writer)
        id = id or dreams.start(writer.connection, now)
        # The edits go first: a merge may move their lines, and only filed ones are kept with theirs.
        retiring = {operation.memory for change in plan.automatic for operation in change.operations}
        edited = file_findings(reader, held, findings, retiring, id)
        applied, filed, refusals = carry_out(plan, QueueReader(reader), writer, id)
        filed = [*QueueReader(reader).by_number(edited), *filed]
        if not wishes.dry_run:
            names.catch_up(writer.connection)
        warnings += tuple(refusals)
        likely = tuple(proposal for proposal in filed if proposal.tier is Tier.LIKELY)
        score, _ = assess(snapshot, plan, edits, HistoryReader(reader).harmful(), carried_out=True)
        counts = {"applied": len(applied), "proposed": len(likely)}
        health = None if examination.skipped else score
        dreams.finish(writer.connection, id, state, writer.now, warnings, health=health, **counts)
    if not wishes.dry_run:
        spooled.expire()
    return DreamReport(
        id=f"d{id}",
        state=state,
        read=tuple(read),
        applied=tuple(applied),
        proposed=likely,
        doubtful=tuple(proposal for proposal in filed if proposal.tier is Tier.MAYBE),
        warnings=warnings,
        backup=backup,
        examined=len(snapshot.memories),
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
