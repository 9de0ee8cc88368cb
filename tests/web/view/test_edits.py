import pytest

pytestmark = pytest.mark.slow

TEXT = "- Seed <img src=x> with `scripts/seed.sh`.\n- 🚢 Ship with `scripts/deploy.sh` on Mondays.\n"


def test_a_line_is_fixed_rewritten_or_removed_and_each_is_undone(drifted, visit):
    drifted.dream(TEXT)
    operator = visit().sign_in()
    operator.sees("shop/CLAUDE.md:1", ".sheet-heading h2")
    operator.sees("scripts/seed.sh", ".card del")
    operator.sees("tools/seed.sh", ".card ins")
    operator.sees("12 days ago")
    operator.counts(".detail img", 0)
    operator.press("d")
    operator.is_told("removing is not offered")
    operator.press("*")
    operator.sees("1 unfixed proposal left for you", "dialog")
    operator.press("Escape", "a")
    operator.is_told("Fixed shop/CLAUDE.md:1")
    operator.sees("There is no sure fix")
    operator.press("a")
    operator.page.keyboard.type("make ship")
    operator.page.keyboard.press("Control+s")
    operator.is_told("Rewrote shop/CLAUDE.md:2")
    assert drifted.notes.read_text().endswith("- 🚢 Ship with `make ship` on Mondays.\n")
    operator.press("u", "d")
    operator.is_told("Removed shop/CLAUDE.md:2")
    assert "Ship" not in drifted.notes.read_text()
    operator.press("u", "u")
    assert (drifted.notes.read_text(), operator.spills()) == (TEXT, [])


def test_the_graph_shows_all_that_is_said_about_a_name(say, visit):
    say("Orders are priced in `src/cart.py`.", "Never import `cart.py` from a migration.", "Tags are signed.")
    operator = visit().sign_in()
    operator.press("5")
    operator.search("cart.py")
    operator.sees("About cart.py")
    operator.counts(".canvas .node", 2)
    operator.counts(".canvas .edge.name", 1)
    operator.page.goto(f"{operator.server.url}/#/graph/about:src%2Fcart.py")
    operator.counts(".canvas .node", 1)


def test_an_agents_proposals_say_whose_they_are_and_their_words_stay_text(library, say, visit):
    old, new, stale = say("Tests run under Jest.", "Check with vitest.", "Pages are cached for 5 minutes.")
    why = "<img src=x> <accept>"
    update = {"label": "update", "memories": [old, new], "why": why}
    library.propose([update, {"label": "stale", "memories": [stale], "why": why, "fix": why}], by="claude")
    operator = visit().sign_in()
    for title in ("A later memory replaces", stale):
        operator.sees(title, ".sheet-heading h2")
        operator.sees("filed by claude", ".sheet-heading")
        operator.sees(why)
        operator.counts(".detail img, .sheet-heading .sure", 0)
        operator.press("a")
