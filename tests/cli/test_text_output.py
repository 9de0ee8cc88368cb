import os

import pytest

from librarian.library import Library

HOSTILE = "[bold red]x[/] \x1b[2J\x1b]0;title\x07 \u202eevil\rover"


@pytest.fixture
def morning(cli, say):
    say("Use tabs.", "Use tabs.", "The API listens on port 8080.", "The API listens on port 9090.")
    return cli("dream")


def test_the_report_says_what_was_done_what_waits_and_how_to_undo_it(morning):
    for line in (
        "Merged 1 exact copy.",
        "Queued 1 proposal: 1 to supersede.",
        "librarian review",
        "rollback d1",
    ):
        assert line in morning.out


def test_show_tells_a_memorys_story(cli, morning):
    assert "m3 is superseded by m4." in cli("show", "p1").out
    cli("accept", "p1")
    cli("edit", "m4", "The API listens on port 9191.")
    story = cli("show", "m4").out
    assert "was: The API listens on port 9090." in story
    assert "[superseded] The API listens on port 8080." in story.partition("Chain")[2]
    assert "active → superseded by m4" in cli("show", "c3").out
    assert "merged exact copies: m1, m2" in cli("show", "d1").out


def test_list_filters(cli):
    cli("add", "Use tabs.", "--tag", "Style", "--pin")
    cli("add", "Ship on Mondays.", "--scope", "project:shop", "--type", "procedure", "--tag", "style-guide")
    cli("add", "Das Büro schließt früh.")
    cli("archive", "m3")
    wanted = {
        "--tag style": ["m1"],
        "--pinned": ["m1"],
        "--scope Project:shop": ["m2"],
        "--type procedure": ["m2"],
        "--state archived": ["m3"],
        "--all --text BÜRO": ["m3"],
        "--limit 1": ["m1"],
    }
    assert {
        flags: [m["id"] for m in cli("list", *flags.split(), "--json").json] for flags in wanted
    } == wanted


def test_a_memorys_text_never_commands_the_terminal(cli, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_DREAM__DUPLICATES", "ask")
    for _ in range(2):
        cli("add", HOSTILE, "--tag", HOSTILE, "--scope", "project:\x1b[2J")
    cli("dream")
    for command in ("list", "show m1", "show c1", "show p1", "pending", "log", "list --json"):
        shown = cli(*command.split()).out
        assert "[bold red]x[/]" in shown
        assert not set(shown) & set("\x1b\x07\r\u202e")


def test_export_replaces_a_file_only_when_told_to(cli, morning, tmp_path):
    path = tmp_path / "all.csv"
    assert cli("export", path, "--json").json["exported"] == 4
    path.write_text("mine")
    assert (cli("export", path).code, path.read_text()) == (1, "mine")
    assert cli("export", path, "--yes").code == 0
    assert (path.read_text().count("Use tabs."), path.stat().st_mode & 0o077) == (2, 0)
    assert len(cli("export").out.splitlines()) == len(cli("export", "--json").json) == 4


def test_review_without_a_terminal_points_to_pending(cli):
    run = cli("review")
    assert (run.code, "librarian pending" in run.err) == (1, True)


@pytest.mark.parametrize("command", ["list --text", "list --source", "pending --text", "blame"])
def test_a_filter_that_is_not_unicode_is_refused_in_words(cli, say, command):
    say("Use tabs.")
    run = cli(*command.split(), "caf\udce9")
    assert (run.code, "not valid Unicode" in run.err) == (1, True), run.err


@pytest.mark.parametrize("format", ["csv", "json", "jsonl"])
def test_an_export_to_stdout_holds_no_escape_and_imports_back(cli, library, tmp_path, format):
    texts = [HOSTILE, "=1\x9b2J", '"quoted"', '\'"\\u001b"', "two\r\nlines, é"]
    for text in texts:
        library.memories.add(text, tags=["a, b"])
    shown = cli("export", "--format", format).out
    assert not set(shown.replace("\r\n", "")) & set("\x1b\x07\r\x9b\u202e")
    (piped := tmp_path / f"piped.{format}").write_bytes(shown.encode())
    cli("export", named := tmp_path / f"named.{format}")
    for file in (piped, named):
        with Library(tmp_path / file.stem) as other:
            other.import_files([file])
            assert [(m.text, m.tags) for m in other.memories.find()] == [(text, ("a, b",)) for text in texts]


def test_nor_does_one_to_a_terminal_that_is_named(cli, say):
    say(HOSTILE)
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb"):
        assert cli("export", os.ttyname(terminal), "--format", "csv").code == 0
        assert b"\\u001b[2J" in shown.read(4096)
