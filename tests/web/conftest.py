import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest


@dataclass
class Server:
    url: str
    agent_token: str
    operator_token: str
    process: subprocess.Popen
    log: Path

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
        server = Server(url[1], *tokens, process, log)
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
