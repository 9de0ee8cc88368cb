"""What an open page shows after the store changes beneath it."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

SECRET = "The swordfish-4471 vault listens on port 9090."


def call(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def watch_for(page, word):
    """From now on, `window.leaked` says whether the word was in the page, for however short a time."""
    page.evaluate(
        """(word) => {
            const look = () => (window.leaked ||= document.documentElement.outerHTML.includes(word));
            look();
            new MutationObserver(look).observe(document, { subtree: true, childList: true });
        }""",
        word,
    )


@pytest.mark.parametrize("open_tab", "123457")
def test_a_purge_leaves_its_text_in_no_tab(library, say, visit, open_tab):
    say("Lunch is at noon.", SECRET.replace("9090", "8080"))
    operator = visit().sign_in()
    say(SECRET)
    library.agent.observe([call(f"echo {SECRET}")], cwd="/work/shop", conversation="one")
    library.dream()
    for tab in "7654321":
        operator.press(tab)
        if tab not in "46":
            operator.sees("swordfish")
    operator.press("3")
    operator.search("swordfish")
    operator.press(open_tab)
    if open_tab == "3":
        operator.press("e")
        expect(operator.page.get_by_role("textbox")).to_have_value(SECRET)

    library.forgetting.purge(match="swordfish-4471")
    operator.is_told("A text was purged")
    watch_for(operator.page, "swordfish")
    if open_tab in "123":
        operator.sees("A text was purged", "dialog")
        operator.press("Escape")
    operator.press(*"1234567")
    operator.sees("Hidden since a purge")
    assert operator.page.evaluate("window.leaked") is False


def test_a_purge_takes_its_text_out_of_a_run_that_is_open(library, visit):
    calls = [call(f"echo {SECRET}"), call("make test")]
    library.agent.observe(calls, cwd="/work/shop", conversation="one")
    operator = visit().sign_in()
    operator.press("6")
    operator.sees("swordfish")
    library.forgetting.purge(match="swordfish-4471")
    operator.is_told("A text was purged")
    operator.sees("make test")
    assert "swordfish" not in operator.page.content()


def test_live_says_how_many_events_it_has_dropped(library, visit):
    operator = visit().sign_in()
    operator.press("7", "p")
    library.agent.observe([call(f"make {n}") for n in range(230)], cwd="/work/shop", conversation="one")
    operator.sees("Paused, with 230 new events")
    operator.press("p")
    operator.sees("the latest 200 of 230 events")
    operator.counts(".feed li", 200)


def test_live_shows_every_change_after_a_restore_that_it_did_not_see(library, visit, serve, clock):
    library.memories.add("Lunch is at noon.")
    backup = library.upkeep.backup()
    clock.advance(minutes=1)
    operator = visit().sign_in()
    operator.press("3", "p", "7")
    operator.counts(".feed li", 1)
    operator.expected.append("net::ERR_")
    operator.server.process.kill()
    expect(operator.page.locator("#offline")).to_be_visible()
    clock.advance(hours=2)
    library.upkeep.restore(backup)
    library.memories.add("Tea is at four.")
    library.memories.add("Supper is at eight.")
    serve("--port", operator.server.url.rpartition(":")[2])
    for text in ("A backup has replaced the store", "Tea is at four.", "Supper is at eight."):
        operator.sees(text)
    operator.counts(".feed li", 3)
    operator.press("u")  # the pin was c2, which is now another change
    operator.is_told("Nothing is left to undo")


def test_health_and_the_graph_follow_the_store(library, say, visit):
    say("Lunch is at noon.", "Tags are signed.")
    operator = visit().sign_in()
    operator.press("4")
    operator.sees("100", ".gauge .number")
    say("Tags are signed.")
    operator.sees("3 active")
    operator.sees("it has 1 thing to tidy")
    operator.press("5", "j")
    selected = operator.page.locator("aside .card .id").inner_text()
    say("Tea is at four.")
    operator.sees("4 memories")
    operator.sees(selected, "aside .card .id")


def test_a_long_measurement_shows_how_far_it_has_got(library, say, visit):
    say("Lunch is at noon.")
    operator = visit().sign_in()
    stage = {"stage": "Embedding", "done": 1200, "total": 5000}
    operator.page.route("**/stats/health/progress?", lambda route: route.fulfill(json=stage))
    with operator.delaying("stats/health?"):
        operator.press("4")
        operator.sees("Embedding · 1,200 of 5,000")
    operator.sees("100", ".gauge .number")
    expect(operator.page.locator(".measuring")).to_be_hidden()
