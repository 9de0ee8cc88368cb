"""A command's exit code, which Codex writes to its transcript and does not give to a hook."""

import json
import os

_TAIL_BYTES = 4 * 1024**2  # the record is among the last, and holds up to 1 MB of output


def exit_code(transcript: str, call_id: str) -> int | None:
    """None if the transcript does not say."""
    if not call_id or not os.path.isfile(transcript):
        return None
    try:
        with open(transcript, "rb") as stream:
            stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TAIL_BYTES))
            tail = stream.read()
    except OSError:
        return None
    wanted = call_id.encode()
    for line in reversed(tail.split(b"\n")):
        if wanted in line:
            try:
                event = json.loads(line)["payload"]
                command = event.get("item", event)
                if call_id in (command.get("id"), command.get("call_id")):
                    return int(command["exit_code"])
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                continue
    return None
