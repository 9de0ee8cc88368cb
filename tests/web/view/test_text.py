"""Whatever a memory, a scope, a tag, a file or a tool call holds, it stays text and stays in its box."""

import pytest

pytestmark = pytest.mark.slow

TAG = "<img src=x onerror=alert(1) data-injected>"
SQL = "'; DROP TABLE memories; --"
FORMULA = '=HYPERLINK("x"&A1)'
HOSTILE = f"{FORMULA} {TAG} </text><script data-injected>alert(2)</script> {SQL} <undo> &amp;"


def test_markup_sql_and_formulas_stay_text_everywhere(library, say, clock, visit, tmp_path):
    (folder := tmp_path / TAG / ".git").mkdir(parents=True)
    (path := folder.parent / "CLAUDE.md").write_text(f"# Shop\n\n## `{TAG}`\n\n")
    scope, fields = f"project:{TAG}", {"tags": (TAG, SQL)}
    for port in (8080, 9090):
        with path.open("a") as file:
            file.write(f"- The API `{TAG}` listens on port {port}.\n")
        library.sources.track([path])
        clock.advance(days=1)
    texts = [f"<b data-injected>{HOSTILE} Keep {days} days.\u202e" for days in (7, 14)]
    old, _ = say(*texts, scope=scope, **fields)
    library.dream()
    call = {"tool_name": f"mcp__{TAG}", "tool_input": {"q": TAG}, "error": f"Error: {TAG}"}
    library.agent.observe([call], cwd=str(folder.parent), conversation=TAG)
    library.memories.add(f"{TAG} was said meanwhile.", scope=scope, key="k", source=TAG)
    operator = visit().sign_in()
    operator.page.on("dialog", lambda alert: (operator.errors.append("a script ran"), alert.dismiss()))

    def reads(text, *places):
        for place in places:
            operator.sees(text, f"{place} >> nth=0")
        operator.counts("[data-injected], body script, main img[src=x]", 0)

    operator.search(SQL)
    reads(f"{HOSTILE} Keep 7 days.\\u202e", ".card .words")
    reads(TAG, ".row", ".sheet-heading", ".facts")
    reads(SQL, ".facts")
    operator.press("f")
    reads(scope, "dialog")
    operator.press("Escape", "e")
    reads(TAG, "dialog")
    operator.press("1")
    assert operator.page.locator("textarea").input_value() == texts[0].replace("\u202e", "⟨U+202E⟩")
    operator.page.keyboard.type(FORMULA)
    operator.press("Control+s")
    operator.is_told(f"Edited {old}")
    assert library.memories.get(old).text.replace(FORMULA, "") == texts[0].replace(FORMULA, "")
    operator.press("u")

    operator.search("port")
    reads(
        TAG, ".file figcaption", ".line.gone", ".facts div:has-text('Source')", ".facts div:has-text('Under')"
    )
    operator.press("a")
    reads(TAG, "#message")
    (tmp_path / "twin").hardlink_to(path)  # which bars the undo, with an error that names the file
    operator.press("u")
    reads(TAG, "#message:has(.bad)")
    operator.press("2")
    reads(TAG, ".detail", ".list")
    operator.press("3")
    reads(TAG, ".row", ".sheet-heading", ".words", ".facts")
    operator.search(TAG)
    reads(TAG[:15], ".list-heading")
    operator.press("4")
    reads(TAG, ".lines")
    operator.press("5")
    operator.search(old)
    reads("<b data-injected>", ".node.focus text", ".node.focus title", "aside .words", ".tie")
    operator.search(f"{TAG}?")
    reads(TAG, "#message")
    operator.press("6")
    reads(TAG, ".row", ".player h2", ".steps .literal", ".steps .bad")
    operator.press("ArrowRight")
    reads(TAG, ".scene .tie")
    operator.press("7")
    library.agent.observe([call], cwd=str(folder.parent), conversation=TAG)
    library.memories.add(HOSTILE)
    reads(TAG, ".feed .literal", ".feed .bad")
    reads(HOSTILE, ".feed")


def test_the_longest_texts_are_folded_and_spill_out_of_nothing(library, say, visit):
    word, prose = "w" * 256, "The nightly job copies every table to cold storage. " * 600
    scope = f"project:{word}"[:256]
    say(*(f"{prose}It keeps them for {days} days. {prose}" for days in (7, 14)), scope=scope, tags=(word,))
    library.dream()
    library.memories.add("x" * 65_000, scope=scope, tags=[word], key=word[:60], source=word)
    call = {"tool_name": "Bash", "tool_input": {"command": word}, "error": word}
    library.agent.observe([call], cwd=f"/{word[:200]}", conversation="one")
    operator = visit().sign_in()
    page, words = operator.page, operator.page.locator(".card .words").first
    assert "for 7 days" in words.inner_text() and len(words.inner_text()) < 600
    operator.press("Enter")
    assert len(words.inner_text()) > 2 * len(prose)
    operator.press("Enter")
    page.locator(".fold").first.click()
    assert len(words.inner_text()) > 2 * len(prose)

    library.memories.add("y" * 65_000, scope=scope)
    shown = ["Why", "yyy", "yyy", "Closest to fading", "Lately", "A run in", "yyy"]
    for number, text in enumerate(shown, 1):
        operator.press(str(number))
        operator.sees(text)
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert (number, width, operator.spills()) == (number, width, [])
