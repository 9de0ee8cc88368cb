import fcntl
from dataclasses import replace

import pytest

from librarian.domain.change import ChangeAction, Reason
from librarian.domain.plan import Automatic
from librarian.domain.proposal import Action, Operation
from librarian.library import DreamRunning, Library, MemoryFilter, Settings, to_json
from librarian.store.history import dreams

PORTS = [f"The API listens on port {port}." for port in (8080, 9090, 7070)]
COPY = "Invoices are rendered by the pdf-worker service."


def active(library):
    return [memory.text for memory in library.memories.find()]


def with_settings(library, clock, **sections):
    return Library(library.home, clock=clock, settings=Settings(**sections))


def test_exact_copies_collapse_and_the_survivor_inherits(library, say):
    say(COPY, type="task", tags=("billing",), use_count=7)
    (last,) = say(COPY.lower().rstrip("."), type="lesson", tags=("pdf",), use_count=2, pinned=True)
    said = library.memories.get(last).created_at
    (change,) = library.dream().applied
    (survivor,) = library.memories.find()
    assert (change.action, change.actor, change.reason) == ("merge", "dream", "exact_duplicate")
    assert (survivor.pinned, survivor.use_count, survivor.type) == (True, 9, "lesson")
    assert (survivor.tags, survivor.created_at) == (("billing", "pdf"), said)
    assert len(library.memories.origins(survivor.id)) == 2


def test_scopes_and_headings_keep_copies_apart(library, say):
    say(COPY, scope="project:a")
    say(COPY, scope="project:b")
    say(COPY, heading="Backend")
    say(COPY, heading="Frontend")
    report = library.dream()
    assert (report.applied, report.proposed) == ((), ())


def test_an_update_waits_and_changes_no_memory(library, say):
    old, new = say(*PORTS[:2])
    report = library.dream()
    (proposal,) = report.proposed
    assert (proposal.action, proposal.label, proposal.keep) == ("supersede", "update", new)
    assert report.applied == ()
    assert library.memories.get(old).state == "active"


def test_three_values_are_one_chain(library, say):
    a, b, c = say(*PORTS)
    (proposal,) = library.dream().proposed
    library.queue.accept(proposal.id)
    first, second, third = library.memories.chain(a)
    assert [(m.id, m.superseded_by) for m in (first, second, third)] == [(a, b), (b, c), (c, None)]
    assert first.deprecated_at == second.valid_from == second.created_at
    assert second.deprecated_at == third.valid_from == third.created_at


def test_a_later_value_takes_the_waiting_pair_into_its_chain(library, say):
    say(*PORTS[:2])
    (pair,) = library.dream().proposed
    say(PORTS[2])
    (chain,) = library.dream().proposed
    assert library.queue.ids() == [chain.id]
    assert len(chain.memories) == 3
    assert library.queue.get(pair.id).replaced_by == chain.id


def test_a_b_a_ends_at_a(library, say):
    say(PORTS[0], PORTS[1], PORTS[0])
    library.dream()
    library.queue.accept_each(library.queue.ids())
    assert active(library) == [PORTS[0]]


def test_a_said_again_turns_the_waiting_proposal_round(library, say):
    say(*PORTS[:2])
    library.dream()
    say(PORTS[0])
    library.dream()
    assert not library.queue.accept_each(library.queue.ids()).refused
    assert active(library) == [PORTS[0]]


def test_three_paraphrases_are_one_proposal(library, say):
    say(
        "Always run the linter before you commit.",
        "Run the linter before every commit.",
        "Before each commit, run the linter.",
    )
    (proposal,) = library.dream().proposed
    assert (proposal.action, len(proposal.memories)) == ("merge", 3)


def test_a_dry_run_shows_the_same_plan_and_changes_nothing(library, say):
    say(COPY, COPY, *PORTS)
    before = library.memories.find(MemoryFilter(state=None)), library.history.log()
    dry = library.dream(dry_run=True)
    assert (library.memories.find(MemoryFilter(state=None)), library.history.log()) == before
    assert (library.queue.count(), library.history.dreams(), library.upkeep.backups()) == (0, [], [])
    real = library.dream()
    assert dry.applied and dry.proposed
    assert dry.applied == tuple(replace(change, id=None, dream=None) for change in real.applied)
    assert dry.proposed == tuple(replace(proposal, id=None, dream=None) for proposal in real.proposed)


def test_a_second_pass_changes_nothing_and_needs_no_model(library, say, monkeypatch):
    say(COPY, COPY, *PORTS)
    library.dream()
    queue = to_json(library.queue.pending())
    monkeypatch.setattr("librarian.nlp.vectors.CachedEmbedder.vectors", None)
    again = library.dream()
    assert (again.state, again.applied, again.proposed, again.backup) == ("done", (), (), None)
    assert to_json(library.queue.pending()) == queue


@pytest.mark.long
def test_without_a_model_copies_still_collapse_and_the_pass_says_what_it_skipped(
    library, say, clock, tmp_path
):
    say(COPY, COPY, *PORTS[:2])
    (tmp_path / "no-model").mkdir()
    report = with_settings(library, clock, models={"embedder": str(tmp_path / "no-model")}).dream()
    assert (report.state, len(report.applied), report.proposed) == ("partial", 1, ())
    assert "skipped" in report.warnings[0]
    assert "incomplete" in library.status().warnings[0]
    assert len(library.dream().proposed) == 1
    assert library.status().warnings == ()


def test_copies_can_be_made_to_ask(library, say, clock):
    say(COPY, COPY, COPY)
    asking = with_settings(library, clock, dream={"duplicates": "ask"})
    report = asking.dream()
    (proposal,) = report.proposed
    assert (report.applied, len(proposal.memories)) == ((), 3)
    asking.queue.reject(proposal.id)
    assert asking.dream().proposed == ()
    assert library.dream().applied == ()


def test_the_writer_refuses_any_other_unasked_change(library, say):
    old, new = map(library.memories.get, say(*PORTS[:2]))
    for action in (ChangeAction.MERGE, ChangeAction.SUPERSEDE):
        change = Automatic(
            action, Reason.EXACT_DUPLICATE, (old, new), (Operation(Action.MERGE, old.id, new.id),)
        )
        with pytest.raises(AssertionError), library._context.write() as (_, writer):
            writer.apply_unasked(change, 1)


def test_an_edit_during_the_pass_wins(library, say):
    first, second, old, _ = say(COPY, COPY, *PORTS[:2])

    def meddle(stage, done, total):
        library.memories.edit(second, "Receipts are rendered in the browser.")
        library.memories.edit(old, "The admin panel is behind the VPN.")

    report = library.dream(progress=meddle)
    assert (report.applied, report.proposed) == ((), ())
    assert library.memories.get(first).state == library.memories.get(second).state == "active"


def test_two_passes_never_overlap(library, say):
    say(COPY)
    with Library(library.home)._context.database.dream_lock():
        with pytest.raises(DreamRunning):
            library.dream()
        assert library.dream_if_due() is None


@pytest.mark.sqlite_only("a server's lock is looked at without taking it")
def test_a_killed_pass_shows_as_failed_to_two_who_look_at_once(library, monkeypatch):
    with library._context.database.dream_lock(), library._context.write() as (_, writer):
        dreams.start(writer.connection, writer.now)
    flock, seen = fcntl.flock, []

    def while_another_looks(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        flock(*arguments)
        seen.extend(library.history.dreams())

    monkeypatch.setattr(fcntl, "flock", while_another_looks)
    seen.extend(library.history.dreams())
    assert [dream.state for dream in seen] == ["failed", "failed"]


def test_a_pass_that_breaks_shows_in_status_without_quoting_a_memory(library, say, monkeypatch):
    say(*PORTS)

    def broken(*_):
        raise KeyError(PORTS[0])

    monkeypatch.setattr("librarian.dream.planner.route", broken)
    with pytest.raises(KeyError):
        library.dream()
    assert library.status().warnings == ("dream d1 failed: an unexpected KeyError",)


def test_reindex_rebuilds_and_leaves_the_queue_as_it_was(library, say):
    say(*PORTS)
    library.dream()
    queue = library.queue.pending()
    assert library.upkeep.reindex().embedded == 3
    again = library.dream()
    assert (again.embedded, again.proposed, library.queue.pending()) == (0, (), queue)


@pytest.mark.slow
def test_changing_the_embedder_embeds_again(library, say, clock):
    say(*PORTS)
    library.dream()
    other = with_settings(library, clock, models={"embedder": "sentence-transformers/all-MiniLM-L6-v2"})
    report = other.dream()
    assert (report.state, report.embedded, other.queue.count()) == ("done", 3, 1)
