"""Teammates who share a login name are told apart in the log."""

import getpass

import pytest

from librarian.library import Library


def test_the_log_names_the_actor_that_is_set_and_else_the_login(cli, home, monkeypatch):
    cli("add", "By the login name.")
    (home / "config.toml").write_text('actor = "Ana María"')
    cli("add", "By the file.")
    monkeypatch.setenv("LIBRARIAN_ACTOR", "bo")
    cli("add", "By the variable.")
    cli("add", "By the variable.")
    cli("dream")
    actors = [change["actor"] for change in reversed(cli("log", "--json").json)]
    assert actors == [getpass.getuser(), "Ana María", "bo", "bo", "dream"]


def test_a_server_names_the_token_and_not_whoever_started_it(library, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_ACTOR", "bo")
    served = Library(library.home, actor="agent")
    served.memories.add("By MCP.")
    served.acting_as("operator:ana").memories.add("By REST.")
    assert [change.actor for change in library.history.log()] == ["operator:ana", "agent"]


@pytest.mark.parametrize("name", ["dream", "File", "a\nb", "\x1b[2J", "\udcff", "a" * 257])
def test_a_name_that_would_mislead_is_refused(cli, monkeypatch, name):
    monkeypatch.setenv("LIBRARIAN_ACTOR", name)
    run = cli("add", "Tabs.")
    assert (run.code, run.err.startswith("error: LIBRARIAN_ACTOR: ")) == (1, True)
