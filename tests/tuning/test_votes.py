"""What counts as a decision."""

import pytest

from librarian.dream.tuning.votes import dealt, shares
from librarian.library import Library, Settings
from librarian.services.tuning.decisions import gather_votes
from librarian.text.strings import exact_form

PORTS = [f"The API listens on port {port}." for port in (8080, 9090, 7070)]


def votes(library):
    return {(vote.scene.texts(*vote.pair), vote.yes) for vote in gather_votes(library._context)}


def pair(a, b, yes):
    return frozenset(map(exact_form, (a, b))), yes


@pytest.fixture
def proposal(library, say):
    say(*PORTS[:2])
    return library.dream().proposed[0]


def test_only_the_decision_that_stands_counts(library, proposal):
    undone = library.history.rollback(library.queue.accept(proposal.id).id)
    assert votes(library) == set()
    library.history.rollback(library.queue.reject(proposal.id).id)
    library.history.rollback(undone.id)
    assert votes(library) == {pair(*PORTS[:2], True)}


def test_keeping_both_is_a_no_to_the_texts_as_they_were(library, proposal):
    library.queue.accept(proposal.id, keep="both")
    library.memories.edit("m1", text="Lunch is at noon.")
    assert votes(library) == {pair(*PORTS[:2], False)}


def test_a_dropped_member_is_a_no(library, say):
    ids = say(*PORTS)
    library.queue.accept(library.dream().proposed[0].id, drop=[ids[1]])
    assert votes(library) == {pair(*PORTS[:2], False), pair(*PORTS[1:], False), pair(*PORTS[::2], True)}


def test_an_agent_has_no_vote(library, proposal, home, clock):
    Library(home, clock=clock, actor="agent").queue.reject(proposal.id)
    assert votes(library) == set()


def test_a_purged_memory_has_no_part(library, proposal, cli):
    library.queue.reject(proposal.id)
    assert votes(library) == {pair(*PORTS[:2], False)}
    assert cli("purge", "m1", "--yes").code == 0
    assert votes(library) == set()


def test_exact_copies_have_no_part(home, clock, say):
    say(PORTS[0], PORTS[0])
    library = Library(home, clock=clock, settings=Settings(dream={"duplicates": "ask"}))
    library.queue.reject(library.dream().proposed[0].id)
    assert votes(library) == set()


def test_a_group_is_one_decision_and_is_never_split(library, say):
    lines = ("Run the tests with {} test.", "Install packages with {} install.", "Start it with {} dev.")
    say(*(line.format(tool) for tool in ("bun", "pnpm") for line in lines))
    group = library.queue.group_of(library.dream().proposed[0].id)
    library.queue.accept_each(group)
    found = gather_votes(library._context)
    assert len(found) == len(group) > 1
    assert shares(found).sum() == pytest.approx(1)
    assert sorted(map(len, dealt(found, 3))) == [0, 0, len(group)]
