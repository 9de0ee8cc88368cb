"""The review in a browser, by keyboard alone unless a test says otherwise."""

import pytest
from playwright.sync_api import expect

from librarian.library import Library, QueueFilter, Record
from review_tui.commands import TABS, commands_for

pytestmark = pytest.mark.slow


def states(library, *ids):
    return [library.memories.get(id).state for id in ids]


def test_the_terminals_keys_are_all_here_and_decide_the_same(varied, visit):
    operator = visit().sign_in()
    for number, tab in reversed(list(enumerate(TABS, 1))):
        operator.press(str(number), "?")
        listed = operator.page.locator("dialog dt").evaluate_all(
            "all => all.map(dt => [[...dt.children].map(key => key.textContent), dt.nextSibling.textContent])"
        )
        # In a browser, Tab moves the focus, and `q` signs out.
        assert [c.name for c in commands_for(tab) if [c.caps, c.help] not in listed] == ["next_tab", "quit"]
        operator.press("Escape")

    (pair,) = varied.queue.ids(QueueFilter(scope="project:pair"))
    operator.press("f", "5")
    operator.sees("Supersede5 left", ".list-heading")
    operator.press("Escape")
    operator.search("port")
    operator.sees("8080", ".detail del")
    operator.sees("9090", ".detail ins")
    operator.press("Enter", "Enter")
    assert varied.queue.get(pair).state == "pending"
    for key, state, memories in (
        ("a", "accepted", ["superseded", "active"]),
        ("o", "accepted", ["active", "superseded"]),
        ("r", "rejected", ["active", "active"]),
        ("s", "pending", ["active", "active"]),
    ):
        operator.press(key)
        operator.sees("The end of this list")
        assert (varied.queue.get(pair).state, states(varied, "m1", "m2")) == (state, memories)
        operator.press("u")
        assert (varied.queue.get(pair).state, states(varied, "m1", "m2")) == ("pending", ["active"] * 2)
    operator.press("z")
    assert pair not in varied.queue.ids()
    operator.press("u")
    assert pair in varied.queue.ids()

    operator.search("cache")
    operator.press("a", "Enter")
    operator.sees("Which one holds?", "dialog")
    operator.press("b")
    assert varied.queue.ids(QueueFilter(scope="project:contest")) == []
    assert states(varied, "m6", "m7") == ["active", "active"]

    operator.search("Backups")
    operator.press("x", "2")
    operator.sees("left out")
    operator.counts(".detail del", 1)
    operator.press("a")
    assert states(varied, "m3", "m4", "m5") == ["superseded", "active", "active"]

    operator.search("bundle")
    for key, verb in (("R", "Rejected"), ("A", "Accepted")):
        operator.press(key)
        operator.is_told(f"{verb} 3 proposals for bun → pnpm")
        assert varied.queue.ids() == [pair]
        operator.press("u")
        assert varied.queue.count() == 4

    operator.press("e", "1")
    operator.page.locator("dialog textarea").fill("")
    operator.expected.append("status of 422")
    operator.press("Control+s")
    operator.sees("empty", "dialog")
    operator.page.keyboard.type("Build with make.")
    operator.press("Control+s")
    operator.is_told("Edited m10")
    operator.sees("is outdated")
    assert varied.memories.get("m10").text == "Build with make."
    assert {change.actor for change in varied.history.log(limit=5)} == {"operator"}


def test_keys_typed_ahead_keep_their_meaning_and_a_held_key_decides_once(varied, visit):
    (contest,) = varied.queue.ids(QueueFilter(scope="project:contest"))
    first, second, third, fourth, *_ = (id for id in varied.queue.ids() if id != contest)
    operator = visit().sign_in()
    keyboard = operator.page.keyboard
    with operator.delaying("accept"):
        keyboard.type("ars")
    operator.is_told(f"Skipped {third}")
    operator.settle()
    for _ in range(3):
        keyboard.down("a")  # all but the first are repeats
        operator.settle()
    keyboard.up("a")
    decided = {p.id: p.state for p in varied.queue.get_many([first, second, third, fourth])}
    assert decided == {first: "accepted", second: "rejected", third: "pending", fourth: "accepted"}
    assert varied.queue.count() == 3

    operator.press("l")
    accept = operator.page.get_by_role("button", name="a Accept", exact=True)
    operator.press(*["Tab"] * 4)  # past the detail and its two memories
    expect(accept).to_be_focused()
    operator.press("Enter")
    assert varied.queue.count() == 3
    accept.dblclick()
    operator.is_told(f"Accepted {third}")
    operator.settle()
    assert varied.queue.count() == 2


def test_a_proposal_that_someone_else_resolved_says_who_did(varied, visit):
    first, second, *_ = varied.queue.ids()
    operator = visit().sign_in()
    operator.expected.append("status of 409")

    def get_there_first(route):
        varied.acting_as("operator:ana").queue.reject(first)
        route.continue_()

    operator.page.route("**/accept", get_there_first, times=1)
    operator.press("a")
    operator.is_told(f"Too late: {first} was rejected by operator:ana")
    operator.press("u")
    operator.is_told("Nothing is left to undo")
    assert varied.queue.get(first).state == "rejected"

    operator.press("j")
    varied.acting_as("operator:bo").queue.accept(second)
    operator.sees(f"{second} was accepted by operator:bo", ".detail")
    expect(operator.page.locator("[data-command=accept]")).to_be_disabled()
    operator.sees("4", "#tabs .badge")


def test_history_rolls_back_a_dream_and_memories_can_be_changed(varied, visit):
    operator = visit().sign_in()
    merged = states(varied, "m8", "m9")
    assert sorted(merged) == ["active", "superseded"]
    operator.sees(f"dream d1 left health at {varied.history.dream('d1').health}", "#standing")
    operator.press("2")
    operator.sees("1 applied · 6 queued", ".nights")
    operator.press("R", "Enter")
    operator.counts("dialog", 0)
    assert states(varied, "m8", "m9") == merged
    operator.press("R", "y")
    operator.is_told("Rolled back d1")
    operator.sees("Rolling that back makes this change again", ".detail")
    assert states(varied, "m8", "m9") == ["active", "active"]
    operator.press("u")
    assert states(varied, "m8", "m9") == merged

    operator.press("3")
    operator.search("9090")
    operator.press("p")
    assert varied.memories.get("m2").pinned
    operator.press("p", "x")
    operator.sees("Nothing matches")
    assert states(varied, "m2") == ["archived"]

    operator.press("2", "g", "j", "j")
    operator.sees("Pinned", ".detail h2")
    operator.press("r", "y")
    operator.is_told("Nothing was changed")
    assert states(varied, "m2") == ["archived"]


def test_a_file_is_edited_only_after_its_diff_was_shown(library, visit, tmp_path):
    kept, dropped = "- The API listens on port 8080.\n", "- The API listens on port 9090.\n"
    (path := tmp_path / "CLAUDE.md").write_text(kept + dropped)
    library.sources.track([path])
    library.dream()
    operator = visit().sign_in()
    operator.press("a", "1")
    operator.sees(dropped.strip(), ".line.gone")
    assert path.read_text() == kept + dropped
    operator.press("a")
    assert path.read_text() == kept
    operator.press("u")
    assert path.read_text() == kept + dropped


def test_thousands_are_listed_without_being_drawn_and_a_long_job_can_be_stopped(clock, visit, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_DREAM__DUPLICATES", "ask")
    library = Library(clock=clock)
    copies = [Record(text="The shelf is full.", scope=f"project:s{n // 2}") for n in range(4_000)]
    library.import_records(copies, source="notes")
    library.dream()
    last = library.queue.ids()[-1]
    operator = visit().sign_in()
    operator.sees("The best 20")
    operator.sees("2,000", "#tabs .badge")
    operator.press("m", "G", "k")
    operator.sees(f"{last} · ", ".detail")
    assert operator.page.locator(".row").count() < 30
    assert sum(url.count("id=") for url in operator.requests if "/queue/rows" in url) < 400

    operator.press("*")
    operator.sees("Accept 2,000 proposals?", "dialog")
    with operator.delaying("resolve"):
        operator.press("y")
        operator.sees("Stop", "dialog")
        operator.press("Escape")
    operator.is_told("Accepted 50 proposals")
    assert library.queue.count() == 1_950
    operator.press("u")
    operator.is_told("Undone: accepted 50 proposals")
    assert library.queue.count() == 2_000
