import random
from contextlib import suppress
from itertools import islice

import pytest

from librarian.library import Library, QueueFilter, Refused
from replay.bench.synthetic import synthetic_records
from replay.scratch import defaults_with

EVERY_PROPOSAL = QueueFilter(tier=None)


@pytest.fixture
def dreamer(tmp_path, clock):
    return Library(tmp_path / "dreamer", settings=defaults_with(nli="off"), clock=clock)


def test_links_that_a_reindex_found_and_did_not_file_are_filed_by_the_next_dream(library, say):
    say("The API listens on port 80.", "The API listens on port 90.")
    library.upkeep.reindex()
    assert len(library.dream().proposed) == 1


@pytest.mark.slow
def test_whatever_the_operator_does_a_second_pass_changes_nothing(dreamer):
    rng, records = random.Random(0), synthetic_records()

    def dream_twice():
        dreamer.dream()
        queue = dreamer.queue.pending(EVERY_PROPOSAL)
        assert queue and not dreamer.dream().applied
        assert dreamer.queue.pending(EVERY_PROPOSAL) == queue

    def member(proposal):
        return rng.choice(proposal.memories)

    dreamer.import_records(islice(records, 250), source="first")
    memories, queue, history = dreamer.memories, dreamer.queue, dreamer.history
    deeds = [
        lambda p: queue.reject(p.id),
        lambda p: queue.accept(p.id, keep=member(p).id),
        lambda p: memories.pin(member(p).id),
        lambda p: memories.archive(member(p).id),
        lambda p: memories.edit(member(p).id, member(p).text + " Ask first."),
        lambda p: memories.add(member(p).text, scope=p.scope),
        lambda p: dreamer.recall(member(p).text, scope=p.scope),
        lambda p: history.rollback(rng.choice(history.log()[:4]).id),
        lambda p: dreamer.import_records(islice(records, 5), source=p.id),
    ]
    dream_twice()
    for _ in range(8):
        for deed in rng.sample(deeds, 5):
            with suppress(Refused):
                deed(rng.choice(queue.pending(EVERY_PROPOSAL)))
        dream_twice()
