import pytest

OLD, NEW = "The API listens on port 8080.", "The API listens on port 9090."


@pytest.fixture
def tracked(library, clock, tmp_path, monkeypatch):
    """Writes each step's lines to the end of its file, a month after the last, and dreams."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))

    def grow(*steps):
        for name, text in steps:
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            library.sources.track([path])  # a line is dated only if it is seen to arrive
            with path.open("a") as file:
                file.write(text)
            library.sources.track([path])
            clock.advance(days=30)
        library.dream()
        return [tmp_path / name for name, _ in steps]

    return grow


def lines_with(screen, *parts):
    return [line for line in screen.splitlines() if all(part in line for part in parts)]


async def test_the_diff_shows_at_80_by_24_before_the_edit_and_undo_restores_the_file(
    tracked, library, review
):
    path, _ = tracked(
        ("shop/CLAUDE.md", f"# Shop\n\n- Money is kept in cents.\n- {OLD}\n"),
        ("shop/CLAUDE.md", f"- {NEW}\n"),
    )
    before = path.read_text()
    async with review(library) as operator:
        screen = await operator.sees()
        assert lines_with(screen, "shop/CLAUDE.md:4", "shop/CLAUDE.md:5")
        assert lines_with(screen, f"4 [-] - {OLD}")
        assert "Why" in screen
        assert "Careful" not in screen
        assert path.read_text() == before
        assert "Edited shop/CLAUDE.md" in await operator.press("a")
        assert path.read_text() == before.replace(f"- {OLD}\n", "")
        assert lines_with(await operator.press("2"), f"4 [-] - {OLD}")
        await operator.press("u")
    assert path.read_text() == before


async def test_a_contested_pair_shows_the_diff_of_the_pick_before_it_edits(tracked, library, review):
    (path,) = tracked(("shop/CLAUDE.md", f"- {OLD}\n- {NEW}\n"))
    async with review(library) as operator:
        assert lines_with(await operator.press("a", "1"), f"2 [-] - {NEW}")
        assert NEW in path.read_text()
        await operator.press("a")
    assert path.read_text() == f"- {OLD}\n"


async def test_keeping_the_other_line_shows_its_diff_first(tracked, library, review):
    path, _ = tracked(("shop/CLAUDE.md", f"- {OLD}\n"), ("shop/CLAUDE.md", f"- {NEW}\n"))
    async with review(library) as operator:
        assert lines_with(await operator.press("o"), f"2 [-] - {NEW}")
    assert NEW in path.read_text()


async def test_a_line_that_cannot_go_says_why_and_accept_opens_the_editor(tracked, library, review):
    path, _ = tracked(
        ("shop/CLAUDE.md", f"- {OLD}\n  ```\n  serve --verbose\n  ```\n"), ("shop/CLAUDE.md", f"- {NEW}\n")
    )
    before = path.read_text()
    async with review(library) as operator:
        screen = await operator.sees()
        assert "Needs edit" in screen
        assert "Change “8080” to “9090”." in screen
        assert "nested" in screen
        assert "Edit shop/CLAUDE.md:1" in await operator.press("a")
        await operator.press(*["backspace"] * 5, *"9090.", "ctrl+s")
    assert path.read_text() == before.replace("8080", "9090")


async def test_a_successor_that_the_files_agent_does_not_read_is_a_warning(tracked, library, review):
    tracked(("shop/AGENTS.md", f"- {OLD}\n"), ("shop/CLAUDE.md", f"- {NEW}\n"))
    async with review(library) as operator:
        assert "Codex will not read m2" in await operator.sees()


async def test_accepting_a_notice_changes_no_file(tracked, library, review):
    paths = tracked(("claude/CLAUDE.md", f"- {OLD}\n"), ("shop/CLAUDE.md", f"- {NEW}\n"))
    async with review(library) as operator:
        screen = await operator.sees()
        assert lines_with(screen, "this project", "everywhere")
        assert "only acknowledges" in screen
        assert "retires neither" in await operator.press("o")
        assert "Both lines stay" in await operator.press("a")
    assert [path.read_text() for path in paths] == [f"- {OLD}\n", f"- {NEW}\n"]
    assert library.queue.count() == 0


async def test_retiring_a_topic_file_shows_its_index_too(tracked, library, review):
    top = "---\nname: port\ndescription: The port\ntype: project\n---\n"
    tracked(
        ("shop/memory/MEMORY.md", "- [Port](old.md) — the port\n- [Port, again](new.md) — the port\n"),
        ("shop/memory/old.md", f"{top}{OLD}\n"),
        ("shop/memory/new.md", f"{top}{NEW}\n"),
    )
    async with review(library) as operator:
        screen = await operator.sees()
        assert "memory/old.md is deleted" in screen
        assert lines_with(screen, "1 [-] - [Port](old.md)")
        assert lines_with(await operator.press("enter", "J", "J", "J"), f"6 [-] {OLD}")


async def test_a_file_edited_under_the_screen_is_not_overwritten(tracked, library, review):
    path, _ = tracked(("shop/CLAUDE.md", f"- {OLD}\n"), ("shop/CLAUDE.md", f"- {NEW}\n"))
    async with review(library) as operator:
        await operator.sees()
        path.write_text(edited := f"- The admin API listens on port 8080.\n- {NEW}\n")
        assert "outdated" in await operator.press("a")
    assert path.read_text() == edited
