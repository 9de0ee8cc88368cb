"""Erases a text from the whole home: the database, its backups, the spool and the logs."""

import mmap
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from librarian.agent_files.edit import atomic
from librarian.agent_files.edit.blank_purged import lines_holding, scrubbed
from librarian.agent_files.parse.document import Document
from librarian.discovery import injections
from librarian.domain.change import Change
from librarian.domain.errors import BadInput, Damaged, NotFound, StoreError
from librarian.domain.fields import check_storable
from librarian.domain.ids import number
from librarian.domain.memory import Memory, State
from librarian.domain.times import iso
from librarian.services import purged_texts
from librarian.services.context import Context
from librarian.services.purge import finish
from librarian.services.purge.finish import Facts, PurgeReport
from librarian.services.tracking.catch_up import catch_up
from librarian.store.changes import erase, purge_record
from librarian.store.changes.erase import Erasure
from librarian.store.changes.purge_record import PurgeRecord
from librarian.store.db import backups
from librarian.store.files import tracked
from librarian.store.history import audit
from librarian.store.home import key_files
from librarian.store.memories.reader import MemoryReader
from librarian.store.search.reader import FILE_NAME
from librarian.store.writer import Writer
from librarian.text.strings import exact_form

_SHORTEST_MATCH = 3  # bytes, and two characters; less would match nearly everything
# A purged text is looked for elsewhere from this length. A shorter one, such as "vim", is anybody's word.
_DISTINCTIVE = 12
# What a discovered memory quotes is what the spool holds of it.
_QUOTED = re.compile(r"[`“]([^`“”]{6,}+)[`”]")
_OUT_OF_REACH = "the database server's write-ahead log, replicas and backups, and other people's homes"
_WAIT_SECONDS = 60  # for a dream to end


@dataclass(frozen=True, kw_only=True)
class PurgePreview:
    memories: tuple[Memory, ...]  # erased, with their histories
    cleaned: tuple[Memory, ...]  # only their past, tags, heading or source hold it, and they lose those
    spared: tuple[Memory, ...]  # these hold it too, or do in another letter case, and are not erased
    files: tuple[str, ...]  # tracked files that hold it, as path:line; a purge edits none
    traces: tuple[str, ...]  # the home's own files that hold it
    proposed: int = 0  # the drafts, reasons and fixes in proposals that hold it


def preview(context: Context, ids: Sequence[str], match: str | None) -> PurgePreview:
    catch_up(context)
    with context.read() as reader:
        erasure = _erasure(reader, ids, match)
        erased, cleaned = erase.affected(reader.connection, erasure)
        folded = [needle.casefold() for needle in erasure.needles]
        texts = {row["id"]: row["text"].casefold() for row, _ in erase.histories(reader.connection)}
        near = {id for id, text in texts.items() if any(needle in text for needle in folded)}
        spared = reader.by_number(near - erased.keys())
        found = reader.by_number(erased)
        drafts = sum(map(erasure.is_in, erase.drafts(reader.connection)))
    return PurgePreview(
        memories=tuple(memory for id, memory in found.items() if id not in cleaned),
        cleaned=tuple(found[id] for id in sorted(cleaned)),
        spared=tuple(spared.values()),
        files=tuple(place for place, _ in _in_tracked_files(context, erasure)),
        traces=tuple(map(str, _traces(context.home, erasure))),
        proposed=drafts,
    )


def purge(context: Context, ids: Sequence[str], match: str | None) -> PurgeReport:
    """The live database comes last, so a purge that is interrupted can simply be run again."""
    catch_up(context)
    with context.database.explaining(), context.database.dream_lock(_WAIT_SECONDS):
        for earlier in finish.finish(context):
            if ids and match is None and set(ids) <= set(earlier.purged):
                return earlier
        with context.read() as reader:
            erasure = _erasure(reader, ids, match)
        held = list(_in_tracked_files(context, erasure))
        try:
            with context.database.explaining():
                facts = _erase_everywhere(context, erasure, match, [line for _, line in held])
        except StoreError as error:
            raise StoreError(
                f"the purge was cut short: {finish.cause(error)}. "
                "Take the text as still in the store, though some backups may have lost it.",
                hint=error.hint,
            ) from error
        failure, traces = finish.compact(context), None
        with suppress(OSError):  # the receipt then says that the home was not searched
            traces = tuple(map(str, _traces(context.home, erasure)))
        return finish.sign(context, facts, failure, tuple(place for place, _ in held), traces)


def finish_interrupted(context: Context) -> list[PurgeReport]:
    if not finish.unfinished(context):
        return []
    with context.database.explaining(), context.database.dream_lock(_WAIT_SECONDS):
        return finish.finish(context)


def _erase_everywhere(context: Context, erasure: Erasure, match: str | None, held: Sequence[str]) -> Facts:
    """Up to the live database's commit. `held` are the lines of tracked files that hold the text."""
    key = key_files.ensure_secret(context.home, purged_texts.KEY)
    lines = list(held) if erasure.literal else []
    if match and purged_texts.secret_words(match) == [match]:
        lines.append(match)
    marks = {erase.fingerprint(key, text) for text in (*erasure.banned, *lines)}
    # Sorted, so that a backup comes before its journal, which SQLite needs when it opens the backup.
    copies = sorted(path for path in backups.folder(context.home).glob("*") if path.is_file())
    for copy in copies:
        _erase_in_backup(context, copy, erasure, marks)
    if (earlier := context.home / FILE_NAME) != context.database.path and earlier.exists():
        with suppress(Damaged):  # what `migrate` left behind
            _erase_in_file(context.on_backup(earlier), erasure, marks)
            copies.append(earlier)
    injections.erase(str(context.home), erasure.uids, _logged(erasure), erasure.texts)
    for path in context.home.rglob("*"):
        if path.is_file() and (path.suffix == ".jsonl" or ".log" in path.suffixes):
            _drop_lines(path, erasure)
    with context.write() as (reader, writer):
        change = _erase(context, reader, writer, erasure, marks)
        touched = reader.by_number(number(id, "m") for id in change.memories).values()
        facts: Facts = {
            "change": change.id,
            "at": iso(change.at),
            "memories": [memory.id for memory in touched if memory.purged],
            "log_head": audit.head(writer.connection).hash,
            "backups": len(copies),
            "tracked_lines_left": len(held),
        }
        if context.database.path is None:
            facts["out_of_reach"] = _OUT_OF_REACH
        purge_record.add_to_home(context.home, purge_record.of_store(writer.connection))
        finish.leave_note(context.home, facts)
    return facts


def _erasure(reader: MemoryReader, ids: Sequence[str], match: str | None) -> Erasure:
    if bool(ids) == (match is not None):
        raise BadInput("a purge takes the ids of memories or a text to match, and not both")
    histories = {row["id"]: (row, words) for row, words in erase.histories(reader.connection)}
    rows = {id: row for id, (row, _) in histories.items()}
    if match is None:
        named = {number(reader.get(id).id, "m") for id in ids}
        if gone := named - histories.keys():
            raise NotFound(f"m{min(gone)} has been purged already")
        chosen = _with_copies(named, rows, merged=True)
        texts = _wordings(histories[id][1] for id in chosen)
        needles = _distinctive(texts)
    else:
        bare = check_storable(match, "the text").strip()
        if len(bare) < 2 or len(bare.encode()) < _SHORTEST_MATCH:
            raise BadInput("the text is so short that nearly everything would match. Nothing was changed.")
        needles = {match, unicodedata.normalize("NFC", match), unicodedata.normalize("NFD", match)}
        holding = {id for id, row in rows.items() if any(needle in row["text"] for needle in needles)}
        chosen = _with_copies(holding, rows, merged=False)
        values = erase.strings_in(
            [[words for _, words in histories.values()], erase.drafts(reader.connection)]
        )
        texts = {rows[id]["text"] for id in chosen}
        texts |= {value for value in values if any(needle in value for needle in needles)}
    active = (row for id, row in rows.items() if id not in chosen and row["state"] == State.ACTIVE)
    staying = {exact_form(row["text"]) for row in active}
    return Erasure(
        uids=frozenset(rows[id]["uid"] for id in chosen),
        texts=frozenset(texts),
        needles=frozenset(needles),
        banned=frozenset(text for text in texts if exact_form(text) not in staying),
        literal=match is not None,
    )


def _wordings(histories: Iterable[Sequence[Mapping[str, Any]]]) -> set[str]:
    return {state["text"] for states in histories for state in states if "text" in state}


def _distinctive(texts: Iterable[str]) -> set[str]:
    return {text for text in texts if len(text.encode()) >= _DISTINCTIVE}


def _with_copies(chosen: set[int], rows: Mapping[int, Any], *, merged: bool) -> set[int]:
    """A memory's exact copies are that memory. So, with `merged`, is all that was merged into it."""
    sayings = {id: (row["scope"], exact_form(row["text"])) for id, row in rows.items()}
    while True:
        said = {sayings[id] for id in chosen}
        copies = {
            id
            for id, row in rows.items()
            if sayings[id] in said or (merged and row["merged"] and row["superseded_by"] in chosen)
        }
        if copies <= chosen:
            return chosen
        chosen = chosen | copies


def _unwanted(erasure: Erasure) -> Callable[[str], bool]:
    return lambda text: text in erasure.texts or erasure.is_in(text)


def _erase(
    context: Context, reader: MemoryReader, writer: Writer, erasure: Erasure, marks: Collection[str]
) -> Change:
    scrub = lru_cache(8)(lambda path, data: scrubbed(path, data, _unwanted(erasure)))
    change = erase.erase(reader, writer, erasure, marks, scrub)
    erase.share_keys(writer.connection, purged_texts.keys_of(context, writer.connection))
    return change


def repeat_in(backup: Context, record: PurgeRecord) -> None:
    """Bring a backup up to the purges that it missed."""
    with backup.write() as (reader, writer):
        erasure = _missed(reader, record, purged_texts.keys_of(backup, reader.connection))
        erase.add_fingerprints(writer.connection, record.marks)
    if erasure.texts:
        _erase_in_file(backup, erasure, record.marks)


def _missed(reader: MemoryReader, record: PurgeRecord, keys: Collection[bytes]) -> Erasure:
    """What a backup holds of those purges. A text that was added again after its purge is no part of it."""
    missed = record.marks - erase.fingerprints(reader.connection)

    def recognised(values: Iterable[str]) -> set[str]:
        return {value for value in values if any(erase.fingerprint(key, value) in missed for key in keys)}

    uids, texts, labels = set(), recognised(erase.drafts(reader.connection)), set[str]()
    for row, words in erase.histories(reader.connection):
        if row["uid"] in record.erased:
            uids.add(row["uid"])
            texts |= _wordings([words])
        elif row["uid"] in record.cleaned:
            found = recognised(erase.strings_in(words))
            texts |= found
            labels |= found - _wordings([words])  # tags, headings and sources
            if row["text"] in found:  # it was reworded only after this backup
                uids.add(row["uid"])
    tokens = recognised(word for text in texts for word in purged_texts.secret_words(text))
    return Erasure(
        uids=frozenset(uids),
        texts=frozenset(texts),
        needles=frozenset(_distinctive(texts) | labels | tokens),
        banned=frozenset(texts),
        cleaned=record.cleaned,
    )


def _erase_in_file(copy: Context, erasure: Erasure, marks: Collection[str]) -> None:
    with copy.write() as (reader, writer):
        _erase(copy, reader, writer, erasure, marks)
    copy.database.compact()


def _erase_in_backup(context: Context, copy: Path, erasure: Erasure, marks: set[str]) -> None:
    """A backup keeps everything else. One that was left unfinished, or is damaged, can only be deleted."""
    if not copy.exists():  # a journal, which went with its database
        return
    if copy.suffix == ".db" and not copy.name.startswith("."):
        with suppress(Damaged):
            _erase_in_file(context.on_backup(copy), erasure, marks)
            return
    if _holds(copy, erasure) or copy.name.startswith(".") or copy.suffix == ".db":
        copy.unlink()


def _in_tracked_files(context: Context, erasure: Erasure) -> Iterator[tuple[str, str]]:
    """Each line's place and text."""
    with context.database.read() as connection:
        paths = [file.path for file in tracked.known_files(connection).values() if file.root]
    for path in paths:
        with suppress(OSError, BadInput):
            document = Document(Path(path), atomic.read(Path(path)) or b"", keeps_details=True)
            for line in lines_holding(document, _unwanted(erasure)):
                yield f"{path}:{line}", document.text.lines[line - 1].strip()


def _traces(home: Path, erasure: Erasure) -> list[Path]:
    return [path for path in sorted(home.rglob("*")) if path.is_file() and _holds(path, erasure)]


def _holds(path: Path, erasure: Erasure) -> bool:
    if path.suffix == ".lock" or not path.stat().st_size:
        return False
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return any(data.find(spelling) >= 0 for spelling in erase.spellings(erasure.needles))


def _logged(erasure: Erasure) -> list[str]:
    """What a spool or a log may hold of it."""
    quoted = [] if erasure.literal else [span for text in erasure.texts for span in _QUOTED.findall(text)]
    return [*erasure.needles, *quoted]


def _drop_lines(path: Path, erasure: Erasure) -> None:
    """In place, so that a daemon or a hook that has the file open goes on writing to it."""
    spellings = {spelling.lower() for spelling in erase.spellings(_logged(erasure))}
    with path.open("r+b") as stream:
        lines = stream.readlines()
        kept = [line for line in lines if not any(spelling in line.lower() for spelling in spellings)]
        if kept != lines:
            stream.seek(0)
            stream.writelines(kept)
            stream.truncate()
