import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class FaultyOllama(ThreadingHTTPServer):
    """For the faults that a real server will not show on demand. `answer` takes the two texts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.status, self.headers, self.body, self.trickle = 200, {}, None, False
        self.answer = lambda a, b: '{"label": "unrelated"}'
        self.stopping = threading.Event()

    def handle_error(self, *_):
        """A client that gave up has closed its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        reply = server.answer(**json.loads(request["messages"][-1]["content"]))
        body = server.body or json.dumps({"message": {"role": "assistant", "content": reply}}).encode()
        self.send_response(server.status)
        for name, value in server.headers.items():
            self.send_header(name, value)
        self.end_headers()
        while server.trickle and not server.stopping.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(body)

    def log_message(self, *_):
        """Keeps the tests' output clean."""


@pytest.fixture
def start_faulty():
    servers = []

    def start():
        servers.append(server := FaultyOllama())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.stopping.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def faulty(start_faulty):
    return start_faulty()


@pytest.fixture
def real_ollama():
    """The host and model of the server that `.ci/ollama` starts."""
    if not os.environ.get("TEST_OLLAMA_HOST"):
        pytest.skip("needs a real Ollama server: run the tests through .ci/ollama")
    return os.environ["TEST_OLLAMA_HOST"], os.environ["TEST_OLLAMA_MODEL"]
