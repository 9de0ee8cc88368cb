"""What `tune` gains, with an operator simulated from gold: `python -m replay.tuning_gain DIR…`.

The operator decides the queue of some stores, tunes, and meets the queue of the others. Only the others are
scored, and then the halves change places. A single store is split by its proposals instead. The models are
those of the environment (`LIBRARIAN_MODELS__NLI`, `LIBRARIAN_MODELS__JUDGE`).
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from shutil import copytree

from librarian.domain.times import system_clock
from librarian.library import Action, Library, Proposal, Record, Settings
from librarian.text.strings import digest
from replay.evaluate.labelled import LabelledStore, read_stores
from replay.evaluate.score import Gold
from replay.scratch import scratch_library, whole_dream
from replay.tuned import replay_tuned

Taste = Callable[[Proposal], bool]
"""Whether the operator wants a proposal that the gold calls right."""

TASTES: dict[str, Taste] = {
    "gold": lambda _: True,
    "no-merges": lambda proposal: proposal.action is not Action.MERGE,
}


class Operator:
    def __init__(self, stores: Sequence[LabelledStore], taste: Taste) -> None:
        self._gold = {_scope(store): Gold(store.gold) for store in stores}
        self._taste = taste

    def wants(self, proposal: Proposal) -> bool | None:
        """None where the gold is unsure."""
        ids = [str(memory.external_id) for memory in proposal.memories]
        if self._gold[proposal.scope].related.join(*ids):
            return self._taste(proposal)
        return None if self._gold[proposal.scope].perhaps.join(*ids) else False

    def decide(self, library: Library, proposals: Iterable[Proposal]) -> None:
        for proposal in proposals:
            id = str(proposal.id)
            if (wanted := self.wants(proposal)) is None or library.queue.get(id).state != "pending":
                continue
            if wanted:
                library.queue.accept(id, keep=proposal.keep or proposal.memories[-1].id)
            else:
                library.queue.reject(id)


def stock(library: Library, stores: Iterable[LabelledStore]) -> None:
    """Each store becomes a scope."""
    for store in stores:
        records = (
            Record(
                text=m.text, scope=_scope(store), created_at=m.created_at, heading=m.heading, external_id=m.id
            )
            for m in store.memories
        )
        library.import_records(records, source=store.name)


def _scope(store: LabelledStore) -> str:
    return f"project:{store.name.lower()}"


def _texts(proposal: Proposal) -> set[str]:
    return {memory.text for memory in proposal.memories}


def _half(proposal: Proposal) -> int:
    return sum(digest(proposal.group or min(_texts(proposal))).encode()) % 2


def trial(settings: Settings, stores: Sequence[LabelledStore], operator: Operator, half: int) -> Counter[str]:
    """Counts the proposals that the operator would and would not want, before tuning and after."""
    split = len(stores) > 1
    seen, unseen = (stores[half::2], stores[1 - half :: 2]) if split else (stores, stores)
    tally: Counter[str] = Counter()
    with scratch_library(settings, system_clock) as library, scratch_library(settings, system_clock) as other:
        stock(library, seen)
        queue = [p for p in whole_dream(library).proposed if split or _half(p) == half]
        operator.decide(library, queue)
        report = library.tuning.tune(lambda path: replay_tuned(settings.models, path))
        print(f"  {report.outcome}: {report.decisions} decisions, {report.rejections} with a no")
        print(f"    {report.against_untuned}", *report.failures, sep="\n    ", flush=True)

        decided = {text for proposal in queue for text in _texts(proposal)}
        stock(other, unseen)
        for when in ("before", "after"):
            if when == "after" and report.id:
                copytree(library.home / "tunings", other.home / "tunings")
            whole_dream(other)
            wants = [operator.wants(p) for p in other.queue.pending() if decided.isdisjoint(_texts(p))]
            tally.update({f"wanted {when}": wants.count(True), f"unwanted {when}": wants.count(False)})
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--taste", choices=TASTES, default="gold")
    arguments = parser.parse_args()
    stores = read_stores(arguments.folders)
    operator, tally = Operator(stores, TASTES[arguments.taste]), Counter[str]()
    for half in (0, 1):
        tally.update(trial(Settings(), stores, operator, half))
    for kind in ("wanted", "unwanted"):
        print(f"{kind} proposals in the queue: {tally[f'{kind} before']} → {tally[f'{kind} after']}")


if __name__ == "__main__":
    main()
