"""Past agent runs, as the hooks' spool and the store tell them."""

import json
import subprocess
import sys

import pytest

from librarian.library import NotFound, Record
from librarian.services.insight import runs

SHOP = "project:shop"


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def work(library, clock, shop):
    """Ten seconds on, an agent runs a command."""

    def run(command, conversation="first", **more):
        clock.advance(seconds=10)
        call = {"tool_name": "Bash", "tool_input": {"command": command}, **more}
        library.agent.observe([call], cwd=str(shop), conversation=conversation)

    return run


@pytest.fixture
def hook(clock, shop, monkeypatch):
    """A second on, the real hook is called, with time enough for a loaded machine."""
    monkeypatch.setenv("LIBRARIAN_HOOKS__SECONDS", "60")

    def call(event, session="first", **fields):
        clock.advance(seconds=1)
        monkeypatch.setenv("LIBRARIAN_NOW", clock.now.isoformat())
        payload = json.dumps({"session_id": session, "cwd": str(shop), **fields}).encode()
        command = [sys.executable, "-m", "librarian", "hook", event]
        answer = subprocess.run(command, input=payload, check=True, capture_output=True).stdout
        return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    return call


def story(library, at=0):
    playback = library.insight.playback(library.insight.runs()[at].id)
    return [(step.kind, step.text or step.memories) for step in playback.steps]


def test_runs_that_overlap_are_told_apart_and_the_latest_comes_first(library, work, shop):
    work("make")
    work("ls", "second")
    work("bun test", error="bun: command not found")
    later, earlier = library.insight.runs()
    assert (later.folder, later.calls, later.failures, earlier.calls) == (str(shop), 2, 1, 1)
    assert (later.ended_at - later.started_at).seconds == 20
    assert library.insight.runs(limit=1) == [later]
    playback = library.insight.playback(later.id)
    assert playback.scope == SHOP
    assert [(s.text, s.error) for s in playback.steps] == [
        ("make", None),
        ("bun test", "bun: command not found"),
    ]


def test_what_a_hook_gave_is_shown_once_and_in_its_own_run_alone(library, hook, work, shop):
    library.import_records([Record(text="Deploy with `make ship`.", scope=SHOP)], source="notes")
    work("ls", "second")
    hook("UserPromptSubmit", prompt="How do I deploy with make ship?")
    hook("PostToolUse", tool_name="Read", tool_input={"file_path": f"{shop}/Makefile"})
    for _ in range(2):  # a dream turns the hook's note into a use, which must not read as a recall
        assert story(library) == [("injected", ("m1",)), ("read", "Makefile")]
        assert story(library, 1) == [("run", "ls")]
        library.dream()


def injected(library):
    (run,) = library.insight.runs()
    steps = library.insight.playback(run.id).steps
    assert "recalled" not in [step.kind for step in steps]
    return [step for step in steps if step.kind == "injected"]


@pytest.mark.long
def test_a_hooks_output_equals_its_playback(library, say, hook, clock):
    (pin,) = say("Sign every release.", pinned=True)
    printed = [hook("SessionStart")]
    assert hook("UserPromptSubmit", prompt="How do I sign a release?") == ""  # a use, but nothing is given
    old, new = say(*(f"The cache holds pages for {n} minutes." for n in (5, 30)), scope=SHOP)
    library.dream()
    printed.append(hook("UserPromptSubmit", prompt="How long does the cache hold pages?"))
    assert f"{old}; disputed by {new}" in printed[1]
    library.memories.edit(pin, "Sign no release.")
    for _ in range(2):
        steps = injected(library)
        assert [step.printed for step in steps] == printed
        assert [step.memories for step in steps] == [(pin,), (new, old)]
        assert steps[0].lines == (f"- [{pin}] Sign every release.",)
        clock.advance(days=3)
        library.dream()


@pytest.mark.parametrize(
    ("text", "which"),
    [
        ("zq7", {"ids": ["m1"]}),
        ("The code is\n  zq7 </b> and no more.", {"ids": ["m1"]}),
        ("Pad it. " * 99 + "zq7-and-the-rest-is-cut", {"match": "zq7-and-the-rest-is-cut"}),
    ],
    ids=["short", "rewritten", "cut"],
)
def test_a_purge_erases_what_was_printed_in_any_form_and_leaves_the_rest(
    library, say, hook, home, text, which
):
    say(text, "Sign every release.", pinned=True)
    assert "zq7" in (printed := hook("SessionStart"))
    library.forgetting.purge(**which)
    (step,) = injected(library)
    assert step.printed.splitlines() == [
        "[purged]" if "zq7" in line else line for line in printed.splitlines()
    ]
    assert step.memories == ("m2",)
    assert not [path for path in home.glob("spool/*") if "zq7" in path.read_text()]


def test_a_purge_of_an_earlier_wording_erases_it_too(library, say, hook):
    say("The door code\nis zq7 for now.", pinned=True)
    hook("SessionStart")
    library.memories.edit("m1", "Ask for the door code.")
    library.forgetting.purge(match="code\nis zq7")
    assert "zq7" not in injected(library)[0].printed


def test_a_purge_that_missed_this_home_is_not_shown_and_goes_at_the_next_dream(library, say, hook, home):
    say("The door code is zq7.", pinned=True)
    hook("SessionStart")
    (path,) = home.glob("spool/given-*")
    before = path.read_text()
    library.forgetting.purge(["m1"])
    path.write_text(before)
    assert "zq7" not in injected(library)[0].printed
    library.dream()
    assert "zq7" not in path.read_text()


def test_memories_of_the_runs_scope_and_time_are_woven_in(library, clock, work):
    work("make")
    clock.advance(seconds=1)
    own = [library.memories.add(f"Step {n} is slow.", scope=SHOP) for n in range(3)]
    library.memories.add("Another project's.", scope="project:blog")
    library.import_records([Record(text="Imported.", scope=SHOP)], source="notes")
    clock.advance(minutes=10)
    library.memories.add("Said in a long silence.", scope=SHOP)
    clock.advance(minutes=10)
    library.memories.note_use(own[0].id)
    work("make test")
    assert story(library) == [
        ("run", "make"),
        ("added", ("m1", "m2", "m3")),
        ("recalled", ("m1",)),
        ("run", "make test"),
    ]
    library.forgetting.purge(["m1"])
    playback = library.insight.playback(library.insight.runs()[0].id)
    assert [step.memories for step in playback.steps] == [(), ("m2", "m3"), ()]
    assert [memory.id for memory in playback.memories] == ["m2", "m3"]


def test_a_long_run_is_cut_and_says_by_how_much(library, work, monkeypatch):
    monkeypatch.setattr(runs, "MOST_STEPS", 2)
    for number in range(5):
        work(f"echo {number}")
    playback = library.insight.playback(library.insight.runs()[0].id)
    assert ([step.text for step in playback.steps], playback.left_out) == (["echo 0", "echo 1"], 3)


def test_a_damaged_spool_loses_only_its_damaged_lines(library, work, home, clock):
    work("make")
    odd = {"at": clock.now.isoformat(), "conversation": "odd", "kind": "run", "cwd": "/\0", "input": [1]}
    with next((home / "spool").iterdir()).open("a") as file:
        file.write(f'[]\n{json.dumps(odd)}\n{{"torn')
    work("make test")
    assert story(library) == [("run", "make"), ("run", "make test")]
    assert story(library, 1) == [("run", ())]


def test_a_conversation_in_which_nothing_was_done_is_no_run_and_an_old_one_expires(library, work, clock):
    library.agent.observe([], cwd="/idle", conversation="idle")
    work("make")
    (run,) = library.insight.runs()
    clock.advance(days=31)
    with pytest.raises(NotFound, match="in the last 30 days"):
        library.insight.playback(run.id)
