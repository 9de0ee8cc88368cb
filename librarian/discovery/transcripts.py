"""The person's own turns in a Claude Code or Codex transcript. Neither format is promised to stay."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from librarian.domain.errors import BadInput

_LINE_CHARS = 16 * 1024**2
_NOT_THE_PERSON = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "toolUseResult")
# What a harness puts in the user's place without a tag around it.
_HARNESS = ("This session is being continued", "Caveat:", "# AGENTS.md", "Base directory for this skill")
_PLACES = ("session_meta", "turn_context")


class Turn(NamedTuple):
    text: str
    cwd: str | None


def read_transcript(path: Path) -> list[Turn]:
    turns, events, cwd, recognised = [], [], None, False
    for line in _lines(path):
        if recognised and not any(word in line for word in ('"user', *_PLACES)):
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
            elif body.get("role") == "user" and not any(map(record.get, _NOT_THE_PERSON)):
                turns += [Turn(text, cwd) for text in _texts(body["content"])]
    if not recognised:
        raise BadInput(
            f"{path} is not a Claude Code or Codex transcript",
            hint="they are the .jsonl files under ~/.claude/projects and ~/.codex/sessions",
        )
    # Codex records what was typed as an event, and again as a message among those that it injects.
    return [turn for turn in events or turns if not turn.text.lstrip().startswith(_HARNESS)]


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
