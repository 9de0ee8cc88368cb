import json
import random

import pytest

from librarian.discovery import spool
from librarian.discovery.commands import hides_status
from librarian.discovery.tool_calls import observations
from librarian.library import Library

SHOP = "project:shop"
MISSING = "Exit code 1\nTraceback (most recent call last):\nModuleNotFoundError: No module named 'shop'"


def run(command, error=None):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "error": error}


def edit(path):
    return {"tool_name": "Edit", "tool_input": {"file_path": path}}


@pytest.fixture
def work(home, tmp_path, clock):
    (tmp_path / "shop" / ".git").mkdir(parents=True)

    def do(*calls, conversations="abc", home=home):
        for conversation in conversations:
            for call in calls:
                for seen in observations(call, failed=bool(call.get("error"))):
                    place = {"conversation": conversation, "cwd": str(tmp_path / "shop")}
                    spool.append(str(home), spool.SEEN, clock(), place | seen)

    return do


def proposed(library, **wishes):
    return [proposal.memories[0].text for proposal in library.dream(**wishes).proposed]


@pytest.mark.parametrize(
    ("calls", "text"),
    [
        ([run("make check")], "`make check` is a command in regular use here."),
        (
            [{"tool_name": "WebFetch", "tool_input": {"url": "https://docs.test/api", "prompt": "x"}}],
            "The page `https://docs.test/api` is often consulted here.",
        ),
        (
            [edit("src/cart.py"), edit("README.md"), edit("/elsewhere/x.py")] * 2,
            "Work here keeps coming back to the file `src/cart.py`.",
        ),
        (
            [run("make up", "Exit code 2\nError: port {5432} is in use")],
            "`make up` often fails with “Error: port {5432} is in use”.",
        ),
        ([run("make build"), run("ls"), run("make smoke")], "After `make build`, run `make smoke`."),
        ([edit("api.proto"), run("buf generate")], "After editing `api.proto`, run `buf generate`."),
    ],
)
@pytest.mark.long
def test_a_habit_takes_three_conversations(library, work, calls, text):
    work(*calls, conversations="aaab" if len(calls) == 1 else "ab")
    assert proposed(library) == []
    work(*calls, conversations="c")
    (proposal,) = library.dream().proposed
    assert (proposal.scope, proposal.memories[0].text) == (SHOP, text)
    assert "in 3 conversations" in proposal.evidence[0].detail


def test_five_times_in_one_conversation_will_do_unless_it_is_the_task_in_hand(library, work):
    work(run("make migrate"), conversations="aaaaa")
    work(run("pytest tests/test_cart.py"), edit("src/cart.py"), conversations="bbbbb")
    assert proposed(library) == ["`make migrate` is a command in regular use here."]


@pytest.mark.parametrize(
    ("after", "remedy"),
    [
        ([run("cat setup.py"), run("uv run pytest")], "`uv run pytest` works instead."),
        ([run("pip install -e ."), run("pytest")], "it works after `pip install -e .`."),
        ([edit("tox.ini"), run("pytest")], "it works after editing `tox.ini`."),
        ([run("chmod +x bin/python"), run("pytest")], "it works after `chmod +x bin/python`."),
        ([edit("conftest.py"), run("uv run pytest")], None),
        ([run("cp env.example .env"), run("make a"), run("pytest")], None),
        ([run("pytest")], None),
        ([run("uv run pytest 2>&1 | tail")], None),
        ([run("make a | tail"), run("make b"), run("pytest")], None),
        ([run("pytest tests/one.py")], None),
        ([run("make a"), run("make b"), run("pytest")], None),
    ],
)
@pytest.mark.long
def test_an_error_is_paired_only_with_a_clear_fix(library, work, after, remedy):
    work(run("pytest", MISSING), *after, conversations="a")
    failure = "When `pytest` fails with “ModuleNotFoundError: No module named 'shop'”, "
    assert proposed(library) == ([failure + remedy] if remedy else [])


def test_codex_failures_are_told_from_their_results():
    for result in (
        "Exit code: 127\nOutput:\nsh: tsc: not found",
        "sh: tsc: not found\n",
        {"exit_code": 127, "stderr": "sh: tsc: not found"},
    ):
        (seen,) = observations(run(["bash", "-lc", "tsc"]) | {"tool_response": result}, failed=False)
        assert (seen["input"], seen["error"]) == ("tsc", "sh: tsc: not found")
    assert "error" not in observations(run("tsc") | {"tool_response": "0 errors"}, failed=False)[0]


@pytest.mark.parametrize(
    ("command", "hidden"),
    [
        *((f"make{end}", True) for end in (" 2>&1 | tail", " |& tee x", " || true", "; echo $?", " &")),
        ("make && ls || true", True),
        ("make a; make b", True),
        *((f"make{end}", False) for end in (" 2>&1", " &> log", ";", " && ls | head", " X='a | b'")),
        *((f"{start} make", False) for start in ("cd web;", "cat x |", "make a &&")),
        ("set -euo pipefail; make | tail", False),
    ],
)
def test_a_shell_can_hide_a_failure(command, hidden):
    assert hides_status(command) == hidden


def test_an_unknown_outcome_is_not_a_success(library, work):
    work(
        run("make deploy 2>&1 | tail") | {"tool_response": {"stdout": "rolling back"}},
        run("make slow") | {"tool_response": {"stdout": "", "backgroundTaskId": "b1"}},
        {"tool_name": "Bash", "tool_input": {"command": "make serve", "run_in_background": True}},
        {"tool_name": "mcp__docs__find", "tool_input": {"q": "x"}, "tool_response": {"isError": True}},
    )
    assert proposed(library) == []


def test_a_failure_shows_through_a_pipe_by_its_last_words():
    result = {"tool_response": {"stdout": "error: no credentials", "stderr": ""}}
    seen = [observations(run(c) | result, failed=False)[0] for c in ("make | tail", "make", "cat log | tail")]
    assert [each.get("error") for each in seen] == ["error: no credentials", None, None]


def test_everyday_work_is_not_knowledge(library, work):
    looks = ["ls -la", "git status", "git add . && git commit -m 'a; make'", "cd src && grep -r x . | head"]
    looks += [
        "python -c 'print(1)'",
        "node --version",
        "docker ps",
        "uv run librarian recall x",
        "TOKEN=abc make",
    ]
    failing = [run("pytest", "Exit code 1\nFAILED a.py::b - AssertionError: 1"), run("cat x", "No such file")]
    grep = {"tool_name": "Grep", "tool_input": {"pattern": "TODO"}}
    work(*map(run, looks), *failing, grep, conversations="abcdef")
    assert proposed(library) == []


def test_a_night_is_capped_and_a_no_is_for_good(library, work, clock):
    for n in range(7):
        work(run(f"make job{n}"), conversations=[f"{n}{c}" for c in "abc"])
    assert len(proposed(library, dry_run=True)) == 5
    first = library.dream().proposed
    assert len(first) == 5 and proposed(library) == []
    library.queue.reject(first[0].id)
    clock.advance(days=1)
    work(run("make job0"), conversations="xyz")
    assert [text.split("`")[1] for text in proposed(library)] == ["make job5", "make job6"]
    assert library.queue.count() == 6


def test_what_the_store_says_or_was_purged_of_is_not_proposed(library, work, say, clock):
    say("Run `make check` before pushing.", "`make lint-all` is slow.")
    work(run("make check"))
    work(run("make lint"), conversations="xyz")
    (proposal,) = library.dream().proposed
    assert "`make lint`" in proposal.memories[0].text
    library.forgetting.purge(library.queue.accept(proposal.id).memories)
    clock.advance(days=1)
    assert proposed(library) == []


def test_observations_expire(library, work, clock, home):
    work(run("make check"))
    clock.advance(days=32)
    assert proposed(library) == [] and not list(home.glob("spool/*"))


def test_the_order_of_conversations_changes_nothing(work, tmp_path, clock):
    plans = []
    for seed in range(2):
        names = random.Random(seed).sample("abcdef", 6)
        for name in names:
            work(
                run(f"make {'abc'.count(name)}"),
                run("make all"),
                conversations=name,
                home=tmp_path / str(seed),
            )
        report = Library(tmp_path / str(seed), clock=clock).dream()
        plans.append([(p.memories, p.score, p.evidence) for p in report.proposed])
    assert plans[0] == plans[1] != []


def test_a_proposed_memory_can_be_reworded_and_undone(library, work, cli, home):
    work(run("make check"))
    with next(home.glob("spool/*")).open("a") as stream:
        stream.write(f"junk\n[]\n{json.dumps({'at': library.now().isoformat(), 'kind': 3, 'memories': 1})}\n")
    (proposal,) = library.dream().proposed
    assert "make check" in cli("pending").out and "make check" in cli("show", proposal.id).out
    (change,) = cli("accept", proposal.id, "--as", "Run `make check` before pushing.", "--json").json
    assert [memory["text"] for memory in cli("list", "--json").json] == ["Run `make check` before pushing."]
    assert cli("rollback", change["id"]).code == 0
    assert cli("list", "--json").json == [] and library.queue.ids() == [proposal.id]
    assert cli("verify").code == 0
