"""The person's own turns in a Claude Code or Codex transcript. Neither format is promised to stay."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from librarian.domain.errors import BadInput

_LINE_CHARS = 16 * 1024**2
_NOT_THE_PERSON = ("isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")
# Claude Code also logs each request, where a command's or a skill's text has the role "user" and no mark.
_MESSAGES = (None, "user", "message", "response_item")
# What a harness puts in the user's place without a tag around it.
_HARNESS = ("This session is being continued", "Caveat:", "# AGENTS.md", "Base directory for this skill")
_PLACES = ("session_meta", "turn_context")


class Turn(NamedTuple):
    text: str
    cwd: str | None
    is_refusal: bool = False  # said in turning a tool call down


def read_transcript(path: Path) -> list[Turn]:
    turns, events, cwd, recognised = [], [], None, False
    for line in _lines(path):
        if recognised and not any(
            word in line for word in ('"user', '"UserMessage"', "queued_command", *_PLACES)
        ):
            continue
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            record = json.loads(line)
            body = record.get("payload") or record.get("message") or record
            recognised |= "type" in record or "role" in record
            named = record.get("cwd") or (body.get("cwd") if record.get("type") in _PLACES else None)
            cwd = named if isinstance(named, str) and "\0" not in named else cwd
            if record.get("type") == "session_meta" and "subagent" in str(body.get("source")):
                return []
            if body.get("type") == "user_message" and isinstance(body["message"], str):
                events.append(Turn(body["message"], cwd))
            elif body.get("type") == "item_completed" and body["item"]["type"] == "UserMessage":
                events += [Turn(text, cwd) for text in _texts(body["item"]["content"])]
            elif not any(map(record.get, _NOT_THE_PERSON)):
                turns += _said(record, body, cwd)
    if not recognised:
        raise BadInput(
            f"{path} is not a Claude Code or Codex transcript",
            hint="they are the .jsonl files under ~/.claude/projects and ~/.codex/sessions",
        )
    # Codex records what was typed as an event, and again as a message among those that it injects.
    return [turn for turn in events or turns if not turn.text.lstrip().startswith(_HARNESS)]


def _said(record: Any, body: Any, cwd: str | None) -> list[Turn]:
    if record.get("type") == "attachment":
        sent = record["attachment"]  # in mid-turn, by the person or by a background task
        is_typed = sent["type"] == "queued_command" and sent.get("commandMode", "prompt") == "prompt"
        return [Turn(text, cwd) for text in _texts(sent["prompt"])] if is_typed and _is_human(sent) else []
    if record.get("type") not in _MESSAGES or body.get("role") != "user" or not _is_human(record):
        return []
    if isinstance(feedback := record.get("userFeedback"), str):
        return [Turn(feedback, cwd, is_refusal="toolDenialKind" in record)]
    if record.get("holdsPersonsWords") and record["permissionDecision"]["source"] == "user_reject":
        # An editor's refusal has no `userFeedback`: the words are the call's result.
        return [Turn(text, cwd, is_refusal=True) for text in _texts(body["content"][0]["content"])]
    return [] if record.get("toolUseResult") else [Turn(text, cwd) for text in _texts(body["content"])]


def _is_human(record: Any) -> bool:
    return not record.get("isMeta") and (record.get("origin") or {}).get("kind", "human") == "human"


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    if any(block.get("type") == "tool_result" for block in content):
        return []
    return [str(block["text"]) for block in content if block.get("type") in ("text", "input_text")]


def _lines(path: Path) -> Iterator[str]:
    try:
        if path.exists() and not path.is_file():
            raise OSError(0, "it is not a file")
        with path.open("rb") as start:
            wide = start.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as stream:
            yield from iter(lambda: stream.readline(_LINE_CHARS), "")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {str(error.strerror).lower()}") from None
