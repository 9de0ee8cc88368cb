import pytest

from librarian.library import BadInput, QueueFilter, Refused

PORTS = [f"The API listens on port {port}." for port in (8080, 9090, 7070)]
RETENTION = [f"Database snapshots are kept for {days} days." for days in (7, 35)]


def active(library):
    return [memory.id for memory in library.memories.find()]


def test_a_rejected_pair_stays_away_until_a_text_changes(library, say):
    old, _ = say(*PORTS[:2])
    library.queue.reject(library.dream().proposed[0].id)
    library.upkeep.reindex()
    say(PORTS[1])
    library.memories.pin(old)
    report = library.dream()
    assert (report.proposed, report.doubtful) == ((), ())
    library.memories.edit(old, PORTS[2])
    assert len(library.dream().proposed) == 1


@pytest.mark.parametrize("decide", ["accept", "reject"])
def test_undoing_a_decision_puts_the_proposal_back(library, say, decide):
    ids = say(*PORTS[:2])
    (proposal,) = library.dream().proposed
    getattr(library.queue, decide)(proposal.id)
    library.dream()
    library.history.rollback(proposal.id)
    assert (library.queue.ids(), active(library)) == ([proposal.id], ids)
    assert library.dream().proposed == ()


def test_a_changed_memory_outdates_its_proposal_and_a_use_or_a_pin_does_not(library, say):
    old, new = say(*PORTS[:2])
    (proposal,) = library.dream().proposed
    library.memories.note_use(old)
    library.memories.pin(new)
    assert library.queue.get(proposal.id).state == "pending"
    edit = library.memories.edit(old, "The admin API listens on port 8080.")
    with pytest.raises(Refused, match=f"outdated, since a memory has been edited.* {edit.id}"):
        library.queue.accept(proposal.id)
    assert library.queue.count() == 0
    library.history.rollback(edit.id)
    assert library.queue.ids() == [proposal.id]


def test_the_operator_can_keep_the_other_one(library, say):
    old, new = say(*PORTS[:2])
    library.queue.accept(library.dream().proposed[0].id, keep=old)
    assert (active(library), library.memories.get(new).superseded_by) == ([old], old)


def test_a_contested_pair_needs_a_pick_and_both_is_one(library, say):
    ids = say(*PORTS[:2], dated=False)
    (proposal,) = library.dream().proposed
    assert (proposal.action, proposal.label, proposal.keep) == ("resolve", "contested", None)
    with pytest.raises(Refused, match="pick"):
        library.queue.accept(proposal.id)
    with pytest.raises(BadInput, match="m99 is not in"):
        library.queue.accept(proposal.id, keep="m99")
    library.queue.accept(proposal.id, keep="both")
    library.upkeep.reindex()
    assert (active(library), library.dream().proposed) == (ids, ())


def test_a_member_dropped_from_a_chain_stays_and_is_not_asked_about_again(library, say):
    a, b, c = say(*PORTS)
    (chain,) = library.dream().proposed
    assert library.queue.preview(chain, drop=[b])[0] == f"{a} is superseded by {c}."
    library.queue.accept(chain.id, drop=[b])
    assert (active(library), library.dream().proposed) == ([b, c], ())


def test_a_pin_passes_to_the_successor(library, say):
    say(PORTS[0], pinned=True)
    (new,) = say(PORTS[1])
    (proposal,) = library.dream().proposed
    assert f"{new} stays and gains the pin." in library.queue.preview(proposal)
    library.queue.accept(proposal.id)
    assert library.memories.get(new).pinned


def test_a_much_used_stale_memory_comes_first(library, say):
    say(*PORTS[:2], *RETENTION)
    library.dream()
    first, second = library.queue.pending()
    for _ in range(20):
        library.memories.note_use(second.memories[0].id)
    library.dream()
    assert library.queue.ids() == [second.id, first.id]


def test_a_snoozed_proposal_returns_by_itself(library, say, clock):
    say(*PORTS[:2])
    (proposal,) = library.dream().proposed
    library.queue.snooze(proposal.id, 2)
    assert (library.queue.ids(), library.dream().proposed, library.status().snoozed) == ([], (), 1)
    clock.advance(days=2, seconds=1)
    assert library.queue.ids() == [proposal.id]


def test_filters_match_literally_and_in_any_case(library, say):
    say(*PORTS[:2], scope="project:shop")
    say(*RETENTION)
    library.dream()
    wanted = {"SNAPSHOTS": 1, "%": 0, "_": 0, "'; --": 0}
    assert {text: library.queue.count(QueueFilter(text=text)) for text in wanted} == wanted
    assert library.queue.count(QueueFilter(scope="project:shop")) == 1


def test_one_refusal_does_not_stop_the_rest(library, say):
    say(*PORTS[:2], *RETENTION)
    library.dream()
    outcome = library.queue.accept_each(["p1", "p1", "p9", "nonsense", "p2"])
    assert ([change.proposal for change in outcome.changes], len(outcome.refused)) == (["p1", "p2"], 3)
