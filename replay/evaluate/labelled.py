"""Reads labelled data: stores with their gold, and files of pairs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_text
from librarian.domain.memory import GLOBAL, Memory, Skipped
from librarian.formats.charset import decode
from librarian.formats.folders import why_unreadable
from librarian.formats.read import read_records
from librarian.text.strings import one_line
from replay.evaluate.score import LABELS, GoldPair

_GOLD = ".gold.jsonl"


@dataclass(frozen=True)
class LabelledStore:
    """The memories of `NAME.jsonl`, under their own ids, and the pairs of `NAME.gold.jsonl`."""

    name: str
    memories: tuple[Memory, ...]
    gold: tuple[GoldPair, ...]

    def undated(self) -> "LabelledStore":
        return replace(self, memories=tuple(replace(memory, created_at=None) for memory in self.memories))


class TextPair(NamedTuple):
    """`b` is the later. `store` names the labelled store that the texts come from, if one does."""

    a: str
    b: str
    label: str = ""
    store: str = ""


def read_stores(folders: Iterable[Path]) -> list[LabelledStore]:
    stores: list[LabelledStore] = []
    for folder in folders:
        if not (found := sorted(folder.glob(f"*{_GOLD}"))):
            why = "holds no labelled store" if folder.is_dir() else "is not a folder"
            raise BadInput(f"{folder} {why}", hint=f"a labelled store is NAME.jsonl beside NAME{_GOLD}")
        stores += map(_read_store, found)
    return stores


def read_pairs(path: Path, *, labelled: bool) -> list[TextPair]:
    pairs = []
    for where, fields in objects_in(path):
        a, b = (text_field(fields, name, where) for name in "ab")
        store = str(fields.get("store") or fields.get("repo") or "").replace("/", "__")
        pairs.append(TextPair(a, b, _label(fields, where) if labelled else "", store))
    return pairs


def _read_store(gold_path: Path) -> LabelledStore:
    name = gold_path.name.removesuffix(_GOLD)
    path = gold_path.with_name(f"{name}.jsonl")
    memories: dict[str, Memory] = {}
    for record in read_records(path):
        if isinstance(record, Skipped):
            raise BadInput(f"{record.where}: {record.why}")
        if record.external_id is None or record.external_id in memories:
            raise BadInput(f"{path}:{record.line}: each memory of a labelled store needs an id of its own")
        memories[record.external_id] = Memory(
            id=record.external_id,
            text=record.text,
            scope=record.scope or GLOBAL,
            type=record.type,
            created_at=record.created_at,
            heading=record.heading,
        )
    gold = []
    for where, fields in objects_in(gold_path):
        old, new = (str(fields.get(side)) for side in ("old", "new"))
        for side, id in (("old", old), ("new", new)):
            if id not in memories:
                raise BadInput(f"{where}: '{side}' must be an id in {path.name}, not '{one_line(id, 40)}'")
        gold.append(GoldPair(old, new, _label(fields, where), str(fields.get("kind") or "") or None))
    return LabelledStore(name, tuple(memories.values()), tuple(gold))


def objects_in(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        text = "".join(decode(iter([path.read_bytes()])))
    except OSError as error:
        raise BadInput(f"{path}: {why_unreadable(error)}") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error.message}") from None
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise BadInput(f"{path}:{number}: each line must be one JSON object")
        yield f"{path}:{number}", {name.strip().lower(): field for name, field in value.items()}


def text_field(fields: dict[str, Any], name: str, where: str) -> str:
    if not isinstance(text := fields.get(name), str):
        raise BadInput(f"{where}: '{name}' must be a text", hint='a line looks like {"a": "…", "b": "…"}')
    try:
        return check_text(text)
    except BadInput as error:
        raise BadInput(f"{where}: '{name}': {error.message}") from None


def _label(fields: dict[str, Any], where: str) -> str:
    if (label := str(fields.get("label")).strip().lower()) not in LABELS:
        raise BadInput(f"{where}: 'label' must be one of {', '.join(LABELS)}")
    return label
