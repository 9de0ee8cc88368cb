"""What a newcomer sees: a short help, and empty states that name the next step."""

import os
import subprocess
import sys

import pytest
import typer

from librarian.cli.app import build_app

EVERY = list(typer.main.get_command(build_app()).commands)


def test_help_fits_one_screen_and_leads_to_every_command(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("--help").out.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    named = [line.split()[0] for line in lines[lines.index("Commands:") + 1 :]]
    assert "commands" in named and set(named) < set(EVERY)
    assert sorted(name for subject in cli("commands", "--json").json.values() for name in subject) == sorted(
        EVERY
    )
    assert "<bool>" not in cli("dream", "--help").out


@pytest.mark.long
def test_no_usage_line_doubles_its_brackets_or_dots(cli):
    usages = [cli(command, "--help").out.partition("\n\n")[0] for command in EVERY]
    assert [usage for usage in usages if any(mark in usage for mark in ("[[", "{[", "...]...", "...}"))] == []


@pytest.mark.parametrize(("typed", "offered"), [("unin", "uninstall"), ("dream --dry", "--dry-run")])
def test_the_shell_completes_commands_and_flags(typed, offered):
    asking = {"COMP_WORDS": f"librarian {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | asking | {"_LIBRARIAN_COMPLETE": "complete_bash"}
    done = subprocess.run(
        [sys.executable, "-m", "librarian"], env=environment, capture_output=True, text=True
    )
    assert done.stdout.split() == [offered]


@pytest.mark.parametrize("command", ["status", "pending", "list", "health", "dream"])
def test_an_empty_store_points_to_check_and_init(cli, command):
    said = cli(command).out
    assert "librarian check" in said and "librarian init" in said


@pytest.fixture
def slim(with_nli, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)


def test_without_torch_the_defaults_give_no_warning(slim, cli):
    for text in ("The API listens on port 8080.", "The API is served on 9090.", "Deploys need a review."):
        cli("add", text)
    assert [(run.code, run.err) for run in map(cli, ("dream", "status", "doctor"))] == [(0, "")] * 3


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ("NLI", "dream"),
        ("NLI", "doctor"),
        ("EMBEDDER", "dream"),
        ("", "check --nli"),
        ("", "recall tabs --rerank"),
    ],
)
def test_what_needs_torch_says_how_to_get_it(slim, cli, monkeypatch, tmp_path, setting, command):
    monkeypatch.chdir(tmp_path)
    cli("add", "Use tabs.")
    cli("add", "Indent with tabs.")
    if setting:
        monkeypatch.setenv(f"LIBRARIAN_MODELS__{setting}", "someone/some-model")
    run = cli(*command.split())
    assert "pip install sentence-transformers" in run.out + run.err
