"""Feedback, keys and anchors: reasons to doubt a memory that its wording does not give."""

import pytest

TEXT = "Restart the worker after each deploy."


def test_feedback_moves_confidence_and_two_harmful_marks_file_a_proposal(library):
    id = library.memories.add(TEXT).id
    first = library.memories.feedback(id, useful=False)
    assert (first.memory.confidence < 1, first.proposed) == (True, ())
    assert library.memories.feedback(id, useful=True).memory.confidence > first.memory.confidence
    (proposal,) = library.memories.feedback(id, useful=False).proposed
    assert (proposal.action, library.memories.get(id).state) == ("archive", "active")
    for _ in range(6):
        assert library.memories.feedback(id, useful=False).proposed == ()
    assert (library.dream().applied, library.queue.ids()) == ((), [proposal.id])


def test_a_harmful_mark_that_was_undone_does_not_count(library):
    id = library.memories.add(TEXT).id
    library.history.rollback(library.memories.feedback(id, useful=False).change.id)
    assert (library.memories.get(id).confidence, library.memories.feedback(id, useful=False).proposed) == (
        1,
        (),
    )


def test_a_new_value_of_a_key_is_an_update_whatever_its_wording(library):
    old = library.memories.add("Vim, always.", key="editor")
    new = library.memories.add("These days it is Helix for me.", key="Editor")
    pager = library.memories.add("Vim, always.", key="pager")
    library.memories.add("Emacs.", key="editor", scope="project:lisp")
    assert [memory.id for memory in library.memories.profile("global")] == [new.id, pager.id]
    hits = {hit.memory.id: hit.disputed_by for hit in library.recall("vim editor").hits}
    assert (next(iter(hits)), hits[old.id]) == (new.id, (new.id,))
    report = library.dream()
    assert (report.applied, [(p.label, p.members, p.keep) for p in report.proposed]) == (
        (),
        [("update", {old.id, new.id}, new.id)],
    )
    library.queue.reject(report.proposed[0].id)
    assert library.dream().proposed == ()
    assert not any(hit.disputed_by for hit in library.recall("vim editor").hits)


def test_harmful_marks_outlast_a_merge(library):
    library.memories.add(TEXT)
    library.memories.feedback(library.memories.add(TEXT).id, useful=False)
    library.dream()
    assert library.memories.feedback("m2", useful=False).proposed[0].members == {"m1"}


def test_a_key_that_returns_to_its_first_value_ends_there(library, clock):
    for value in ("Vim.", "Helix.", "Vim."):
        clock.advance(days=1)
        library.memories.add(value, key="editor")
    library.dream()
    library.queue.accept_each(library.queue.ids())
    assert [memory.text for memory in library.memories.find()] == ["Vim."]


@pytest.mark.parametrize(
    ("reference", "wanted"), [("docs/api.md", ["m1", "m3"]), ("docs", ["m1", "m3", "m4"]), ("doc", [])]
)
def test_stale_files_a_proposal_for_all_anchored_there(library, reference, wanted):
    library.memories.add(TEXT)
    library.memories.add(TEXT, source="docs/api.md")
    library.memories.add("Tokens last an hour.", source="docs/api.md#auth")
    library.memories.add("Logs go to stdout.", source="docs/api.md.old")
    library.dream()
    assert sorted(p.memories[0].id for p in library.memories.stale(reference)) == wanted
    assert (library.memories.stale(reference), library.memories.count()) == ([], 3)


def test_saving_the_same_text_again_reinforces_it(library, clock):
    first = library.memories.add(TEXT, reinforce=True)
    clock.advance(days=2)
    again = library.memories.add(TEXT.lower(), reinforce=True, tags=["ops"])
    assert (again.id, again.use_count, again.created_at, again.tags) == (first.id, 1, clock.now, ("ops",))
    assert library.memories.add(TEXT, reinforce=True, scope="project:a").id != first.id


def test_the_commands(cli):
    cli("add", "Helix", "--key", "editor", "--source", "dotfiles")
    assert [(m["key"], m["source"]) for m in cli("profile", "--json").json] == [("editor", "dotfiles")]
    assert (cli("feedback", "m1").code, cli("feedback", "m1", "--harmful", "--json").json["confidence"]) == (
        2,
        0.7,
    )
    assert [proposal["action"] for proposal in cli("stale", "dotfiles", "--json").json] == ["archive"]


def test_a_copy_without_a_key_joins_the_one_that_has_it(library):
    library.memories.add("Helix.")
    library.memories.add("Helix.", key="editor")
    library.dream()
    assert [memory.key for memory in library.memories.find()] == ["editor"]
