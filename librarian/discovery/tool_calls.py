"""Cuts a tool call down to what the detectors need: no file's contents, no output, and no secret."""

import json
import re
from collections.abc import Mapping

from librarian.text.secrets import redact

RUN, EDIT, READ, CALL = "run", "edit", "read", "call"
UNKNOWN = "unknown"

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
# Claude Code's marks on a command that still runs, or whose exit code it has chosen to overlook.
_NO_VERDICT = ("backgroundTaskId", "returnCodeInterpretation")
_TROUBLE = r"(?i)error|err!|fatal|not found|no such|denied|refused|cannot|can't|could not|unable|fail|invalid"


def observations(payload: Mapping[str, object], *, failed: bool | None) -> list[dict[str, str]]:
    """Each has a `kind`, a `tool` and an `input`; an `error` if the call failed; an `outcome` if none knows.

    `failed` is what the agent said of the call, or None if it says the same of every call.
    """
    tool, given = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(tool, str) or not isinstance(given, dict) or payload.get("is_interrupt"):
        return []
    if tool.startswith("mcp__") and "librarian" in tool.lower():
        return []
    kind, inputs = _inputs(tool, given)
    if kind == RUN and "librarian" in inputs[0] and re.search(_OWN, inputs[0]):
        return []
    response, outcome = payload.get("tool_response"), {}
    if failed:
        outcome = {"error": _gist(str(payload.get("error") or ""))}
    elif kind == RUN and given.get("run_in_background"):
        outcome = {"outcome": UNKNOWN}
    elif kind == RUN:
        outcome = _command_outcome(inputs[0], response, is_vouched_for=failed is not None)
    elif isinstance(response, dict) and response.get("isError"):  # an MCP tool's result
        outcome = {"error": ""}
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


def _command_outcome(command: str, response: object, *, is_vouched_for: bool) -> dict[str, str]:
    """A status settles it. Where there is none, or a pipe has hidden it, the output may show a failure."""
    output, code = _result(response)
    if code:
        return {"error": _gist(output)}
    last = output.rstrip()[-300:].rpartition("\n")[2]
    if (re.match(_NAMED_ERROR, last) or re.search(_LAST_WORDS, last)) and (
        code is None or _is_hidden(command)
    ):
        return {"error": _gist(output)}
    is_open = isinstance(response, dict) and any(map(response.get, _NO_VERDICT))
    return {"outcome": UNKNOWN} if is_open or (code is None and not is_vouched_for) else {}


def _result(response: object) -> tuple[str, int | None]:
    """A command's output, and its exit code if that can be told."""
    if isinstance(response, dict):
        inner = response.get("metadata")
        status = inner if isinstance(inner, dict) else response
        code = next((status[name] for name in ("exit_code", "exitCode") if name in status), 0)
        streams = (response.get(name) for name in ("stderr", "output", "aggregated_output", "stdout"))
        output = str(next(filter(None, streams), ""))
        if code or response.get("interrupted"):
            return output, 1
        return output, None if code is None else 0
    if isinstance(response, str):
        status_line = re.search(_EXIT, response[:300])
        return response, int(status_line[1]) if status_line else None
    return "", None


def _is_hidden(command: str) -> bool:
    from librarian.discovery.commands import hides_status  # seldom needed, and slow to import

    return hides_status(command[:_WINDOW])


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
