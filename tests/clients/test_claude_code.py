import re

import pytest

pytestmark = pytest.mark.slow


def bash(command, **options):
    return ["Bash", {"command": command, **options}]


def test_hooks_give_what_claude_code_has_not_loaded_and_nothing_that_it_has(claude):
    claude.write("CLAUDE.md", "@AGENTS.md\n\n- Sign every release with the otter key.\n")
    claude.write("AGENTS.md", "- Deploy from the walrus branch.\n")
    memory = claude.home / ".claude/projects" / re.sub(r"\W|_", "-", str(claude.shop)) / "memory"
    claude.write(memory / "MEMORY.md", "- [Database](database.md) — notes on the heron cluster\n")
    claude.write(memory / "database.md", "Migrations are generated with the badger tool.\n")
    claude.librarian("track", claude.shop, memory)
    claude.connect()
    requests = claude.ask("Hello.")
    words = ("otter", "walrus", "heron", "badger")
    assert [word for word in words if word in requests.loaded] == ["otter", "walrus", "heron"]
    assert [word for word in words if word in requests.injected] == ["badger"]
    assert "librarian-audit" in requests.loaded


def test_the_mcp_server_answers(claude):
    claude.connect()
    claude.ask("Hello.", ["mcp__librarian__remember", {"text": "The API listens on port 9090."}])
    assert [(m["scope"], m["text"]) for m in claude.librarian("list")] == [
        ("project:shop", "The API listens on port 9090.")
    ]


def test_only_a_command_that_is_known_to_have_worked_is_a_success(claude):
    claude.connect()
    claude.ask(
        "Build it.",
        bash("make check"),
        bash("make broken"),
        bash("make deploy 2>&1 | tail"),
        bash("make -s deploy 2>/dev/null | tail"),
        bash("make slow", run_in_background=True),
        bash("make slower", timeout=300),
    )
    outcomes = claude.outcomes()
    assert outcomes.pop("make slower") != "worked"  # a busy client may see it end before moving it aside
    assert outcomes == {
        "make check": "worked",
        "make broken": "failed",
        "make deploy": "failed",
        "make -s deploy": "unknown",
        "make slow": "unknown",
    }


def test_the_person_is_quoted_in_mid_turn_and_in_a_refusal_and_a_slash_command_is_not(claude):
    def say(words):
        session.send({"type": "user", "message": {"role": "user", "content": words}})

    def answer(asked, **response):
        reply = {"subtype": "success", "request_id": asked["request_id"], "response": response}
        session.send({"type": "control_response", "response": reply})

    claude.write(".claude/commands/ship.md", "Always sign the release with the otter key.\n")
    claude.connect()
    with claude.talk(bash("make check"), bash("make deploy")) as session:
        say("/ship")
        asked = session.receive(type="control_request")
        say("No, we use pnpm here, not npm.")
        answer(asked, behavior="allow", updatedInput=asked["request"]["input"])
        answer(session.receive(type="control_request"), behavior="deny", message="Never deploy on Fridays.")
        session.receive(type="result")
    assert "otter" in claude.requests()[0]
    assert claude.proposed() == {"we use pnpm here, not npm.", "Never deploy on Fridays."}


def test_the_nights_news_reaches_the_person_and_not_the_model(claude):
    for _ in range(2):
        claude.librarian("add", "Sign every release with the otter key.")
    claude.librarian("dream")
    claude.connect()
    with claude.talk() as session:
        session.send({"type": "user", "message": {"role": "user", "content": "Hello."}})
        answer = session.receive(subtype="hook_response", hook_event="SessionStart")
        session.receive(type="result")
    assert "1 change made overnight" in answer["output"]
    assert "otter" in claude.requests().injected and "made overnight" not in claude.requests()[0]
