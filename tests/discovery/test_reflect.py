import json
from collections import Counter
from pathlib import Path

import pytest

from librarian.discovery.quotes import quotes_in
from librarian.discovery.transcripts import Turn, read_transcript

RULE = "Always run the linter before you commit."
OTHER = "Never use tabs in this code."


def user(content, **marks):
    return {"type": "user", "message": {"role": "user", "content": content}, **marks}


@pytest.fixture
def transcript(tmp_path):
    def write(*records):
        (path := tmp_path / "talk.jsonl").write_text("\n".join([*map(json.dumps, records), '{"torn']))
        return path

    return write


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        (f"Thanks. {RULE} Now fix the test.", RULE),
        ("no, use pnpm instead of npm", "use pnpm instead of npm"),
        (
            "Actually, the API lives in services/api, not in src.",
            "the API lives in services/api, not in src.",
        ),
        ("From now on, keep answers short.", "From now on, keep answers short."),
        ("I prefer small commits", "I prefer small commits"),
        (f"<system-reminder>\n{OTHER}\n</system-reminder>\n{RULE}", RULE),
        ("Use a map instead of a list here.", None),
        ("Never mind, it works.", None),
        ("No, use the other one instead.", None),
        ("Should we always use tabs?", None),
        ("It always fails on CI.", None),
        ("Never touch the schema for now.", None),
        ("Always log in with password=swordfish.", None),
        (f"```\n{OTHER}\n```", None),
        (f"> {OTHER}", None),
        (f"The linter printed:\n\n{OTHER}", None),
        (f"2026-01-02 WARN deprecated\n{OTHER}", None),
        (f"<librarian-memories>\n- {OTHER}", None),
    ],
)
def test_only_a_lasting_wish_in_the_persons_own_words_is_quoted(said, quote):
    assert [found.text for found in quotes_in([Turn(said, None)])] == [quote] * bool(quote)


def test_claude_codes_other_user_lines_are_not_the_person(cli, transcript, tmp_path):
    path = transcript(
        {"type": "summary", "summary": OTHER},
        *(user(OTHER, **{mark: True}) for mark in ("isMeta", "isSidechain", "isCompactSummary")),
        user([{"type": "tool_result", "content": OTHER}, {"type": "text", "text": OTHER}]),
        {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": OTHER}]}},
        user([{"type": "text", "text": RULE}], cwd=str(tmp_path / "shop")),
    )
    assert len(cli("reflect", path, "--dry-run", "--json").json) == 1 and cli("pending", "--json").json == []
    (proposal,) = cli("reflect", path, "--json").json
    (memory,) = proposal["memories"]
    assert (memory["text"], memory["scope"], memory["type"]) == (RULE, "project:shop", "preference")
    cli("reject", proposal["id"])
    assert cli("reflect", path, "--json").json == []


def test_a_slash_commands_text_is_not_the_person(library, transcript):
    path = transcript(
        user("<command-message>ship</command-message>\n<command-name>/ship</command-name>"),
        user([{"type": "text", "text": OTHER}], isMeta=True),
        user([{"type": "text", "text": OTHER}], type="api-request-blob"),
    )
    assert library.reflect(path) == []


def test_words_typed_in_mid_turn_or_with_a_refusal_are_the_person(transcript):
    def queued(prompt, **marks):
        return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **marks}}

    def refused(words, source, **marks):
        marks |= {"toolDenialKind": "user-rejected", "permissionDecision": {"source": source}}
        return user([{"type": "tool_result", "content": words}], toolUseResult="Error", **marks)

    path = transcript(
        queued(RULE, commandMode="prompt"),
        queued(OTHER, commandMode="task-notification"),
        queued(OTHER, commandMode="prompt", origin={"kind": "peer"}),
        refused("The user said: …", "user_reject", userFeedback="tests live in spec, not in test"),
        refused("Never deploy on Fridays.", "user_reject", holdsPersonsWords=True),
        refused(OTHER, "hook", holdsPersonsWords=True),
    )
    assert [quote.text for quote in quotes_in(read_transcript(path))] == [
        RULE,
        "tests live in spec, not in test",
        "Never deploy on Fridays.",
    ]


@pytest.mark.parametrize(
    "typed",
    [
        {"type": "user_message", "message": RULE},
        {
            "type": "item_completed",
            "item": {"type": "UserMessage", "content": [{"type": "text", "text": RULE}]},
        },
    ],
)
def test_codex_is_quoted_by_what_was_typed(library, transcript, typed):
    injected = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": OTHER}]}
    path = transcript(
        {"type": "session_meta", "payload": {"cwd": "/nowhere/shop"}},
        {"type": "response_item", "payload": injected},
        {"type": "event_msg", "payload": typed},
    )
    assert [(p.scope, p.memories[0].text) for p in library.reflect(path)] == [("project:shop", RULE)]


def test_a_restatement_is_not_new_and_a_contradiction_is(library, say, transcript):
    say("Always run the linter before committing.", "Always indent with 2 spaces.")
    path = transcript(user(RULE), user("Always indent with 4 spaces."))
    assert [p.memories[0].text for p in library.reflect(path)] == ["Always indent with 4 spaces."]


@pytest.mark.parametrize("content", [None, b"", b"\x00\xff plain"])
def test_what_is_no_transcript_is_refused(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "x").write_bytes(content)
    done = cli("reflect", tmp_path / "x")
    assert done.code == 1 and str(tmp_path / "x") in done.err


def test_most_quotes_are_worth_a_look_on_turns_that_the_wordings_were_not_fitted_to():
    turns = Path(__file__).with_name("turns.txt").read_text().splitlines()[1:]
    quoted = Counter(turn[0] for turn in turns if quotes_in([Turn(turn[2:], None)]))
    print(quoted, "of", Counter(turn[0] for turn in turns))
    assert quoted["+"] >= 12 and quoted["+"] >= 0.7 * quoted.total()
