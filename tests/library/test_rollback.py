from dataclasses import replace

import pytest

from librarian.library import NotFound, Refused

COPY = "Invoices are rendered by the pdf-worker service."
PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


def state(library, *ids):
    return [replace(library.memories.get(id), revision=0) for id in ids]


def test_rolling_back_a_dream_restores_every_field_and_it_is_not_redone(library, say):
    ids = say(COPY, use_count=3, type="task") + say(COPY, use_count=4, pinned=True, tags=("pdf",))
    before = state(library, *ids)
    night = library.dream()
    library.history.rollback(night.id)
    assert state(library, *ids) == before
    assert library.dream().applied == ()


def test_a_rollback_can_be_rolled_back(library, say):
    ids = say(*PORTS)
    accepted = library.queue.accept(library.dream().proposed[0].id)
    after = state(library, *ids)
    undo = library.history.rollback(accepted.id)
    assert library.history.get(accepted.id).undone_by == undo.id
    library.history.rollback(undo.id)
    assert (state(library, *ids), library.queue.get("p1").state) == (after, "accepted")
    assert library.history.get(accepted.id).undone_by is None


def test_undoing_an_add_archives_the_memory(library):
    memory = library.memories.add(COPY)
    library.history.rollback(memory.id)
    assert library.memories.get(memory.id).state == "archived"


def test_a_refusal_names_the_command_that_works(library, say):
    old, new = say(*PORTS)
    before = state(library, old, new)
    accepted = library.queue.accept(library.dream().proposed[0].id)
    library.memories.pin(new)
    edit = library.memories.edit(new, "The API listens on port 9091.")
    with pytest.raises(Refused, match=f"{new} was edited afterwards by {edit.id}") as refusal:
        library.history.rollback(accepted.id)
    assert library.history.log()[0] == edit
    assert not library.history.rollback_each(refusal.value.hint.split()[2:]).refused
    assert state(library, old, new) == before


def test_states_are_compared_so_a_change_that_was_undone_is_no_obstacle(library, say):
    old, new = say(*PORTS)
    accepted = library.queue.accept(library.dream().proposed[0].id)
    library.memories.pin(new)
    library.memories.unpin(new)
    library.memories.note_use(new)
    library.history.rollback(accepted.id)
    assert library.memories.get(old).state == "active"


def test_a_dream_is_rolled_back_whole_or_not_at_all(library, say):
    first, _, _, copy = say(COPY, COPY, PORTS[0], PORTS[0])
    night = library.dream()
    library.memories.edit(first, "Invoices are rendered in the browser.")
    with pytest.raises(Refused):
        library.history.rollback(night.id)
    assert library.memories.get(copy).state == "superseded"


def test_nothing_is_rolled_back_twice(library):
    memory = library.memories.add(COPY)
    (pin,) = library.memories.pin(memory.id).changes
    library.history.rollback(pin.id)
    with pytest.raises(Refused, match="already rolled back"):
        library.history.rollback(pin.id)


@pytest.mark.parametrize("id", ["c9", "p9", "d9", "m9"])
def test_an_unknown_id_is_named(library, id):
    with pytest.raises(NotFound, match=id):
        library.history.rollback(id)
