"""What a later text does and does not take away from an earlier one. None of these was fitted on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.domain.pairs import Label
from librarian.judge.compare.comparison import compare
from librarian.judge.compare.edits import brings_no_news, drops_an_item
from librarian.judge.compare.signals import text_signals
from librarian.judge.compare.substitution import group_of
from librarian.judge.text.statement import Statement, unstamped
from tests.dream.test_examiner import examine, likely, said

KILN = "The kiln controller is written in Rust."


def outcome(old, new, dated=True):
    return likely(examine(said(old, new, dated=dated)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Sync the till with `till sync --offline` at closing.",
            "Sync the till with `till sync` at closing.",
        ),
        ("The shop takes Visa and Amex.", "The shop takes Visa."),
        ("We intend to keep the stock list in Airtable.", "We keep the stock list in Airtable."),
        ("Back the till up before closing.", "Back the till up before closing (obsolete)."),
        ("Back the till up before closing.", "~~Back the till up before closing.~~"),
        ("A class costs $40.", "A class costs £40."),
        ("A class needs at least 6 pupils.", "A class needs at most 6 pupils."),
        ("Glaze the rim, not the foot.", "Glaze the foot, not the rim."),
        ("The shelf holds 40 mugs (verified 2026-01-05).", "The shelf holds 55 mugs (verified 2026-04-11)."),
        ("As of May the site has 2 kilns.", "As of October the site has 3 kilns."),
        ("Start the till with `TAX_MODE=gross` in shops.", "Start the till with `TAX_MODE=net` in shops."),
        ("Keep `rounding: true` in the till's file.", "Keep `rounding: false` in the till's file."),
        ("Add a glaze recipe with poetry add.", "Add a glaze recipe with uv add."),
        ("We plan to fire the kiln at 1200 degrees.", "We plan to fire the kiln at 1260 degrees."),
        ("The jig used to trim lids needs 4 clamps.", "The jig used to trim lids needs 6 clamps."),
        ("A firing lasts 9 hours.", "A firing lasts 9 hours; extended to 11 hours."),
        ("The till runs Java 17 and has not been moved to Java 21.", "The till runs Java 21."),
        ("Wax the foot before glazing.", "Wax the foot after glazing."),
        ("Ines maintains the booking page.", "Kofi maintains the booking page."),
        ("The till used to listen on port 7000.", "The till listens on port 7000."),
        ("窑炉最多放十件作品。", "窑炉最多放三十件作品。"),
    ],
)
def test_the_later_text_wins(old, new):
    assert outcome(old, new) == [("m0", "m1", Label.UPDATE)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (KILN, "We have not moved the kiln controller from Rust to Zig."),
        (KILN, "The kiln controller used to be written in Python."),
        (KILN, "We discussed writing the kiln controller in Zig, but decided against it."),
        (KILN, "TODO: rewrite the kiln controller in Zig."),
        ("A firing lasts 9 hours.", "Should a firing last 11 hours?"),
        ("A firing lasts 9 hours.", "Someone suggested that a firing should last 11 hours."),
        ("The till runs on Debian 11.", "The till also runs on Debian 12."),
    ],
)
def test_what_is_only_mentioned_or_added_retires_nothing(old, new):
    assert outcome(old, new) == outcome(old, new, dated=False) == []


@pytest.mark.parametrize(
    "new",
    [
        "A firing used to last 9 hours, and now lasts 11 hours.",
        "We tried a firing of 11 hours and stuck with it.",
        "We considered 10 hours, but a firing lasts 11 hours.",
    ],
)
def test_news_beside_an_aside_is_still_news(new):
    pair = compare("A firing lasts 9 hours.", new)
    assert not brings_no_news(pair) and pair.substitution() == ("9 hours", "11 hours")


@pytest.mark.parametrize(
    "text",
    [
        "Wax is used to mask the foot.",
        "The brush used to apply wax is kept in Room 2.",
        "Cone 6 is considered mid-range.",
        "The suggested firing takes 9 hours.",
        "Previously fired pots go on Shelf 3.",
        "The left shelf is for glazed pots.",
        "The shop keeps replicas of its moulds.",
    ],
)
def test_words_that_only_look_like_an_aside_or_a_change(text):
    assert not Statement(text).mentioned and not Statement(text).changed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Format with Ruff.", "Format with Ruff, not Black."),
        ("The till runs Debian 12.", "The till runs Debian 12 (upgraded in May)."),
        ("The till is built with Flask and Postgres.", "The till is built with Flask."),
        ("Don't fire on Sundays.", "Don't fire on Sundays. **Why:** nobody is in to watch the kiln."),
        ("Remember to vent the kiln.", "Don't forget to vent the kiln."),
        ("The shelf holds 40 mugs.", "The shelf holds 40 mugs (checked 3 May 2026)."),
        ("失败后重试3次。", "失败后重试三次。"),
        ("Der Ofen fasst 2.000 Fliesen.", "Der Ofen fasst 2000 Fliesen."),
    ],
)
def test_texts_that_agree_are_no_conflict(old, new):
    assert [label for *_, label in outcome(old, new)] == [Label.DUPLICATE]


@pytest.mark.parametrize(
    "text",
    [
        "Last updated: 2026-03-03",
        "The kiln was checked on 3 May.",
        "Checked may mean inspected.",
        "The shop closes as of June.",
    ],
)
def test_a_date_that_is_the_news_stays(text):
    assert unstamped(text) == text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Lint changed files with Flake8.", "Lint files with Ruff."),
        ("Lint with Ruff.", "Lint with Flake8 (outdated)."),
        ("We no longer use Redis.", "We use Redis again."),
    ],
)
def test_without_times_doubtful_wording_picks_no_winner(one, other):
    assert {link.verdict.label for link in examine(said(one, other, dated=False)).links} <= {Label.CONTESTED}


@pytest.mark.parametrize(
    ("old", "new", "group"),
    [
        ("Retries are capped at 3.", "Retries are capped at 5.", "capped 3 → 5"),
        ("The studio has 3 wheels.", "The studio has 5 wheels.", "studio 3 → 5"),
        ("Build with Node 18.", "Build with Node 20.", "node 18 → 20"),
        ("It needs Node.js 18.", "It needs Node.js 20.", "node 18 → 20"),
        ("Open port 8080.", "Open port 9090.", "8080 → 9090"),
        ("Commit `yarn.lock` too.", "Commit `pnpm-lock.yaml` too.", "yarn → pnpm"),
    ],
)
def test_a_group_is_one_event(old, new, group):
    assert group_of(compare(old, new)) == group


_PIECES = """considering tried used to plan moved not from as of May TODO : ? , ( ) ~~ also owns
    5 9 hours at least Rust Zig and A=1 A=2 `x` obsolete formerly was 十"""
_JUMBLES = st.lists(st.sampled_from(_PIECES.split()), max_size=8).map(" ".join)


@given(_JUMBLES, _JUMBLES, _JUMBLES)
def test_any_jumble_of_cues_can_be_read(shared, one, other):
    pair = compare(f"{shared} {one}", f"{shared} {other}")
    assert text_signals(pair).keys() == text_signals(compare("a", "b")).keys()
    assert pair.old.untrue <= pair.old.mentioned <= pair.old.by_key.keys()
    assert pair.lost or not drops_an_item(pair)
    assert group_of(pair) != ""
