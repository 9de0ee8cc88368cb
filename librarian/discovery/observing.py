"""Cuts a tool call down to what the detectors need: no file's contents, no output, and no secret."""

import json
import re
from collections.abc import Mapping

from librarian.domain.secrets import redact

RUN, EDIT, READ, CALL = "run", "edit", "read", "call"

_SHELLS = ("Bash", "shell", "shell_command", "exec_command", "local_shell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_LONGEST_INPUT = 300  # a longer one is a script, which is nobody's habit
_LONGEST_ERROR = 160
_WINDOW = 4_000  # of an output, at each end
_OWN = r"(?:^|[\s/;&|(`'\"])librarian(?:$|\s)"
_EXIT = r"(?im)^(?:error: )?(?:exit code:?|(?:process|command) exited with (?:code|status)) (-?\d{1,4})\b"
_NAMED_ERROR = r"(?:E +)?[\w.]{0,60}(?:Error|Exception): "
# How a command's output ends when it has failed, for a result that gives no status.
_LAST_WORDS = (
    r"(?i)^(?:error|fatal|npm err(?:or)?)\b|^make\S*: \*\*\*"
    r"|(?:not found|no such file or directory|permission denied)$"
)
_TROUBLE = r"(?i)error|err!|fatal|not found|no such|denied|refused|cannot|can't|could not|unable|fail|invalid"


def observations(payload: Mapping[str, object], *, failed: bool) -> list[dict[str, str]]:
    """Each has a `kind`, a `tool` and an `input`, and an `error` if the call failed."""
    tool, given = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(tool, str) or not isinstance(given, dict) or payload.get("is_interrupt"):
        return []
    if tool.startswith("mcp__") and "librarian" in tool.lower():
        return []
    kind, inputs = _inputs(tool, given)
    if kind == RUN and "librarian" in inputs[0] and re.search(_OWN, inputs[0]):
        return []
    output = str(payload.get("error") or "") if failed else _failure(payload.get("tool_response"), kind)
    outcome = {} if output is None else {"error": _gist(output)}
    return [
        {"kind": kind, "tool": redact(tool[:100]), "input": _kept(each.strip()), **outcome} for each in inputs
    ]


def _kept(given: str) -> str:
    return redact(given) if len(given) <= _LONGEST_INPUT and "\n" not in given else ""


def _inputs(tool: str, given: Mapping[str, object]) -> tuple[str, list[str]]:
    command = given.get("command") or given.get("cmd") or ""
    if isinstance(command, list):
        command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
    if tool in _SHELLS:
        return RUN, [str(command).replace("\\\n", " ")]
    if tool == "apply_patch":
        return EDIT, re.findall(r"(?m)^\*\*\* (?:Update|Add) File: (.+)", str(command))[:20] or [""]
    if tool in _EDITORS or tool == "Read":
        path = given.get("file_path") or given.get("notebook_path") or ""
        return READ if tool == "Read" else EDIT, [str(path)]
    if tool == "WebFetch":
        return CALL, [str(given.get("url") or "")]
    if given and (tool.startswith("mcp__") or tool in ("WebSearch", "Skill")):
        return CALL, [json.dumps(given, ensure_ascii=False, sort_keys=True)]
    return CALL, [""]


def _failure(response: object, kind: str) -> str | None:
    """Codex reports a failed command as it does any other, so the result has to tell."""
    if kind != RUN:
        return None
    if isinstance(response, dict):
        inner = response.get("metadata")
        status = inner if isinstance(inner, dict) else response
        code = next((status[name] for name in ("exit_code", "exitCode") if name in status), 0)
        streams = (response.get(name) for name in ("stderr", "output", "aggregated_output", "stdout"))
        return str(next(filter(None, streams), "")) if code or response.get("interrupted") else None
    if isinstance(response, str):
        status_line = re.search(_EXIT, response[:300])
        last = response.rstrip()[-300:].rpartition("\n")[2]
        ends_badly = re.match(_NAMED_ERROR, last) or re.search(_LAST_WORDS, last)
        return response if (int(status_line[1]) if status_line else ends_badly) else None
    return None


def _gist(output: str) -> str:
    """The line that names the trouble. Secrets go first, since cutting one would hide it from the search."""
    ends = [output] if len(output) <= 2 * _WINDOW else [output[:_WINDOW], output[-_WINDOW:]]
    if len(ends) == 2:
        ends = [ends[0].rpartition("\n")[0], ends[1].partition("\n")[2]]
    text = redact(re.sub(r"\x1b\[[0-9;]{0,20}[A-Za-z]", "", "\n".join(ends)))
    lines = [line for line in map(str.strip, text.splitlines()) if line and not re.match(_EXIT, line)]
    named = [line for line in lines if re.match(_NAMED_ERROR, line)]
    troubled = named[-1:] or [line for line in lines if re.search(_TROUBLE, line)]
    return next(iter(troubled or (lines if len(lines) == 1 else [])), "")[:_LONGEST_ERROR]
