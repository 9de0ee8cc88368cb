"""Reads what people have done to the tracked files, before the librarian does anything with them."""

from collections.abc import Callable

from librarian.domain.change import Change
from librarian.domain.memory import Skipped
from librarian.services.context import Context
from librarian.services.purged_texts import recogniser
from librarian.services.tracking import scan, sync
from librarian.services.write_back.flaw_lines import follow_hand_edits
from librarian.store.files import tracked
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer

Record = Callable[[MemoryReader, Writer], tuple[list[Change], list[Skipped]]]


def roots_and_files(context: Context) -> tuple[list[tracked.Root], dict[str, tracked.File]]:
    with context.read() as reader:
        return tracked.roots(reader.connection), tracked.known_files(reader.connection)


def look(context: Context, *, search: bool) -> Record | None:
    """Read what changed in the tracked files. Returns the step that records it, if there is any need."""
    roots, known = roots_and_files(context)
    if not roots:
        return None
    survey = scan.survey(roots, known, recogniser(context), search=search)
    has_news = survey.changed or survey.dropped or survey.new_readers
    if not (has_news or (search and (survey.missing or survey.skipped))):
        return None
    return lambda reader, writer: record_survey(reader, writer, survey)


def record_survey(
    reader: MemoryReader, writer: Writer, survey: scan.Survey
) -> tuple[list[Change], list[Skipped]]:
    with follow_hand_edits(writer.connection):
        return sync.record(reader, writer, survey)


def catch_up(context: Context) -> None:
    """Before anything that may edit a file: what a person has done to it comes first."""
    if record := look(context, search=False):
        with context.write() as (reader, writer):
            record(reader, writer)
