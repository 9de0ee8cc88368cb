"""Measures the most that a reasoner could add: one dream, with a stand-in that answers from the labels.

python -m replay.evaluate.ceiling LABELS CHECKOUT... [--budget 200] [--listed-only]

This scores the choice of questions, and what code makes of the answers. It says nothing about any model.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from datetime import UTC, datetime
from itertools import combinations, product
from pathlib import Path
from typing import Any
from unittest.mock import patch

from librarian.domain.memory import Memory
from librarian.domain.proposal import OPINION, Action, Proposal
from librarian.dream.second_reader.adviser import question_on
from librarian.settings import ReasonerSettings
from reasoner import Reasoner
from reasoner.prompt import MAX_HEADING_CHARS
from replay.evaluate.score import Gold, GoldPair
from replay.regression.projects import run_git
from replay.scratch import defaults_with, scratch_library, whole_dream


class Labels:
    """One repository's labels. A note is named by its file and its first line, as `path:line`."""

    def __init__(self, labels: Sequence[Mapping[str, Any]], root: Path) -> None:
        self._root = root
        self._ends = {
            tuple(label[side]): label.get(f"{side}_end", label[side][1])
            for label in labels
            for side in ("old", "new")
            if side in label
        }
        pairs = [GoldPair(_note(*k["old"]), _note(*k["new"]), k["label"]) for k in labels if "new" in k]
        self.listed = {frozenset(pair[:2]): pair.label for pair in pairs if pair.label != "unsure"}
        self.kinds = {_note(*k["old"]): k["label"] for k in labels if k["label"] != "unsure"}
        self.doubted = {_note(*label["old"]) for label in labels}
        self.groups = Gold(pairs)

    def note_of(self, memory: Memory) -> str:
        path, line = (self._root / str(memory.source)).relative_to(self._root).as_posix(), memory.line or 0
        starts = (start for (file, start), end in self._ends.items() if file == path and start <= line <= end)
        return _note(path, next(starts, line))

    def of_pair(self, a: str, b: str, *, listed_only: bool) -> str:
        if listed_only or a == b or frozenset((a, b)) in self.listed:
            return self.listed.get(frozenset((a, b)), "unrelated")
        if self.groups.same.join(a, b):
            return "duplicate"
        return "update" if self.groups.related.join(a, b) else "unrelated"


def _note(path: str, line: int) -> str:
    return f"{path}:{line}"


class StandIn:
    """Answers in the reasoner's place. It knows a note by its text and headings, as a model would."""

    def __init__(self, labels: Labels, memories: Iterable[Memory], *, listed_only: bool) -> None:
        self._labels, self._listed_only = labels, listed_only
        self._notes = defaultdict(list)
        for memory in memories:
            text, _, under, _ = question_on(memory, memory)
            self._notes[text, under[-MAX_HEADING_CHARS:]].append(labels.note_of(memory))

    def label(self, a: str, b: str, a_under: str, b_under: str) -> str:
        sides = self._notes[a, a_under[-MAX_HEADING_CHARS:]], self._notes[b, b_under[-MAX_HEADING_CHARS:]]
        found = {self._labels.of_pair(*pair, listed_only=self._listed_only) for pair in product(*sides)}
        return next((label for label in ("duplicate", "update") if label in found), "unrelated")


def measure(gold: Mapping[str, Any], root: Path, budget: int, *, listed_only: bool) -> Counter[str]:
    """Track the files on the day of the checkout's commit, dream once, and score the morning's queue."""
    reasoner = ReasonerSettings(enabled=True, model="stand-in", budget=budget)
    settings = defaults_with(nli="off").model_copy(update={"reasoner": reasoner})
    now = datetime.fromisoformat(run_git(root, "log", "-1", "--format=%cI").strip()).astimezone(UTC)
    labels = Labels(gold["labels"], root)
    with chdir(root), scratch_library(settings, lambda: now) as library:
        library.sources.track(gold["files"])
        stand_in = StandIn(labels, library.memories.find(), listed_only=listed_only)
        with patch.object(Reasoner, "label", stand_in.label):  # so no server is ever asked
            calls = whole_dream(library).llm_calls
        return score(library.queue.pending(), labels) + Counter(calls=calls)


def score(queue: Iterable[Proposal], labels: Labels) -> Counter[str]:
    counts = Counter[str]()
    found: set[str] = set()
    actionable: set[str] = set()
    for proposal in queue:
        notes = {memory.id: labels.note_of(memory) for memory in proposal.memories}
        held, right, wrong = set(notes.values()), False, False
        if proposal.label:
            pairs = list(combinations(notes.values(), 2))
            right = all(b in labels.groups.related.of(a) for a, b in pairs)
            wrong = not all(b in labels.groups.perhaps.of(a) for a, b in pairs)
            kept = notes.get(proposal.keep or "")
            joined = (note for note in held if labels.groups.related.of(note) & (held - {note}))
            held = {note for note in joined if note != kept or labels.kinds.get(note) == "duplicate"}
        elif proposal.action is Action.ARCHIVE:
            right, wrong = held <= labels.kinds.keys(), not held <= labels.doubted
        found |= held
        if proposal.action is not Action.NOTICE:
            actionable |= held
        counts.update(right=right, wrong=wrong, opinions=proposal.kind == OPINION)
    for note, kind in labels.kinds.items():
        counts.update({kind: 1, f"{kind} found": note in found, f"{kind} actionable": note in actionable})
    return counts


def _line(name: str, counts: Mapping[str, int]) -> str:
    shares = (
        f"{kind}s {counts[f'{kind} found']}/{counts[kind]} ({counts[f'{kind} actionable']} without notices)"
        for kind in ("duplicate", "update")
    )
    totals = (f"{counts[what]} {what}" for what in ("calls", "opinions", "right", "wrong"))
    return f"{name}: {', '.join((*shares, *totals))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a folder with a JSON file for each repository")
    parser.add_argument("checkouts", type=Path, nargs="+", help="each named as its repository, at its commit")
    parser.add_argument("--budget", type=int, default=200, help="calls a repository")
    parser.add_argument("--listed-only", action="store_true", help="two notes of one group are not enough")
    options = parser.parse_args()
    roots, total = {path.name: path.resolve() for path in options.checkouts}, Counter[str]()
    for path in sorted(options.labels.glob("*.json")):
        gold = json.loads(path.read_text(encoding="utf-8"))
        if root := roots.get(gold["repository"].partition("/")[2]):
            counts = measure(gold, root, options.budget, listed_only=options.listed_only)
            total += counts
            print(_line(gold["repository"], counts), flush=True)
    print(_line("all", total))
    duplicates, updates = (total[f"{kind} found"] / max(total[kind], 1) for kind in ("duplicate", "update"))
    print(f"A ceiling, not a model's score: {duplicates:.2f} of duplicates, {updates:.2f} of updates.")


if __name__ == "__main__":
    main()
