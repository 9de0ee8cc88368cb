"""How one text is read, and how two are lined up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.judge.compare.comparison import compare
from librarian.judge.compare.focus import focus
from librarian.judge.compare.signals import text_signals
from librarian.judge.compare.substitution import event_name
from librarian.judge.text.statement import Statement


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("90 minutes", "1.5 hours"),
        ("half an hour", "1800s"),
        ("two weeks", "14 days"),
        ("2048 MB", "2 GB"),
        ("twenty five retries", "25 retries"),
        ("10,000 rows", "10k rows"),
        ("at 5 pm", "at 17:00"),
        ("Postgres", "PostgreSQL"),
    ],
)
def test_one_value_in_two_spellings_is_one_value(one, other):
    pair = compare(f"Limit: {one}.", f"Limit: {other}.")
    assert pair.same_words
    assert not pair.values_differ


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("Logs are kept for 14 days.", "Logs are kept for 30 days.", ("14 days", "30 days")),
        ("Target Python 3.1.", "Target Python 3.10.", ("3.1", "3.10")),
        ("`bun install` fetches packages", "`pnpm install` fetches packages", ("bun", "pnpm")),
        ("Lint with `bun run lint`", "Lint with `pnpm run lint`", ("bun", "pnpm")),
        ("Routes are in `src/routes.py`", "Routes are in `app/routes.py`", ("src/", "app/")),
        ("The timeout is 5s.", "The timeout was raised from 5s to 20s.", ("5s", "20s")),
        ("Pass `-q` to it.", "Pass `-Q` to it.", ("-q", "-Q")),
        ("Lint before the build.", "Lint after the build.", ("before", "after")),
        ("缓存保留7天。", "缓存保留14天。", ("7天", "14天")),
    ],
)
def test_a_substitution_is_cut_down_to_what_changed(old, new, change):
    pair = compare(old, new)
    assert pair.clash
    assert pair.substitution() == change


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Cache the results.", "Don't cache the results."),
        ("Wir nutzen Docker.", "Wir nutzen Docker nicht."),
        ("我们使用缓存。", "我们不使用缓存。"),
        ("Telemetry is enabled.", "Telemetry is disabled."),
        ("✅ Amend pushed commits", "❌ Amend pushed commits"),
        ("Copy a.txt to b.txt", "Copy b.txt to a.txt"),
        ("Keep it if `size > max`", "Keep it if `size < max`"),
    ],
)
def test_the_same_words_with_another_sense_clash(old, new):
    assert compare(old, new).clash


@pytest.mark.parametrize(
    ("old", "new"),
    [("Telemetry is not enabled.", "Telemetry is disabled."), ("Run lint and tests.", "Run tests and lint.")],
)
def test_a_double_negative_or_a_reordered_list_is_no_clash(old, new):
    assert not compare(old, new).clash


@pytest.mark.parametrize(
    ("was", "now", "name"),
    [
        ("Bun", "pnpm", "bun → pnpm"),
        ("runBunTests", "runPnpmTests", "bun → pnpm"),
        ("ci/bun/", "ci/pnpm/", "bun → pnpm"),
        ("src/", "app/", "src/ → app/"),
        ("v1.20", "v1.21", "v1.20 → v1.21"),
        ("-q", "-Q", "-q → -Q"),
    ],
)
def test_one_event_has_one_name(was, now, name):
    assert event_name(was, now) == name


def test_a_number_that_names_a_thing_is_a_qualifier():
    assert compare("Shard 1 is full.", "Shard 2 is full.").qualifiers
    assert not compare("The limit is 1.", "The limit is 2.").qualifiers


def test_a_habit_is_not_news():
    assert Statement("We removed the logs.").changed
    assert not Statement("Logs are removed weekly.").changed


@pytest.mark.parametrize("separator", [". ", " "], ids=["sentences", "one sentence"])
def test_long_texts_are_cut_down_to_where_they_differ(separator):
    steps = separator.join(f"check the gauge of tank {number}" for number in range(2_000))
    old, new = focus(f"{steps}{separator}vent at 4 bar", f"{steps}{separator}vent at 6 bar")
    assert old.endswith("vent at 4 bar")
    assert new.endswith("vent at 6 bar")
    assert len(old) < 120


@given(st.text(max_size=60), st.text("ab 1.,`:-/不é", max_size=30), st.text(max_size=10))
def test_any_two_texts_give_the_same_signals_in_the_same_order(one, other, shared):
    names = list(text_signals(compare("a", "b")))
    pair = compare(shared + one, shared + other)
    assert list(text_signals(pair)) == names
    assert all(pair.substitution() or ("no", "change"))
