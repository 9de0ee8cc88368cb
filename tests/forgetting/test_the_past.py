import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.library import Library, MemoryFilter, Record, Refused

PORTS = [f"The API listens on port {port}." for port in (8080, 9090, 7070)]
TEXTS = [*PORTS, "Run the linter before each commit."]
VERBS = "add add import edit pin archive unarchive use harm dream accept rollback supersede".split()  # noqa: SIM905
STEPS = st.tuples(st.sampled_from(VERBS), st.integers(0, 20), st.sampled_from([0, 1, 30]))


def take(library, verb, n):
    everything, text = library.memories.find(MemoryFilter(state=None)), TEXTS[n % len(TEXTS)]
    id, log = everything[n % len(everything)].id, library.history.log()
    with suppress(Refused):
        {
            "add": lambda: library.memories.add(text, type="task", scope=["global", "project:a"][n % 2]),
            "import": lambda: library.import_records([Record(text=text, use_count=n)], source=str(n)),
            "edit": lambda: library.memories.edit(id, text),
            "use": lambda: library.memories.note_use(id),
            "harm": lambda: library.memories.feedback(id, useful=False),
            "dream": library.dream,
            "accept": lambda: (library.dream(), library.queue.accept_each(library.queue.ids())),
            "rollback": lambda: library.history.rollback(log[n % len(log)].id),
            "supersede": lambda: library.forgetting.supersede(id, text),
        }.get(verb, lambda: getattr(library.memories, verb)(id))()


@settings(max_examples=15)
@given(st.lists(STEPS, min_size=6, max_size=16))
@pytest.mark.long
def test_as_of_equals_what_list_gave_then(steps):
    now, seen = [datetime(2026, 12, 1, tzinfo=UTC)], {}
    filters = (MemoryFilter(state=None), MemoryFilter(text="9090"))
    with tempfile.TemporaryDirectory() as home:
        library = Library(home, clock=lambda: now[0])
        library.memories.add(PORTS[0], type="task")
        for verb, n, hours in steps:
            now[0] += timedelta(hours=hours)
            take(library, verb, n)
            seen[now[0]] = [library.memories.find(where) for where in filters]
        assert {
            then: [library.memories.find(where, as_of=then) for where in filters] for then in seen
        } == seen
        assert library.upkeep.verify() == []


@pytest.fixture
def history(library, clock):
    """8080 on 1 December, 9090 from the 11th, accepted on the 21st."""
    library.memories.add(PORTS[0])
    library.dream()
    clock.advance(days=10)
    library.memories.add(PORTS[1])
    library.dream()
    clock.advance(days=10)
    library.queue.accept("p1")
    library.memories.edit("m2", PORTS[2])


@pytest.mark.parametrize("mode", ["keyword", "semantic"])
def test_recall_answers_from_the_past_and_uses_nothing(library, history, mode):
    def asked(when):
        return {hit.memory.text for hit in library.recall("API port", as_of=when, mode=mode).hits}

    assert asked("2026-11-01") == set()
    assert asked("2026-12-05") == asked("d1") == asked("15 days ago") == {PORTS[0]}
    assert (asked("d2"), asked("c3"), asked("now")) == ({*PORTS[:2]}, {PORTS[1]}, {PORTS[2]})
    assert library.memories.get("m2").use_count == 0


def test_diff_shows_what_changed_between_two_moments(library, history):
    def kinds(*moments):
        return {each.memory: each.kind for each in library.history.diff(*moments)}

    assert kinds("d1", "d2") == {"m2": "added"}
    assert kinds("d2") == {"m1": "superseded", "m2": "reworded"}
    assert kinds() == {"m1": "superseded", "m2": "added"}
    assert kinds("c4", "d1") == {"m1": "restored", "m2": "removed"}


def test_blame_tells_who_said_it_what_replaced_it_and_who_accepted(cli, history):
    story = cli("blame", "port 8080").out
    assert "operator brought m1" in story
    assert "operator accepted p1: m1 active → superseded by m2" in story
    assert story.strip().endswith(PORTS[2])
    assert [memory["id"] for memory in cli("blame", "m2", "--json").json["chain"]] == ["m1", "m2"]


def test_the_commands(cli, history):
    assert [memory["text"] for memory in cli("list", "--as-of", "2026-12-05", "--json").json] == PORTS[:1]
    assert f"- {PORTS[1]}\n  + {PORTS[2]}" in cli("diff", "d2").out
    assert [cli("list", "--as-of", when).code for when in ("soon", "d9", "c99")] == [1, 1, 1]


def test_superseding_by_hand_is_one_change(library, cli):
    old = library.memories.add(PORTS[0], scope="project:a", tags=["api"], pinned=True)
    assert cli("supersede", "API port", PORTS[1]).code == 1
    (change,) = cli("supersede", "API port", PORTS[1], "--yes", "--json").json
    first, second = library.memories.chain(old.id)
    assert (first.state, second.text, second.scope, second.tags, second.pinned) == (
        "superseded",
        PORTS[1],
        "project:a",
        ("api",),
        True,
    )
    library.history.rollback(change["id"])
    assert [memory.id for memory in library.memories.find()] == [old.id]


def test_forget_shows_what_matches_and_archives_it_as_one_change(library, cli, say):
    say("Jenkins builds the images.", "Jenkins builds the images.", "Ask ops for a jenkins login.", *TEXTS)
    shown = cli("forget", "jenkins")
    assert (shown.code, shown.out.lower().count("jenkins"), library.memories.count()) == (1, 3, 7)
    (change,) = cli("forget", "jenkins", "--yes", "--json").json
    assert [memory.text for memory in library.memories.find()] == TEXTS
    library.history.rollback(change["id"])
    assert (library.memories.count(), cli("forget", "zebra crossing", "--yes").code) == (7, 1)


def test_a_change_under_an_earlier_clock_leaves_the_rest_of_the_past_alone(library, history, clock):
    clock.advance(days=-18)
    library.memories.add("Use tabs.")
    assert [memory.text for memory in library.memories.find(as_of="2026-12-05")] == [PORTS[0], "Use tabs."]


def test_what_holds_the_words_leaves_out_what_is_merely_alike(library, say, cli):
    say(
        "The staging database is Postgres.",
        "Staging deploys on merge.",
        "We use C# for tools.",
        "The engine is in C++.",
    )
    matched = {
        query: [m.id for m in library.forgetting.matching(query)] for query in ("staging database", "C++")
    }
    assert (matched, cli("blame", "qqqqq").code) == ({"staging database": ["m1"], "C++": ["m4"]}, 1)
