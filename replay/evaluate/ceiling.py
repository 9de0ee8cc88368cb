"""Measures the most that a reasoner could add: one dream, with a stand-in that answers from the labels.

python -m replay.evaluate.ceiling LABELS CHECKOUT... [--budget 200] [--listed-only]

This scores the choice of questions, and what code makes of the answers. It says nothing about any model.
"""

import argparse
import json
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations, product
from pathlib import Path
from typing import Any

from librarian.domain.memory import Memory
from librarian.domain.proposal import OPINION, Action, Proposal
from librarian.dream.second_reader.adviser import question_on
from librarian.settings import ReasonerSettings
from reasoner.prompt import MAX_HEADING_CHARS
from replay.regression.projects import run_git
from replay.scratch import defaults_with, scratch_library, whole_dream

Note = tuple[str, int]  # a file, and the first line of a note in it


class Labels:
    """One repository's. Pairs join notes into groups, transitively."""

    def __init__(self, labels: Sequence[Mapping[str, Any]], root: Path) -> None:
        self._root = root
        self._ends = {
            _note(label[side]): label.get(f"{side}_end", label[side][1])
            for label in labels
            for side in ("old", "new")
            if side in label
        }
        pairs = [(_note(k["old"]), _note(k["new"]), k["label"]) for k in labels if "new" in k]
        self.listed: dict[frozenset[Note], str] = {
            frozenset((old, new)): label for old, new, label in pairs if label != "unsure"
        }
        self.kinds = {_note(k["old"]): k["label"] for k in labels if k["label"] != "unsure"}
        self.doubted = {_note(label["old"]) for label in labels}
        self.repeats = _groups(pairs, {"duplicate"})
        self.related = _groups(pairs, {"duplicate", "update"})
        self.perhaps = _groups(pairs, {"duplicate", "update", "unsure"})

    def note_of(self, memory: Memory) -> Note:
        path, line = (self._root / str(memory.source)).relative_to(self._root).as_posix(), memory.line or 0
        spanning = (note for note, end in self._ends.items() if note[0] == path and note[1] <= line <= end)
        return next(spanning, (path, line))

    def of_pair(self, a: Note, b: Note, *, listed_only: bool) -> str:
        if listed_only or a == b or frozenset((a, b)) in self.listed:
            return self.listed.get(frozenset((a, b)), "unrelated")
        if b in self.repeats.get(a, ()):
            return "duplicate"
        return "update" if b in self.related.get(a, ()) else "unrelated"


def _note(place: Sequence[Any]) -> Note:
    return place[0], place[1]


def _groups(pairs: Iterable[tuple[Note, Note, str]], joining: Collection[str]) -> dict[Note, set[Note]]:
    groups: dict[Note, set[Note]] = {}
    for old, new, label in pairs:
        if label in joining:
            joined = groups.get(old, {old}) | groups.get(new, {new})
            groups.update(dict.fromkeys(joined, joined))
    return groups


class StandIn(HTTPServer):
    """Speaks Ollama's chat route on loopback. It knows a note by its text and headings, as a model would."""

    def __init__(self, *, listed_only: bool) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._listed_only = listed_only

    def learn(self, labels: Labels, memories: Iterable[Memory]) -> None:
        self._labels, self._notes = labels, defaultdict(list)
        for memory in memories:
            text, _, under, _ = question_on(memory, memory)
            self._notes[text, under[-MAX_HEADING_CHARS:]].append(labels.note_of(memory))

    def label(self, question: Mapping[str, str]) -> str:
        sides = (self._notes[question[side], question.get(f"{side}_under", "")] for side in "ab")
        found = {self._labels.of_pair(a, b, listed_only=self._listed_only) for a, b in product(*sides)}
        return next((label for label in ("duplicate", "update") if label in found), "unrelated")


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = json.dumps({"label": self.server.label(json.loads(request["messages"][-1]["content"]))})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"message": {"role": "assistant", "content": answer}}).encode())

    def log_message(self, *_: object) -> None:
        """Keeps the figures readable."""


@contextmanager
def serving(*, listed_only: bool = False) -> Iterator[StandIn]:
    with StandIn(listed_only=listed_only) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def measure(gold: Mapping[str, Any], root: Path, stand_in: StandIn, budget: int) -> Counter[str]:
    """Track the files on the day of the checkout's commit, dream once, and score the morning's queue."""
    host = f"127.0.0.1:{stand_in.server_port}"
    reasoner = ReasonerSettings(enabled=True, host=host, model="stand-in", budget=budget)
    settings = defaults_with(nli="off").model_copy(update={"reasoner": reasoner})
    now = datetime.fromisoformat(run_git(root, "log", "-1", "--format=%cI").strip()).astimezone(UTC)
    labels = Labels(gold["labels"], root)
    with chdir(root), scratch_library(settings, lambda: now) as library:
        library.sources.track(gold["files"])
        stand_in.learn(labels, library.memories.find())
        calls = whole_dream(library).llm_calls
        return score(library.queue.pending(), labels) + Counter(calls=calls)


def score(queue: Iterable[Proposal], labels: Labels) -> Counter[str]:
    counts = Counter[str]()
    found: set[Note] = set()
    actionable: set[Note] = set()
    for proposal in queue:
        notes = {memory.id: labels.note_of(memory) for memory in proposal.memories}
        held, right, wrong = set(notes.values()), False, False
        if proposal.label:
            pairs = list(combinations(notes.values(), 2))
            right = all(b in labels.related.get(a, ()) for a, b in pairs)
            wrong = not all(b in labels.perhaps.get(a, ()) for a, b in pairs)
            kept = notes.get(proposal.keep or "")
            joined = (note for note in held if labels.related.get(note, set()) & (held - {note}))
            held = {note for note in joined if note != kept or labels.kinds.get(note) == "duplicate"}
        elif proposal.action is Action.ARCHIVE:
            right, wrong = held <= labels.kinds.keys(), not held <= labels.doubted
        found |= held
        actionable |= set() if proposal.action is Action.NOTICE else held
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
    with serving(listed_only=options.listed_only) as stand_in:
        for path in sorted(options.labels.glob("*.json")):
            gold = json.loads(path.read_text(encoding="utf-8"))
            if root := roots.get(gold["repository"].partition("/")[2]):
                total += (counts := measure(gold, root, stand_in, options.budget))
                print(_line(gold["repository"], counts), flush=True)
    print(_line("all", total))
    duplicates, updates = (total[f"{kind} found"] / max(total[kind], 1) for kind in ("duplicate", "update"))
    print(f"A ceiling, not a model's score: {duplicates:.2f} of duplicates, {updates:.2f} of updates.")


if __name__ == "__main__":
    main()
