"""No decision on what was not seen: double clicks, shifting rows, phones and lost replies."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from librarian.library import MemoryFilter, QueueFilter, Record

pytestmark = pytest.mark.slow

ROWS = "| Job | Command |\n| --- | --- |\n| Seed | `scripts/seed.sh` |\n| Reseed | `scripts/seed.sh -f` |\n"


def button(operator, command):
    return operator.page.locator(f"#actions [data-command={command}]")


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def double_click(operator, command, told):
    """The second half lands once the first has been carried out, and the next item is on the screen."""
    mouse = operator.page.mouse
    mouse.move(*middle(button(operator, command)))
    for count in (1, 2):
        mouse.down(click_count=count)
        mouse.up(click_count=count)
        operator.is_told(told)
        operator.settle()


def test_a_double_click_decides_once(varied, visit):
    operator = visit().sign_in()
    operator.press("f", "5")
    for command, told in (("reject", "Rejected"), ("snooze", "Snoozed"), ("other", "Accepted")):
        operator.search("run")
        double_click(operator, command, told)
        assert varied.queue.count() == 5
        operator.sees("5", "#tabs .badge")
        operator.press("u")
        operator.sees("6", "#tabs .badge")
    operator.press("Escape")
    while button(operator, "reject_group").is_hidden():
        operator.press("s")
    double_click(operator, "reject_group", "Rejected 3 proposals")
    assert varied.queue.count() == 3

    operator.press("g")
    first = varied.review.listing().opening[0]
    operator.page.goto(f"{operator.server.url}/#/queue/{first}")
    operator.sees(f"{first} · ", ".sheet-heading")
    with operator.delaying("reject"):  # two single clicks, both made while one proposal showed
        button(operator, "reject").click()
        button(operator, "snooze").click()
    operator.is_told(f"Rejected {first}")
    operator.settle()
    assert varied.queue.count() == 2

    operator.press("3")
    double_click(operator, "archive", "Archived")
    assert varied.memories.count(MemoryFilter(state="archived")) == 1


def test_memories_keeps_to_the_memory_that_was_shown(library, visit):
    library.import_records([Record(text=f"Shelf {n} holds box {n}.") for n in range(1, 61)], source="notes")
    operator = visit().sign_in()
    operator.press("3", *["PageDown"] * 3)
    selected, rows = operator.page.locator(".row[aria-selected=true]"), operator.page.locator(".list")
    id = selected.locator(".id").inner_text()
    operator.sees(f"Memory {id}", ".detail")
    library.memories.archive("m60")
    operator.sees("59 memories", ".list-heading")
    operator.press("p")
    assert [memory.id for memory in library.memories.find(MemoryFilter(pinned=True))] == [id]

    scrolled = rows.evaluate("list => list.scrollTop")
    operator.page.get_by_role("link", name="Show in the graph").click()
    operator.sees(f"Around {id}")
    operator.page.go_back()
    expect(selected).to_contain_text(id)
    expect(selected).to_be_in_viewport()
    assert rows.evaluate("list => list.scrollTop") == scrolled > 0

    library.memories.archive(id)
    operator.sees("58 memories", ".list-heading")
    operator.sees("archived", ".detail .card")
    expect(selected).to_have_count(0)
    operator.press("e")
    operator.is_told(f"{id} is archived")

    for words, found in (("box shelf 59", "Memory m59"), ("m60", "Memory m60")):
        operator.search(words)
        operator.sees(found, ".detail")
    operator.press("5")
    operator.search("58 shelf")
    operator.sees("Around m58")


@pytest.mark.parametrize(("width", "height", "least"), [(390, 720, 330), (667, 375, 220)])
def test_a_phone_shows_every_action_and_a_second_tap_on_undo_decides_nothing(
    varied, visit, width, height, least
):
    operator = visit(viewport={"width": width, "height": height}, has_touch=True, is_mobile=True).sign_in()
    page, undo = operator.page, middle(button(operator, "undo"))
    for words in ("bundle", "Backups", "port"):
        operator.search(words)
        for action in page.locator("#actions button:visible").all():
            expect(action).to_be_in_viewport(ratio=1)
        assert middle(button(operator, "undo")) == undo
        assert page.locator(".detail").bounding_box()["height"] >= least
        assert operator.spills() == []
    button(operator, "accept").tap()
    operator.is_told("Accepted")
    operator.settle()
    for _ in range(2):
        page.touchscreen.tap(*undo)
        operator.is_told("Undone: accepted")
        operator.settle()
    assert varied.queue.count() == 6


def test_a_lost_reply_is_looked_up_and_undo_never_reaches_past_it(varied, visit):
    operator = visit().sign_in()
    operator.expected.append("net::ERR_")
    page = operator.page
    operator.search("run")
    first, second, _ = varied.review.listing(QueueFilter(text="run")).opening

    def states():
        return [proposal.state for proposal in varied.queue.get_many([first, second])]

    def lose(route):
        route.fetch()
        route.abort()

    operator.press("r")
    page.route("**/accept", lose, times=1)
    operator.press("a")
    operator.is_told(f"Accepted {second}")
    operator.press("u")
    assert states() == ["rejected", "pending"]

    # The server is out of reach for a while, having decided or not.
    for fault, undone in (
        (lose, f"Undone: accepted {second}"),
        (lambda route: route.abort(), "Nothing to undo"),
    ):
        page.route("**/accept", fault, times=1)
        page.route("**/whoami?", lambda route: route.abort())
        operator.press("a")
        operator.is_told("does not answer")
        page.unroute("**/whoami?")
        operator.press("u")
        operator.is_told(undone)
        assert states() == ["rejected", "pending"]


def test_a_group_shows_its_whole_diff_and_escape_asks_before_it_drops_typing(drifted, visit):
    drifted.dream(ROWS)
    operator = visit().sign_in()
    operator.press("e")
    operator.page.keyboard.type("bin/seed")
    operator.press("Escape")
    operator.sees("Discard what you typed?", "dialog")
    assert "bin/seed" in operator.page.locator("textarea").input_value()
    operator.press("Escape")
    operator.counts("dialog", 0)

    operator.press("A")
    operator.counts("dialog .line.come", 2)
    assert drifted.notes.read_text() == ROWS
    operator.press("y")
    operator.is_told("Accepted 2 proposals")
    assert drifted.notes.read_text() == ROWS.replace("scripts", "tools")


def test_every_date_on_a_sheet_is_in_the_browsers_zone(library, visit):
    late = datetime(2026, 3, 1, 23, tzinfo=UTC)
    ports = {8080: late, 9090: late.replace(month=4)}
    records = [Record(text=f"The API listens on port {port}.", created_at=at) for port, at in ports.items()]
    library.import_records(records, source="notes")
    library.dream()
    library.queue.accept("p1")
    operator = visit(timezone_id="Asia/Tokyo").sign_in()
    operator.press("3")
    operator.sees("said 2026-04-02", ".card")
    operator.sees("2026-04-02", ".lines")
