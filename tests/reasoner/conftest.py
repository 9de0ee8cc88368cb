import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class FaultyOllama(ThreadingHTTPServer):
    """For the faults that a real server will not show on demand.

    `answer` takes the two texts, and gives the reply's content, or the whole reply.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # the chats
        self.others = []  # the route and body of every other request
        self.routes = {"/api/tags": {"models": []}, "/api/show": {}, "/api/generate": {"response": ""}}
        self.status, self.headers, self.body, self.trickle = 200, {}, None, False
        self.answer = lambda a, b: '{"label": "unrelated"}'
        self.stopping = threading.Event()

    def handle_error(self, *_):
        """A client that gave up has closed its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self, request=None):
        self.server.others.append((self.path, request))
        found = self.server.routes.get(self.path, 404)
        self.send_response(found if isinstance(found, int) else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"error": "no"} if isinstance(found, int) else found).encode())

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/api/chat":
            self.do_GET(request)
            return
        server.requests.append(request)
        notes = json.loads(request["messages"][-1]["content"])
        reply = server.answer(notes["a"], notes["b"])
        whole = reply if isinstance(reply, dict) else {"message": {"role": "assistant", "content": reply}}
        body = server.body or json.dumps(whole).encode()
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
