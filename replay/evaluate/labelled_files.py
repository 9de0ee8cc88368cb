"""Reads repositories whose agents' files have labels. The labels name lines; the text is in a checkout."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from librarian.domain.errors import BadInput
from librarian.domain.memory import Memory
from librarian.services.check.files import read_files
from librarian.services.check.proposals import lines_of
from replay.evaluate.score import RELATED, GoldPair, Groups


@dataclass(frozen=True)
class LabelledFiles:
    """`gold` is in the ids of `lines`. Unless it `is_complete`, a pair that it lacks was not read."""

    name: str
    lines: tuple[Memory, ...]
    gold: tuple[GoldPair, ...]
    is_complete: bool

    def labels(self, pairs: Iterable[tuple[str, str]]) -> Iterator[str | None]:
        """For each pair: duplicate, update, unsure or unrelated, or None if it was not read."""
        names = {"duplicate": {"duplicate"}, "update": RELATED, "unsure": RELATED | {"unsure"}}
        groups = {label: Groups(self.gold, joining) for label, joining in names.items()}
        listed = {frozenset(pair[:2]): pair.label for pair in self.gold}
        for pair in pairs:
            if self.is_complete:
                yield next((label for label, joined in groups.items() if joined.join(*pair)), "unrelated")
            else:
                yield listed.get(frozenset(pair))


def read_labelled_files(folders: Iterable[Path], checkouts: Sequence[Path]) -> list[LabelledFiles]:
    """A checkout is a folder with its repository's name, at the labelled commit."""
    by_name = {checkout.name: checkout for checkout in checkouts}
    found = []
    for path in (path for folder in folders for path in sorted(folder.glob("*.json"))):
        labels = json.loads(path.read_text(encoding="utf-8"))
        if (name := labels["repository"].partition("/")[2]) not in by_name:
            raise BadInput(f"{path} needs a checkout of {labels['repository']} at {labels['commit']}")
        with chdir(by_name[name]):
            files, _ = read_files([Path(file) for file in labels["files"]])
            lines = lines_of(files, datetime.now(UTC))
        gold = tuple(pair for label in labels["labels"] for pair in _gold(label, lines))
        found.append(LabelledFiles(name, tuple(lines), gold, labels.get("complete", True)))
    return found


def _gold(label: dict[str, Any], lines: Sequence[Memory]) -> Iterator[GoldPair]:
    """A label may span the lines of an entry. One with no `new` is about a single note."""

    def ids(side: str) -> list[str]:
        path, start = label[side]
        end = label.get(f"{side}_end", start)
        return [line.id for line in lines if line.source == path and start <= (line.line or 0) <= end]

    if "new" in label:
        yield from (GoldPair(old, new, label["label"]) for old in ids("old") for new in ids("new"))
