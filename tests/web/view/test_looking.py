"""The tabs that only show: charts, the graph and playback, and every tab of an empty store."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from librarian.library import QueueFilter

pytestmark = pytest.mark.slow


def test_the_charts_and_the_graph_show_the_store(varied, say, visit):
    say("The API is written in Go and listens for gRPC.", scope="project:pair", confidence=0.32)
    (chain,) = varied.queue.ids(QueueFilter(scope="project:chain"))
    (pair,) = varied.queue.ids(QueueFilter(scope="project:pair"))
    varied.queue.accept(chain)
    operator = visit().sign_in()
    page = operator.page
    operator.press("4")
    operator.sees(str(operator.server.operator.get("/api/stats/health").json()["score"]), ".gauge .number")
    operator.counts(".chart", 4)
    operator.counts(".chart rect.bar", 2)
    operator.sees("written in Go", ".lines li:first-child")
    strength = page.get_by_role("group", name="Active memories by strength")
    strength.focus()
    operator.press(*["ArrowRight"] * 7)
    expect(strength.locator(".readout")).to_have_text("Strength 0.30 to 0.35Can fade1Never fade0")
    operator.press("J")
    assert page.locator(".dashboard").evaluate("element => element.scrollTop") > 0

    operator.press("5")
    for kind, count in {"superseded": 2, "merged": 1, "conflict": 5}.items():
        operator.counts(f".canvas .edge.{kind}", count)
    page.locator("[data-id=m4] .body").click()
    operator.sees("superseded by", "aside")
    operator.search("m1")
    operator.sees("Around m1")
    operator.counts(".node", 3)
    operator.sees("9090", ".tie:has-text('conflicts with')")
    operator.sees("written in Go", ".tie:has-text('alike')")
    page.get_by_role("link", name=f"Review {pair}").press("Enter")
    operator.sees(f"{pair} · project:pair", ".detail")


def test_a_run_plays_to_its_end_and_can_be_stepped_through(library, clock, visit):
    def work(command, **more):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, **more}
        library.agent.observe([call], cwd="/nowhere/shop", conversation="one")
        clock.advance(seconds=2)

    work("bun test", error="bun: command not found")
    library.memories.add("Use pnpm, not bun.")
    clock.advance(seconds=2)
    work("pnpm test")
    operator = visit().sign_in()
    now, known = ".steps [aria-current]", ".scene .part"
    operator.press("6")
    operator.sees("2 tool calls · 1 failed", ".player")
    operator.sees("bun: command not found", now)
    operator.sees("None is known", known)
    operator.press("Space")
    operator.sees("pnpm test", now)
    operator.sees("Play", ".toggle")
    operator.sees("Use pnpm, not bun.", known)
    operator.press("ArrowLeft")
    operator.sees("Step 2 of 3 · 0:02 of 0:04")
    operator.press("0")
    operator.sees("None is known", known)


def test_an_empty_store_says_what_to_do_on_a_phone_and_the_theme_is_kept(visit):
    operator = visit(viewport={"width": 390, "height": 800}, color_scheme="light").sign_in()
    page = operator.page
    advice = ["librarian import"] * 5 + ["librarian setup", "All is quiet"]
    for number, words in enumerate(advice, 1):
        operator.press(str(number))
        operator.sees(words)
        assert operator.spills() == []
        operator.press(*"jGkaRxeu", "Enter", "Enter", "Space", "?")
        expect(page.locator("dialog h2")).to_be_in_viewport()
        operator.press("Escape")

    def ground():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = ground()
    operator.press("t")
    dark = ground()
    page.reload()
    operator.settle()
    assert light != dark == ground()


def test_health_shows_what_each_agent_loads_at_a_start(library, visit, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface"))
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/AGENTS.md").write_text(f"# {'x' * 1021}\n" * 40)
    library.sources.track([tmp_path / "shop"])
    operator = visit().sign_in()
    operator.press("4")
    row = operator.page.locator(".panel", has_text="At every start").locator(
        "tr.tone-caution", has_text="Codex"
    )
    expect(row).to_contain_text("project:shop")
    expect(row).to_contain_text("2,048 cut")
    assert operator.spills() == []
