"""A database as the first release wrote it. Never regenerate it: every later release has to open it whole."""

import json
import shutil
from pathlib import Path

import pytest

from librarian.library import MemoryFilter, QueueFilter, to_json

pytestmark = pytest.mark.sqlite_only("it works on the file; tests/postgres has the server's like")

FIXTURE = Path(__file__).with_name("first_format.db")


@pytest.fixture
def opened(library, home):
    home.mkdir()
    shutil.copyfile(FIXTURE, home / "librarian.db")
    return library


def holds(found, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(holds(found[name], value) for name, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


def test_it_opens_whole(opened):
    found = {
        "memories": opened.memories.find(MemoryFilter(state=None)),
        "pending": opened.queue.get_many(opened.queue.ids(QueueFilter(tier=None, snoozed=None))),
        "log": opened.history.log(),
        "dreams": opened.history.dreams(),
        "probes": opened.probes.list(),
    }
    for name, stored in json.loads(FIXTURE.with_suffix(".json").read_text()).items():
        assert stored and holds(to_json(found.pop(name)), stored), name
    assert (found, opened.upkeep.verify()) == ({}, [])


def test_its_history_and_its_refusals_still_work(opened):
    opened.sources.untrack(source.path for source in opened.sources.list())
    assert "9090" in opened.recall("API port", scope="project:shop").hits[0].memory.text
    assert not any("snapshots" in memory.text for p in opened.dream().proposed for memory in p.memories)
    opened.history.rollback("d1")
    opened.history.rollback("p1")
    assert opened.memories.count(MemoryFilter(text="8080")) == 1
    assert opened.upkeep.verify() == []


def test_it_takes_edits_and_names_like_any_other(opened, drifted):
    opened.sources.untrack(source.path for source in opened.sources.list())
    (proposal,) = drifted.dream("```sh\n./scripts/seed.sh\n```\n\nBuild with `scripts/build.sh`.\n")
    opened.history.rollback(opened.queue.accept(proposal.id).id)
    assert opened.memories.count(MemoryFilter(about="build.sh")) == 1
    assert opened.upkeep.verify() == []


def test_its_digests_hold_through_an_expiry_and_back(opened):
    opened.sources.untrack(source.path for source in opened.sources.list())
    (survivor,) = opened.memories.find(MemoryFilter(text="9090"))
    change = opened.memories.edit(survivor.id, expires_at="30d")
    assert opened.upkeep.verify() == []
    opened.history.rollback(change.id)
    opened.history.rollback("p1")
    assert opened.upkeep.verify() == []
