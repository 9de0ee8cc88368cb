"""Real projects' histories, through a night and a morning and back."""

import json
import random

import pytest

from librarian.library import Library, MemoryFilter

pytestmark = pytest.mark.slow


def states(library):
    everything = library.memories.find(MemoryFilter(state=None))
    return [
        (m.id, m.text, m.state, m.pinned, m.created_at, m.valid_from, m.deprecated_at) for m in everything
    ]


def queue(library):
    def name(proposal, id):
        return next((m.external_id for m in proposal.memories if m.id == id), None)

    return [
        (p.action, p.score, [m.external_id for m in p.memories], name(p, p.keep), p.evidence)
        for p in library.queue.pending()
    ]


def test_a_real_history_keeps_every_promise(shared_data, tmp_path, clock):
    stores = sorted(path for path in (shared_data / "history").glob("*.jsonl") if ".gold" not in path.name)
    assert stores
    for store in stores:
        library = Library(tmp_path / store.stem, clock=clock)
        assert not library.import_files([store]).skipped
        imported = states(library)
        night = library.dream()
        assert {change.reason for change in night.applied} <= {"exact_duplicate"}
        again = library.dream()
        assert (again.applied, again.proposed, again.doubtful, again.embedded) == ((), (), (), 0)

        lines = [json.loads(line) for line in store.read_text().splitlines()]
        random.Random(1).shuffle(lines)
        (tmp_path / "shuffled.json").write_text(json.dumps(lines))
        other = Library(tmp_path / f"{store.stem}-shuffled", clock=clock)
        other.import_files([tmp_path / "shuffled.json"])
        other.dream()
        assert queue(other) == queue(library)

        waiting = library.queue.ids()
        morning = library.queue.accept_each(library.queue.needing_no_pick(waiting))
        assert len(states(library)) == len(imported)
        undone = library.history.rollback_each([change.id for change in reversed(morning.changes)])
        assert not undone.refused
        assert library.queue.ids() == waiting
        library.history.rollback(night.id)
        assert states(library) == imported
        assert library.dream().applied == ()
        assert library.upkeep.verify() == []
