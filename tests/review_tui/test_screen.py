from pathlib import Path

import pytest

from librarian.phrases import sparkline
from review_tui.commands import ANYWHERE, COMMANDS, HISTORY, MEMORIES, QUEUE, TABS, commands_for
from review_tui.screen import ReviewScreen
from review_tui.tabs.history_pane import HistoryPane
from review_tui.tabs.memories_pane import MemoriesPane
from review_tui.tabs.queue_pane import QueuePane
from review_tui.theme import starting_theme


def test_every_command_has_a_method_and_no_key_means_two_things():
    owners = {QUEUE: [QueuePane], HISTORY: [HistoryPane], MEMORIES: [MemoriesPane]}
    owners[ANYWHERE] = [ReviewScreen, QueuePane]
    for command in COMMANDS:
        assert any(hasattr(owner, f"do_{command.name}") for owner in owners[command.tab]), command
    for tab in TABS:
        keys = [key for command in commands_for(tab) for key in command.keys]
        assert len(keys) == len(set(keys))


async def test_help_lists_every_command_and_decides_nothing(crowded, review):
    async with review(crowded, size=(140, 70)) as operator:
        screen = await operator.press("question_mark", "a")
        assert [command.name for command in COMMANDS if command.help not in screen] == []
        assert "Keys" not in await operator.press("escape")
    assert crowded.queue.count() == 60


async def test_a_long_queue_offers_the_best_twenty_and_the_rest_is_a_key_away(crowded, review):
    ids = crowded.queue.ids()
    async with review(crowded) as operator:
        assert "The best 20" in await operator.sees()
        assert "m  Show 40 more proposals" in await operator.press(*"r" * 22)
        assert crowded.queue.ids() == ids[20:]
        assert f"{ids[20]} merge" in await operator.press("m")


async def test_only_the_rows_in_sight_are_read(crowded, review, monkeypatch):
    asked, get_many = [], crowded.queue.get_many
    monkeypatch.setattr(crowded.queue, "get_many", lambda ids: asked.extend(ids) or get_many(ids))
    async with review(crowded) as operator:
        await operator.press("m", "G", "k")
    assert 0 < len(set(asked)) < 30


async def test_an_empty_home_names_the_next_command_and_survives_every_key(library_at, review):
    async with review(library_at()) as operator:
        for tab, advice in zip("123", ("librarian demo", "librarian import", "librarian add"), strict=True):
            assert advice in await operator.press(tab)
            keys = [c.keys[0] for c in commands_for(TABS[int(tab) - 1]) if c.name != "quit"]
            await operator.press(*(key for pressed in keys for key in (tab, pressed, "escape")))
        assert operator.app.workspace.summary() == "Nothing changed; the queue is clear."


async def test_a_missed_night_is_in_sight(varied, library_at, review):
    async with review(library_at(days=3)) as operator:
        assert "3 nights missed" in await operator.sees()


async def test_a_text_is_never_markup_and_its_control_characters_show(awkward, review):
    async with review(awkward, size=(140, 40)) as operator:
        screens = [await operator.find("alerts"), await operator.press("e")]
        editor = await operator.press("1")
        await operator.press("!", "ctrl+s")
        screens += [await operator.press("2"), await operator.press("3", "slash", *"alerts", "enter")]
    for screen in screens:
        assert all(part in screen for part in ("[bold red]alerts[/]", r"\x1b[2J", r"\u202e"))
    assert "⟨U+001B⟩" in editor
    assert not any(character in screen for screen in [*screens, editor] for character in "\x1b\u202e")
    assert awkward.memories.get("m1").text == awkward.memories.get("m2").text + "!"


async def test_hundreds_of_copies_and_the_longest_text_fit_the_screen(awkward, review):
    async with review(awkward) as operator:
        screen = await operator.find("Squash")
        assert "retire ×299" in screen
        assert "298 more are retired too" in screen
        screen = await operator.find("漢字")
        assert "(enter shows all)" in screen
        assert "If accepted" in screen


async def test_a_click_picks_a_row_or_a_tab(crowded, review):
    async with review(crowded) as operator:
        await operator.sees()
        await operator.pilot.click(offset=(20, 4))
        assert f"{crowded.queue.ids()[2]} merge" in await operator.sees()
        await operator.pilot.click(offset=(15, 0))
        assert "[2 History]" in await operator.sees()


@pytest.mark.parametrize(("colours", "theme"), [("0;15", "day"), ("15;0", "night"), ("", "night")])
def test_the_theme_follows_the_terminal(colours, theme):
    assert starting_theme({"COLORFGBG": colours}) == theme


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs/reference/review.md").read_text(encoding="utf-8")
    rows = [f"| {' '.join(f'`{cap}`' for cap in c.caps)} | {c.help} |" for c in COMMANDS]
    assert [row for row in rows if row not in manual] == []


async def test_the_header_shows_the_health_trend(varied, review):
    before = varied.status().health[-1]
    varied.queue.accept_each(varied.queue.needing_no_pick(varied.queue.ids()))
    varied.dream()
    after = varied.status().health[-1]
    async with review(varied) as operator:
        header = (await operator.sees()).splitlines()[0]
    assert before < after
    assert f"health {sparkline([before, after])} {after}" in header
