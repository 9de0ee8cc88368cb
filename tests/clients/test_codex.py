import json

import pytest

pytestmark = pytest.mark.slow


def call(tool, **arguments):
    return f"text(JSON.stringify(await tools.{tool}({json.dumps(arguments)})))"


def shell(command):
    return call("exec_command", cmd=command, yield_time_ms=30_000)


def test_hooks_give_what_codex_has_not_loaded_and_quote_the_person(codex):
    codex.write("AGENTS.md", "- Always deploy from the walrus branch.\n")
    codex.write("CLAUDE.md", "- Sign every release with the otter key.\n")
    codex.librarian("track", codex.shop)
    codex.connect()
    requests = codex.ask("No, we use pnpm here, not npm.")
    assert "walrus" in requests.loaded and "walrus" not in requests.injected
    assert "otter" in requests.injected and "otter" not in requests.loaded
    assert "we use pnpm here, not npm." in codex.proposed()


def test_the_mcp_server_answers_at_once_unasked_and_finds_the_model(codex):
    codex.connect()
    requests = codex.ask(
        "Hello.",
        call("mcp__librarian__remember", text="Database migrations are generated with alembic."),
        call("mcp__librarian__recall", query="changing the db schema"),  # no word in common
    )
    *_, answer = (item for item in json.loads(requests[-1])["input"] if "output" in item)
    assert "alembic" in json.dumps(answer)


def test_a_server_that_cannot_start_does_not_stop_codex(codex):
    codex.connect()
    codex.write(codex.folder / "store/config.toml", "[broken")
    assert len(codex.ask("Hello.")) == 1


def test_only_a_command_that_is_known_to_have_worked_is_a_success(codex):
    codex.write("ship", "#!/bin/sh\necho rolling back\nexit 1\n").chmod(0o755)
    failing = ["make broken", "make -s broken 2>/dev/null", "./ship", "make deploy 2>&1 | tail"]
    codex.connect()
    codex.ask("Build it.", *map(shell, ["make check", *failing, "./ship now | tail"]))
    assert codex.outcomes() == {
        "make check": "worked",
        **dict.fromkeys(("make broken", "make -s broken", "./ship", "make deploy"), "failed"),
        "./ship now": "unknown",
    }


def test_the_persons_later_hooks_are_still_trusted_after_a_removal(codex):
    codex.connect()
    settings = json.loads((path := codex.home / ".codex/hooks.json").read_text())
    settings["hooks"]["SessionStart"].append({"hooks": [{"type": "command", "command": "echo mine"}]})
    path.write_text(json.dumps(settings))
    codex.trust()
    codex.librarian("setup", "codex", "--remove", "--yes")
    assert [(hook["command"], hook["trustStatus"]) for hook in codex.hooks()] == [("echo mine", "trusted")]
