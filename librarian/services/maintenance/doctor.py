"""What `doctor` tries. Each part is really used, not just looked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from librarian.discovery.failures import FILE_NAME, failures_since
from librarian.domain.errors import LibrarianError
from librarian.domain.ports import Progress, no_progress
from librarian.nlp.memory_cache import MemoryCache
from librarian.phrases import minute
from librarian.services.context import Context
from librarian.services.insight import status
from librarian.store import verify
from librarian.store.db.soundness import TO_RESTORE
from librarian.text.strings import counted

_SAMPLE = ("The cache holds pages for 5 minutes.", "Pages are cached for an hour.")


@dataclass(frozen=True)
class Check:
    name: str
    result: Literal["ok", "note", "failed"]
    detail: str
    hint: str | None = None


def run_checks(context: Context, progress: Progress) -> Iterator[Check]:
    checks = {
        "database": _database,
        "dreams": _dreams,
        "models": _models,
        "reasoner": _reasoner,
        "hooks": _hooks,
    }
    for name, check in checks.items():
        progress(f"Checking the {name}", 0, 0)
        try:
            yield check(context)
        except LibrarianError as error:
            yield Check(name, "failed", error.message, error.hint)


def _database(context: Context) -> Check:
    path = context.database.path
    with context.write(commit=False) as (reader, _):
        count = sum(reader.count_by_state().values())
    with context.database.read() as connection:
        if problem := next(verify.problems(context.database, connection), None):
            return Check("database", "failed", problem, f"`librarian verify` says more, and {TO_RESTORE}")
    if path and path.stat().st_mode & 0o077:
        return Check("database", "note", f"other users can read {path}", "chmod 600 on that file")
    held = counted(count, "memory", "memories")
    return Check("database", "ok", f"{held} in {context.database.name}, each matching its trail")


def _dreams(context: Context) -> Check:
    now = status.read(context)
    if now.warnings:
        return Check("dreams", "note", "; ".join(now.warnings), "librarian dream")
    last = now.last_dream
    return Check("dreams", "ok", f"{last.id} is {last.state}" if last else "none yet")


def _models(context: Context) -> Check:
    from librarian.nlp.embedder import load_embedder
    from librarian.nlp.nli import CachedNli
    from librarian.services.night import run

    models = context.settings.models
    run.examiner(context, MemoryCache(), no_progress)
    load_embedder(models.embedder).embed(_SAMPLE[0])
    if models.uses_nli:
        CachedNli(models.nli, MemoryCache()).read([_SAMPLE])
    nli = models.nli if models.uses_nli else "no NLI model"
    return Check("models", "ok", f"{models.embedder}, and {nli}")


def _hooks(context: Context) -> Check:
    with context.database.explaining():
        failures = failures_since(str(context.home), context.now() - timedelta(days=7))
    if not failures:
        return Check("hooks", "ok", "no failure in the last week")
    at, what = failures[-1]
    detail = f"{counted(len(failures), 'failure')} in the last week; the latest, at {minute(at)}, was {what}"
    return Check("hooks", "note", detail, f"{context.home / FILE_NAME} lists them")


def _reasoner(context: Context) -> Check:
    from librarian.services.night import run

    if (asked := run.adviser(context, MemoryCache(), no_progress)) is None:
        return Check("reasoner", "ok", "off")
    asked.labels([_SAMPLE])
    if asked.warnings:
        return Check(
            "reasoner", "failed", asked.warnings[0], "docs/reference/reasoner.md says how to set one up"
        )
    return Check("reasoner", "ok", f"{context.settings.reasoner.model} at {context.settings.reasoner.host}")
