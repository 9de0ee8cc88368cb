"""Runs a client against a model that follows a script: `mock_model.py SCRIPT LOG COMMAND...`.

Start it under `unshare --net`, so that the client has loopback and no other network. SCRIPT is a JSON list of
tool calls, which the model makes one by one before it says "Done." LOG gets each request as a line of JSON.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8099  # always free, since the network is new
SET_INTERFACE_FLAGS, UP = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP, from Linux's headers


def claude_events(call):
    """`call` is a tool's name and its input."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "mock"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def codex_events(call):
    """`call` is the JavaScript through which Codex's models use their tools."""
    id = uuid.uuid4().hex
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "custom_tool_call", "call_id": f"call_{id}", "name": "exec", "input": call}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        if route not in ("/v1/messages", "/v1/responses"):
            self.send_error(404)
            return
        call = None
        # Claude Code also asks for titles and the like, and offers no tools then.
        if route == "/v1/responses" or request.get("tools"):
            print(json.dumps(request), file=self.server.log, flush=True)
            call = next(self.server.script, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (codex_events if route == "/v1/responses" else claude_events)(call):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main(script, log, *command):
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    with ThreadingHTTPServer(("127.0.0.1", PORT), Model) as server, Path(log).open("w") as server.log:
        server.script = iter(json.loads(Path(script).read_text()))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
