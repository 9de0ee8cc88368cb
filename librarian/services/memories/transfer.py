"""Import and export, streamed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TextIO

from librarian.domain.change import Change
from librarian.domain.errors import BadInput
from librarian.domain.fields import check_record, check_scope
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, MemoryFilter, Record, Skipped
from librarian.domain.ports import Progress, no_progress
from librarian.limits import MAX_IMPORT_BYTES
from librarian.services.context import Context
from librarian.services.memories.names import catch_up_names
from librarian.services.purged_texts import recogniser
from librarian.store.changes import intake
from librarian.store.changes.intake import Found, OriginFinder
from librarian.store.files import tracked
from librarian.text.secrets import secret_in
from librarian.text.strings import counted

# One change, and one transaction. Nearly every import is a single batch; other writers wait seconds at most.
_BATCH_RECORDS = 50_000
_BATCH_CHARS = 32 * 1024**2
_MOST_SKIPS_LISTED = 10_000
_MOST_SECRETS_LISTED = 20
_EXPORT_PAGE = 500


@dataclass(kw_only=True)
class ImportReport:
    imported: int = 0
    purged: int = 0  # records left out, since their text was purged
    known: int = 0  # records that an earlier import had brought
    skipped: list[Skipped] = field(default_factory=list)
    secrets: list[Skipped] = field(default_factory=list)  # the first that seem to hold one; stored too
    changes: list[Change] = field(default_factory=list)


def import_files(
    context: Context, paths: Iterable[Path], scope: str | None, format: str | None, progress: Progress
) -> ImportReport:
    from librarian.formats.folders import find_files
    from librarian.formats.read import read_records

    default = GLOBAL if scope is None else check_scope(scope)
    files = list(find_files(paths))
    _check_size(file for file in files if isinstance(file, Path))
    with context.read() as reader:
        known = tracked.known_files(reader.connection)

    def entries() -> Iterator[tuple[Record, str] | Skipped]:
        for file in files:
            if isinstance(file, Skipped):
                yield file
                continue
            source = os.fsencode(file.resolve()).decode(errors="backslashreplace")
            if source in known and known[source].root:
                yield Skipped(str(file), "it is tracked, so each dream reads it")
                continue
            for entry in read_records(file, format):
                if isinstance(entry, Skipped):
                    yield entry
                else:
                    yield (entry if entry.scope else replace(entry, scope=default)), source

    return _take_in(context, entries(), progress)


def import_records(context: Context, records: Iterable[Record], source: str) -> ImportReport:
    def entries() -> Iterator[tuple[Record, str] | Skipped]:
        for position, record in enumerate(records, 1):
            try:
                yield check_record(record), source
            except BadInput as error:
                yield Skipped(f"{source}:{position}", error.message)

    return _take_in(context, entries(), no_progress)


def _check_size(files: Iterable[Path]) -> None:
    total = 0
    for file in files:
        with suppress(OSError):  # reading it will say why
            total += file.stat().st_size
        if total > MAX_IMPORT_BYTES:
            raise BadInput(
                f"{file} takes this import past the limit of {MAX_IMPORT_BYTES // 1024**3} GB. "
                "Nothing was imported.",
                hint="import it in parts",
            )


def _take_in(
    context: Context, entries: Iterable[tuple[Record, str] | Skipped], progress: Progress
) -> ImportReport:
    """Files are parsed between transactions, so that other writers wait only for the inserts."""
    report = ImportReport()
    batch: list[Found] = []
    waiting: list[Found] = []
    read = size = unlisted = 0

    def store(found: list[Found], *, last: bool) -> None:
        with context.write() as (_, writer):
            change, postponed = intake.take_in(writer, found, last=last)
        waiting.extend(postponed)
        if change:
            report.changes.append(change)
            report.imported += len(change.memories)

    context.database.open()
    is_purged = recogniser(context)
    with context.database.explaining(), closing(OriginFinder()) as finder:
        for entry in entries:
            if isinstance(entry, Skipped):
                if len(report.skipped) < _MOST_SKIPS_LISTED:
                    report.skipped.append(entry)
                else:
                    unlisted, last_skip = unlisted + 1, entry
                continue
            record, source = entry
            words = (record.text, record.external_id, record.heading, record.key, record.source, *record.tags)
            if any(map(is_purged, filter(None, words))):
                report.purged += 1
                continue
            if len(report.secrets) < _MOST_SECRETS_LISTED and (kind := secret_in(record.text)):
                place = f"{source}:{record.line}" if record.line else source
                report.secrets.append(Skipped(place, f"it seems to hold {kind}"))
            batch.append(finder.locate(record, source))
            read, size = read + 1, size + len(record.text)
            if read % 1000 == 0:
                progress("Importing", read, 0)
            if len(batch) >= _BATCH_RECORDS or size >= _BATCH_CHARS:
                store(batch, last=False)
                batch, size = [], 0
        if batch or waiting:
            store([*batch, *waiting], last=True)
    if unlisted:
        why = f"{last_skip.why} (the last of {counted(unlisted, 'more bad record')})"
        report.skipped.append(Skipped(last_skip.where, why))
    report.known = read - report.imported
    return report


def export(context: Context, stream: TextIO, format: str, where: MemoryFilter, escaped: bool) -> int:
    from librarian.formats.write import write_records

    def records() -> Iterator[Record]:
        """A page to a transaction: a slow reader of the stream must not hold up every writer."""
        last = 0
        while True:
            with context.read() as reader:
                page = reader.matching(where, limit=_EXPORT_PAGE, after=last)
                found = intake.records_of(reader, page, with_copies=replace(where, scope=None) == everything)
            if not page:
                return
            yield from found
            last = number(page[-1].id, "m")

    everything = MemoryFilter(state=None)
    if where.about is not None:
        catch_up_names(context)
    return write_records(records(), stream, format, escaped=escaped)
