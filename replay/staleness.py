"""`python -m replay.staleness DIR`: asked with an outdated statement, how often is it served first?"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from librarian.domain.times import system_clock
from librarian.library import LibrarianError, Library, Record, Settings
from replay.evaluate.labelled import LabelledStore, read_stores
from replay.evaluate.score import Gold
from replay.scratch import scratch_library, whole_dream

STAGES = ("with no librarian", "after a dream", "after review")


def measure(store: LabelledStore, library: Library) -> Counter[str]:
    """Review is an operator who accepts the proposals that the gold calls right, and rejects the others."""
    records = [
        Record(text=m.text, scope=m.scope, created_at=m.created_at, external_id=m.id) for m in store.memories
    ]
    library.import_records(records, source=store.name)
    gold = Gold(store.gold)
    stale = {pair.old for pair in store.gold if pair.label == "update"}
    outdated = stale | {copy for id in stale for copy in gold.same.of(id)}
    counts = Counter({"stale": len(stale)})

    def served(text: str, scope: str) -> list[str]:
        return [str(hit.memory.external_id) for hit in library.recall(text, scope=scope, use=False).hits]

    def count(stage: str) -> None:
        for memory in store.memories:
            found = served(memory.text, memory.scope)
            if memory.id in stale:
                counts[stage] += bool(found) and gold.same.join(found[0], memory.id)
            elif memory.id not in outdated:
                counts["true"] += stage == STAGES[0]
                counts[f"unreachable {stage}"] += not any(gold.same.join(id, memory.id) for id in found)

    count(STAGES[0])
    whole_dream(library)
    count(STAGES[1])
    for proposal in library.queue.pending():
        if gold.related.join(*(str(memory.external_id) for memory in proposal.memories)):
            current = [m.id for m in proposal.memories if m.external_id not in outdated]
            keep = proposal.keep if proposal.keep in current else (current or [proposal.keep or "both"])[-1]
            library.queue.accept_each([str(proposal.id)], keep=keep)
        else:
            library.queue.reject_each([str(proposal.id)])
    count(STAGES[2])
    return counts


def main(folders: Sequence[str]) -> None:
    total: Counter[str] = Counter()
    for store in read_stores(map(Path, folders)):
        with scratch_library(Settings(), system_clock) as library:
            total.update(measure(store, library))
    print(f"{total['stale']:,} outdated statements, and {total['true']:,} that are still true")
    for stage in STAGES:
        first, lost = total[stage] / max(1, total["stale"]), total[f"unreachable {stage}"]
        print(f"{stage:18}  stale served first: {first:.3f}   true, but not in its own top ten: {lost}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    try:
        main(parser.parse_args().folders)
    except LibrarianError as error:
        sys.exit(f"error: {error.message}")
