"""`librarian hook EVENT`. Whatever happens, it exits 0 in time, and prints an answer or nothing.

This runs after every tool call, so it imports little: no Typer, pathlib, dataclasses or typing.
"""

import _thread
import json
import os
import time
from collections.abc import Sequence

from librarian.agents.hooks.call import CODEX, Answer, Call, Trouble
from librarian.agents.plugin import is_spare_hook
from librarian.discovery import spool
from librarian.plain_settings import DEFAULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_MOST_INPUT_BYTES = 32 * 1024**2
_TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure")


def run_hook(arguments: Sequence[str]) -> "NoReturn":
    try:
        _Run(arguments).work()
    finally:
        os._exit(0)


class _Run:
    def __init__(self, arguments: Sequence[str]) -> None:
        self._started = time.monotonic()
        self._seconds = DEFAULTS["hooks"]["seconds"]
        self._ending = _thread.allocate_lock()
        self._answer: Answer | None = None
        self._out = os.dup(1)
        nowhere = os.open(os.devnull, os.O_WRONLY)  # for whatever a library prints
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        self._call = Call(arguments)

    def work(self) -> None:
        # A thread, since a signal's handler would wait for SQLite or the model to return.
        _thread.start_new_thread(self._watch, ())
        try:
            self._seconds = self._call.settings("hooks")["seconds"]
            self._call.receive(_read_input())
            self._handle(self._call)
        except Exception as error:
            self._call.fail(error)
        self._end()

    def _handle(self, call: Call) -> None:
        if is_spare_hook(call.event):
            return
        if call.event in _TOOL_EVENTS and _observe(call):
            return
        call.spool(spool.USED, {})
        if call.event == "SessionEnd" and call.is_learning():
            from librarian.agents.hooks.session_end import end_session

            end_session(call)
        elif call.event in ("SessionStart", "UserPromptSubmit"):
            from librarian.agents.hooks.answer import answers

            for answer in answers(call):  # each is better than the last
                self._answer = answer

    def _watch(self) -> None:
        while (left := self._started + self._seconds - time.monotonic()) > 0:
            time.sleep(min(left, 0.5))
        gave = "what keywords found" if self._answer and self._call.event != "SessionStart" else "nothing"
        self._end(Trouble(f"it was not done in {self._seconds:g} seconds, and gave {gave}"))

    def _end(self, trouble: Trouble | None = None) -> None:
        self._ending.acquire()  # never released: whichever thread comes second waits for the exit
        try:
            if trouble:
                self._call.fail(trouble)
            if answer := self._answer:
                if output := _output(self._call, answer):
                    with os.fdopen(self._out, "w") as stream:
                        stream.write(json.dumps(output) + "\n")
                answer.record()
        except Exception as error:
            self._call.fail(error)
        finally:
            os._exit(0)


def _output(call: Call, answer: Answer) -> dict[str, object]:
    output: dict[str, object] = {}
    if answer.context:
        output["hookSpecificOutput"] = {"hookEventName": call.event, "additionalContext": answer.context}
    if answer.news:
        from librarian.agents.hooks.daily_line import is_first_today

        if is_first_today(call):
            output["systemMessage"] = f"Librarian: {answer.news}"
    return output


def _observe(call: Call) -> bool:
    from librarian.discovery.tool_calls import observations

    if not call.is_learning():
        return False
    payload = call.payload
    failed: bool | None = call.event != "PostToolUse"
    if not failed and call.agent == CODEX:  # which has no event for a failure, and gives bare output
        from librarian.discovery.rollout import exit_code

        failed, output = None, payload.get("tool_response")
        if isinstance(output, str):
            code = exit_code(call.field("transcript_path"), call.field("tool_use_id"))
            if code is not None:
                payload = {**payload, "tool_response": {"output": output, "exit_code": code}}
    seen = observations(payload, failed=failed)
    for observation in seen:
        call.spool(spool.SEEN, observation)
    return bool(seen)


def _read_input() -> dict[str, object]:
    """It stops at the end of the object, in case the pipe is left open."""
    data = bytearray()
    while chunk := os.read(0, 1024**2):
        data += chunk
        if len(data) > _MOST_INPUT_BYTES:
            raise Trouble(f"its input is over {_MOST_INPUT_BYTES // 1024**2} MB, which is the limit")
        if chunk.rstrip().endswith(b"}"):
            try:
                return dict(json.loads(data.decode("utf-8-sig", "replace")))
            except (ValueError, RecursionError):
                continue
    raise Trouble("its input is not a JSON object")
