"""Fits the judge of files' lines, and beside it one for each repository that has never seen that one.

Run `python -m replay.fit.lines --help`. The judge of notes in the file that it writes is the shipped one.
"""

import argparse
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import gold_corpus
from librarian.agent_files.parse.document import Document
from librarian.domain.files import Tracking
from librarian.domain.memory import Memory
from librarian.dream.pairs.lines import Lines
from librarian.judge.forest import Forest, probability
from librarian.judge.lines import line_odds
from librarian.judge.model import LineForests, load_judge
from librarian.judge.pairs import Pairs
from librarian.text.strings import digest, exact_form
from replay.evaluate.labelled import LabelledStore, read_stores
from replay.evaluate.labelled_files import LabelledFiles, read_labelled_files
from replay.fit.forest import fit_forest

_UNFITTED = ("plain_clash", "dated")  # the first picks the forest, and the second the direction
_MOST_DUPLICATES = 30  # a repository with more weighs as if it had these, or one would teach everything
_INVENTED = 0.25  # the weight of a pair from `gold_corpus/stores`
_PUT_BACK = 0.5  # the weight of a stale line, in each of the two places where it is put back
_AT_ONCE = 8  # stale lines in one copy of a file
_BINS = (0.25, 0.5, 0.65, 0.8, 0.9, 1.0)


class Source(NamedTuple):
    files: LabelledFiles
    weight: float = 1.0
    is_real: bool = True


class Examples(NamedTuple):
    pairs: Pairs
    truth: NDArray[np.bool_]
    weight: NDArray[np.float64]
    name: NDArray[np.str_]
    is_real: NDArray[np.bool_]


def gather(sources: Sequence[Source]) -> Examples:
    batches, rows = [], []
    for files, weight, is_real in sources:
        labelled = {id for pair in files.gold for id in pair[:2]}
        fresh = {line.id for line in files.lines} if is_real or files.is_complete else labelled
        for scope in sorted({line.scope for line in files.lines}):
            for pairs in Lines(line for line in files.lines if line.scope == scope).measured(fresh):
                batches.append(pairs)
                labels = files.labels((a.id, b.id) for a, b in zip(pairs.old, pairs.new, strict=True))
                for label, clash in zip(labels, pairs.signals["plain_clash"] > 0, strict=True):
                    truth = _truth(label, is_clash=bool(clash), is_real=is_real)
                    rows.append((bool(truth), weight * (truth is not None), files.name, is_real))
    return Examples(Pairs.joined(batches), *(np.array(column) for column in zip(*rows, strict=True)))


def _truth(label: str | None, *, is_clash: bool, is_real: bool) -> bool | None:
    """Of real clashes the likeliest were read, and next to none was a conflict, so the rest count as none."""
    if is_clash:
        return None if label == "unsure" or not (label or is_real) else label == "update"
    # An update with no plain clash is neither: merging would retire the right line under the wrong name.
    return {"duplicate": True, "unrelated": False}.get(label or "")


def fit_lines(examples: Examples, rows: NDArray[np.bool_]) -> LineForests:
    signals, clashes = examples.pairs.signals, examples.pairs.signals["plain_clash"] > 0
    names = [name for name in signals if name not in _UNFITTED]
    counts = Counter(examples.name[examples.truth & ~clashes].tolist())
    balance = np.array([min(1, _MOST_DUPLICATES / max(counts[name], 1)) for name in examples.name.tolist()])

    def forest(weights: NDArray[np.float64]) -> Forest:
        return fit_forest(signals, names, examples.truth, weights * rows, trees=120, depth=3)

    return LineForests(forest(examples.weight * clashes), forest(examples.weight * balance * ~clashes))


def as_files(store: LabelledStore) -> Source:
    """An invented store's notes, dealt out under a few headings of two files."""

    def placed(memory: Memory) -> Memory:
        lot = int(digest(memory.text), 16)
        return replace(memory, source="ab"[lot % 2], heading=f"Notes {'xyz'[lot % 3]}", tracking=Tracking())

    files = LabelledFiles(store.name, tuple(map(placed, store.memories)), store.gold, is_complete=True)
    return Source(files, _INVENTED, is_real=False)


def put_back(path: Path, history: LabelledStore) -> Iterator[Source]:
    """Copies of a project's file, each with a few lines that its history replaced, and their successors.

    Real files hold too few conflicts to learn from.
    """
    document = Document(Path(path.name.rpartition("__")[2]), path.read_bytes())
    own = [
        Memory(
            id=f"line {line.line}",
            text=line.text,
            heading=line.heading or "Notes",
            source=path.name,
            line=line.line,
            tracking=Tracking(role=line.role, entry=line.entry, stands_alone=document.stands_alone(line)),
        )
        for line in document.lines
    ]
    present, texts = {exact_form(m.text): m for m in own}, {m.id: m.text for m in history.memories}
    updates = list({pair.old: pair for pair in history.gold if pair.label == "update"}.values())
    rounds = math.ceil(len(updates) / _AT_ONCE)

    def placed(id: str, like: Memory | None) -> Memory:
        anywhere = own[int(digest(texts[id]), 16) % len(own)]
        return replace(like or replace(anywhere, tracking=Tracking()), id=id, text=texts[id])

    for gold in (tuple(updates[start::rounds]) for start in range(rounds)):
        for is_beside in (True, False):  # the stale line beside its successor, and then anywhere
            added = {}
            for old, new, *_ in gold:
                added[new] = placed(new, present.get(exact_form(texts[new])))
                added[old] = placed(old, added[new] if is_beside else None)
            forms = {exact_form(memory.text) for memory in added.values()}
            lines = (*(line for line in own if exact_form(line.text) not in forms), *added.values())
            files = LabelledFiles(history.name.partition("__")[2], lines, gold, is_complete=False)
            yield Source(files, _PUT_BACK, is_real=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="+", help="folders of labels")
    parser.add_argument("--checkouts", type=Path, nargs="+", required=True, help="of their repositories")
    parser.add_argument("--files", type=Path, required=True, help="a folder of OWNER__NAME__FILE.md")
    parser.add_argument("--history", type=Path, required=True, help="a folder of those files' histories")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--left-out", type=Path, help="write NAME.json here, fitted without that repository")
    given = parser.parse_args()
    sources = list(map(Source, read_labelled_files(given.labels, given.checkouts)))
    sources += map(as_files, read_stores([Path(gold_corpus.__file__).parent / "stores"]))
    for history in read_stores([given.history]):
        for path in given.files.glob(f"{history.name}__*.md"):
            sources += put_back(path, history)
    examples, shipped = gather(sources), load_judge()[0]
    everything = fit_lines(examples, np.ones(len(examples.truth), dtype=bool))
    given.out.write_text(replace(shipped, lines=everything).dumps(), encoding="utf-8")
    if not given.left_out:
        return
    given.left_out.mkdir(parents=True, exist_ok=True)
    scores = np.zeros(len(examples.truth))
    for name in sorted({source.files.name for source in sources if source.weight != _INVENTED}):
        rows = examples.name == name
        judge = replace(shipped, lines=fit_lines(examples, ~rows))
        (given.left_out / f"{name}.json").write_text(judge.dumps(), encoding="utf-8")
        scores[rows] = probability(line_odds(judge, examples.pairs.take(np.flatnonzero(rows)).signals))
    _print_reliability(examples, scores)


def _print_reliability(examples: Examples, scores: NDArray[np.float64]) -> None:
    clashes = examples.pairs.signals["plain_clash"] > 0
    for kind, rows in (("Duplicates", ~clashes), ("Conflicts", clashes)):
        print(f"{kind} among real lines, each repository left out")
        for low, high in pairwise(_BINS):
            among = rows & examples.is_real & (examples.weight > 0) & (scores >= low) & (scores < high)
            print(f"  scored {low:.2f} to {high:.2f}: {examples.truth[among].sum()} right of {among.sum()}")


if __name__ == "__main__":
    main()
