import pytest

ROTA, TASK = "The on-call rota is in the ops calendar.", "Finish the migration of the billing tables."
QUERY = "where is the on-call rota?"


@pytest.fixture
def months_pass(library, clock):
    for key in "abcdefghij":
        library.memories.add("set", key=key, pinned=True)

    def spend(days=60):
        for _ in range(days):
            clock.advance(days=1)
            library.memories.note_use("m1")

    return spend


@pytest.mark.parametrize("own", [True, False], ids=["the operator's probe", "a past query"])
def test_decay_that_would_lose_a_probed_answer_goes_to_the_queue(library, say, months_pass, own):
    rota, task = say(ROTA, TASK, type="task")
    library.probes.add(QUERY, rota) if own else library.recall(QUERY, limit=1)
    months_pass()
    report = library.dream()
    (proposal,) = report.proposed
    assert [change.memories for change in report.applied] == [(task,)]
    assert (proposal.action, proposal.members, QUERY in proposal.evidence[0].detail) == (
        "archive",
        {rota},
        True,
    )
    again = library.dream()
    assert (again.applied, again.proposed, library.memories.get(rota).state) == ((), (), "active")


def test_a_survivor_counts_as_the_answer_and_takes_the_probe_over(library, say, months_pass):
    survivor, copy = say(ROTA, ROTA, type="task")
    library.probes.add(QUERY, copy)
    assert len(library.dream().applied) == 1
    months_pass()
    report = library.dream()
    assert (report.applied, report.proposed[0].members) == ((), {survivor})


def test_review_warns_only_where_the_successor_would_not_answer(library):
    old = library.memories.add(ROTA, key="rota")
    library.memories.add("The on-call rota has moved to the wiki.", key="rota")
    editor = library.memories.add("Zed, with modal keys.", key="x")
    library.memories.add("Purchase more coffee.", key="x")
    library.probes.add(QUERY, old.id)
    library.probes.add("modal keys", editor.id)
    library.dream()
    warned = {proposal.operations[0].memory: proposal for proposal in library.queue.pending()}
    assert warned[old.id].warnings == ()
    assert "modal keys" in warned[editor.id].warnings[0] == library.queue.preview(warned[editor.id])[0]


@pytest.mark.parametrize(("fading", "confirmed", "applied"), [(2, False, 2), (3, False, 0), (3, True, 3)])
def test_a_night_that_would_archive_over_a_fifth_of_a_scope_asks_first(
    library, months_pass, fading, confirmed, applied
):
    for key in range(fading):
        library.memories.add("to do", key=str(key), type="task")
    months_pass(35)
    report = library.dream(confirmed=confirmed)
    assert (len(report.applied), [p.group_size for p in report.proposed]) == (
        applied,
        [fading] * (fading - applied),
    )
    assert library.dream().applied == ()


def test_the_commands(cli):
    cli("add", ROTA)
    assert cli("probe", "add", QUERY, "m1", "--json").json["id"] == "q1"
    assert QUERY in cli("probe", "list").out
    assert (cli("probe", "remove", "q1").code, cli("probe", "remove", "q1").code) == (0, 1)
