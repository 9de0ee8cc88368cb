"""Signing in, live events, and a server that goes away."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

CALL = {"tool_name": "Bash", "tool_input": {"command": "make test"}}


def test_only_an_operators_token_opens_the_page_and_only_until_it_is_revoked(varied, visit):
    operator = visit()
    page, server = operator.page, operator.server
    operator.expected.append("status of 401")

    def type_in(token):
        expect(page.get_by_label("Operator token")).to_be_focused()
        page.keyboard.insert_text(token)
        page.keyboard.press("Enter")

    page.goto(server.url)
    for token, why in (
        (server.agent_token, "an agent's token"),
        ("00ff", "is wrong"),
        ("ключ", "not a token"),
    ):
        type_in(token)
        operator.sees(why, "#sign-in-trouble")
    assert {url.partition("/api/")[2] for url in operator.requests} == {"", "whoami?"}

    type_in(varied.tokens.issue("operator:ana"))
    operator.settle()
    operator.press("a")
    assert varied.history.log(limit=1)[0].actor == "operator:ana"
    operator.sees("Backups")
    operator.press("?")
    varied.tokens.revoke("operator:ana")
    operator.sees("revoked", "#sign-in-trouble")
    assert "Backups" not in page.content()

    type_in(server.operator_token)
    operator.sees("Backups")
    operator.settle()
    operator.press("q")
    with page.expect_navigation():
        page.keyboard.press("y")
    expect(page.locator("#sign-in")).to_be_visible()

    operator.sign_in()
    assert server.operator_token not in page.url
    page.reload()
    operator.sees("Backups")
    assert page.context.cookies() == []
    assert [url for url in operator.requests if server.operator_token in url] == []


def test_a_count_that_comes_late_does_not_replace_a_newer_one(varied, visit):
    first, second, *_ = varied.queue.ids()
    operator = visit().sign_in()
    # The next count is read at once, and handed over only by `arrive()`.
    operator.page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (url, options) => {
            if (url !== "/api/stats?") return real(url, options);
            window.fetch = real;
            const body = await (await real(url, options)).json();
            await new Promise((resume) => (window.arrive = resume));
            return { ok: true, json: async () => body };
        };
    }""")
    varied.queue.reject(first)
    operator.page.evaluate("async () => { while (!window.arrive) await new Promise(requestAnimationFrame); }")
    varied.queue.reject(second)
    operator.sees("4", "#tabs .badge")
    operator.page.evaluate("() => (arrive(), new Promise(requestAnimationFrame))")
    assert operator.page.locator("#tabs .badge").inner_text() == "4"


def test_every_event_shows_and_none_is_missed_while_the_server_is_away(varied, visit, serve):
    operator = visit().sign_in()
    feed, first = ".feed li", varied.queue.ids()[0]
    operator.press("7")
    operator.sees("All is quiet")
    varied.memories.add("Lunch is at noon.")
    varied.agent.observe([CALL], cwd="/work/shop", conversation="one")
    operator.sees("Lunch is at noon.")
    operator.sees("make test")
    operator.press("p")
    varied.memories.add("Tea is at four.")
    operator.sees("Paused, with 1 new event")
    operator.counts(feed, 2)
    operator.press("p")
    operator.counts(feed, 3)

    operator.press("1")
    operator.expected.append("net::ERR_")
    operator.server.process.kill()
    expect(operator.page.locator("#offline")).to_be_visible()
    operator.press("a")
    operator.is_told("The server does not answer")
    operator.press("5")
    varied.memories.add("Supper is at eight.")
    varied.dream()
    serve("--port", operator.server.url.rpartition(":")[2])
    operator.is_told("Connected again")
    expect(operator.page.locator("#offline")).to_be_hidden()
    operator.sees("Lately disputed")
    operator.press("7")
    operator.sees("Supper is at eight.")
    operator.sees("Dream d2 ended")
    operator.counts(f"{feed}:has-text('Lunch is at noon.')", 1)

    assert varied.queue.get(first).state == "pending"
    operator.press("1", "a")
    assert varied.queue.get(first).state == "accepted"
