"""What the presenter promises, as the terminal and the command line draw it."""

import sqlite3

import pytest

from librarian.library import Record

FILLER = "which every service in the fleet has to agree on before it is deployed anywhere at all, " * 3
ROWS = "| Job | Command |\n| --- | --- |\n| Seed | `scripts/seed.sh` |\n| Reseed | `scripts/seed.sh -f` |\n"


async def test_the_queue_takes_one_project_at_a_time_and_says_when_the_likely_ones_are_done(varied, review):
    with sqlite3.connect(varied.home / "librarian.db") as database:
        database.execute("UPDATE proposals SET priority = id * 3 % 7")
        database.execute("UPDATE proposals SET tier = 'maybe' WHERE scope = 'project:contest'")

    def runs(ids):
        scopes = [proposal.scope for proposal in varied.queue.get_many(ids)]
        return sum(a != b for a, b in zip(scopes, ["", *scopes], strict=False))

    ids = varied.review.listing().opening
    assert (runs(ids), ids[0]) == (3, varied.queue.ids()[0]) and runs(varied.queue.ids()) > 3
    async with review(varied, size=(140, 30)) as operator:
        assert "supersede chain Backups" in await operator.sees()
        screen = await operator.press(*"r" * len(ids))
    assert "The likely ones are done" in screen and "Show 1 doubtful proposal" in screen


async def test_a_long_line_shows_its_change_reason_and_diff_at_80_by_24(drifted, library, review):
    drifted.dream(f"- Seed the database, {FILLER}with `scripts/seed.sh`, {FILLER}first.\n")
    async with review(library) as operator:
        screen = await operator.sees()
    assert [
        part for part in ("[-scripts/seed.sh-]", "{+tools/seed.sh+}", "renamed") if part not in screen
    ] == []
    assert any("1 [+]" in line and "tools/seed.sh" in line for line in screen.splitlines())


async def test_a_group_that_edits_a_file_shows_its_whole_diff_first(drifted, library, review):
    drifted.dream(ROWS)
    before = library.history.count()
    async with review(library) as operator:
        screen = await operator.press("A")
        assert "3 [+] | Seed | `tools/seed.sh` |" in screen and "4 [+] | Reseed | `tools/" in screen
        await operator.press("enter")
        assert (drifted.notes.read_text(), library.history.count()) == (ROWS, before)
        await operator.press("A", "y")
    assert drifted.notes.read_text() == ROWS.replace("scripts", "tools")


def test_the_command_line_prints_a_groups_diff_and_asks_only_a_terminal(drifted, cli, monkeypatch):
    drifted.dream(ROWS)
    with monkeypatch.context() as patch:
        patch.setattr("librarian.cli.daily.queue.has_terminal", lambda: True)
        asked = cli("accept", "p1", "--group")
    assert "+| Reseed | `tools/seed.sh -f` |" in asked.err and "Accept 2 proposals?" in asked.err
    assert drifted.notes.read_text() == ROWS
    assert len(cli("accept", "p1", "--group", "--json").json) == 2


async def test_lines_of_a_file_lead_with_their_place_and_have_no_use_strength_or_date(
    library, review, cli, tmp_path
):
    (path := tmp_path / "CLAUDE.md").write_text(
        "- The API listens on port 8080.\n- The API listens on port 9090.\n"
    )
    library.sources.track([path])
    library.dream()
    with library._context.database.write() as connection:
        connection.exec_driver_sql("UPDATE memories SET created_at = NULL")
    async with review(library, size=(140, 40)) as operator:
        screens = [await operator.sees(), await operator.press("a"), await operator.press("escape", "3")]
    screens += [cli(*command.split()).out for command in ("pending", "show p1", "show m1")]
    for screen in screens:
        assert "CLAUDE.md:" in screen
        assert [word for word in ("never used", "trength", "None") if word in screen] == []
    assert cli("pending").out.split()[0].endswith("CLAUDE.md:1")


@pytest.mark.sqlite_only("`library_at` has the shipped settings, and so a SQLite store")
@pytest.mark.parametrize(("cause", "title"), [("harmful", "Marked harmful"), ("faded", "Faded")])
async def test_an_archive_proposal_is_titled_by_its_cause(library_at, review, cli, cause, title):
    library = library_at(decay="ask")
    library.import_records([Record(text="Skip the tests.", confidence=0.1)], source="notes")
    if cause == "faded":
        library.dream()
    else:
        for _ in range(2):
            library.memories.feedback("m1", useful=False)
    async with review(library) as operator:
        screen = await operator.sees()
    assert title in screen and f"[{cause}]" in screen and cli("pending").out.startswith(title)


async def test_the_selected_memory_stays_selected_when_the_rows_shift(library, say, review):
    _, middle, last = say("Use tabs.", "Ship on Mondays.", "Tags are signed.")
    async with review(library) as operator:
        await operator.press("3", "j")
        library.memories.archive(last)
        operator.app.screen.look_again()
        await operator.press("p")
        assert "1 memory" in await operator.find("mondays ship")
    assert library.memories.get(middle).pinned
