import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from librarian.library import Library


@dataclass
class Server:
    url: str
    agent_token: str
    operator_token: str
    process: subprocess.Popen
    log: Path
    home: Path

    def __post_init__(self):
        self.clients = []
        self.anyone = self.client(None)
        self.agent = self.client(self.agent_token)
        self.operator = self.client(self.operator_token)

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Without `verify=False`, each client would load every certificate, which plain HTTP has no use for.
        client = httpx.Client(base_url=self.url, headers=headers, timeout=180, trust_env=False, verify=False)
        self.clients.append(client)
        return client

    @contextmanager
    def events(self, after=None, client=None):
        """The stream, as (kind, data, id), once it has said that it is ready."""
        headers = {"Last-Event-ID": after} if after else {}
        with (client or self.operator).stream("GET", "/api/events", headers=headers) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            events = _parsed(response.iter_lines())
            assert next(events)[0] == "ready"
            yield events


def _parsed(lines):
    fields, pings = {}, 0
    for line in lines:
        if line.startswith(":"):
            assert (pings := pings + 1) < 8, "the event that the test waits for never came"
        elif line:
            name, _, fields[name] = line.partition(": ")
        elif fields:
            yield fields["event"], json.loads(fields["data"]), fields.get("id")
            fields = {}


@contextmanager
def serving(home, *arguments, env=None):
    """`librarian serve` in a process of its own, on a free port."""
    log = home.parent / f"serve-{time.monotonic_ns()}.log"
    variables = os.environ | {"LIBRARIAN_HOME": str(home)} | (env or {})
    with log.open("w") as output:
        command = [sys.executable, "-m", "librarian", "serve", "--port", "0", *arguments]
        process = subprocess.Popen(command, env=variables, stdout=output, stderr=output)
    try:
        while not (url := re.search(r"Serving (\S+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        tokens = [(home / "keys" / f"{name}.key").read_bytes().hex() for name in ("agent", "operator")]
        server = Server(url[1], *tokens, process, log, home)
        yield server
        for client in server.clients:
            client.close()
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()


@pytest.fixture
def start_server(home):
    """Starts servers on the test's home: `start_server("--daemon", env={...})`."""
    with ExitStack() as running:
        yield lambda *arguments, env=None: running.enter_context(serving(home, *arguments, env=env))


@pytest.fixture
def server(start_server):
    """To run it on each database, name `each_database` before this."""
    return start_server()


@pytest.fixture(scope="session")
def _shared_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, ExitStack() as running:
        for name in [name for name in os.environ if name.startswith("LIBRARIAN_")]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("served") / "home"
        server = running.enter_context(serving(home, env={"LIBRARIAN_MODELS__NLI": "off"}))
        patch.undo()
        yield server


@pytest.fixture
def api(request, home):
    """A server that other tests use too, since each costs seconds to start. Keep to `scope`."""
    shared = request.config.getoption("--database") == "sqlite"
    return request.getfixturevalue("_shared_server" if shared else "server")


@pytest.fixture
def scope():
    return f"project:{uuid.uuid4().hex[:8]}"


@pytest.fixture
def beside(api):
    """The server's store, from another process than the server's."""
    with Library(api.home, actor="someone else") as library:
        yield library


@pytest.fixture
def post(api, scope):
    """Stores texts in the test's scope, as said on successive days, and gives their ids."""

    def store(*texts):
        records = [
            {"text": text, "scope": scope, "created_at": f"2026-01-{day:02}T00:00:00Z"}
            for day, text in enumerate(texts, 1)
        ]
        made = api.operator.post("/api/memories/batch", json={"memories": records})
        return [memory["id"] for memory in made.raise_for_status().json()["items"]]

    return store
