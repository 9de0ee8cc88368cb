"""`librarian serve`: starting, stopping, and its tokens."""

import json
import signal
import socket
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import islice

import httpx
import pytest

from librarian.daemon.presence import daemon_running
from librarian.domain.errors import StoreError
from librarian.store.search.reader import FILE_NAME
from librarian.web.app import build_app
from replay.bench.synthetic import synthetic_records


@pytest.mark.long
def test_with_the_daemon_it_dreams_and_a_signal_ends_it_though_a_stream_is_open(start_server, library, home):
    library.memories.add("Tabs.")
    start = str(library.events.now())
    server = start_server("--daemon", "--allow-host", "Memory.invalid")
    assert server.url.startswith("http://127.0.0.1:")
    assert server.agent.get("/api/whoami", headers={"Host": "memory.invalid:443"}).status_code == 200
    with server.events(after=start) as events:
        assert next(data for _, data, _ in events if data["state"] != "running")["state"] == "done"
        assert daemon_running(home)
        server.process.send_signal(signal.SIGTERM)
        assert list(events) == []
    assert server.process.wait() == 0
    log = server.log.read_text()
    assert not any(
        words in log for words in (server.operator_token, server.agent_token, "Traceback", "ERROR")
    )


@pytest.mark.slow
def test_a_signal_ends_a_dream_that_a_request_waits_for(start_server, library):
    library.import_records(islice(synthetic_records(), 5000), source="many")
    server = start_server()
    with ThreadPoolExecutor(1) as pool, server.events() as events:
        waiting = pool.submit(server.operator.post, "/api/dreams", json={"wait": True})
        assert next(events)[1]["state"] == "running"
        server.process.terminate()
        assert waiting.result().json()["state"] == "failed"
    assert server.process.wait() == 0
    assert "Traceback" not in server.log.read_text()


@pytest.mark.slow
@pytest.mark.sqlite_only("holds the file's lock")
def test_a_request_that_outlasts_the_signal_is_told_so_and_does_not_hold_up_the_exit(server, library, home):
    address = server.anyone.base_url
    with (
        closing(sqlite3.connect(home / FILE_NAME, isolation_level=None)) as another_program,
        closing(HTTPConnection(address.host, address.port, timeout=60)) as stuck,
    ):
        another_program.execute("BEGIN IMMEDIATE")
        headers = {"Authorization": f"Bearer {server.operator_token}"}
        stuck.request("POST", "/api/memories", '{"text": "Tabs."}', headers)
        server.operator.get("/api/stats").raise_for_status()  # so the server has read the one before
        server.process.terminate()
        answer = stuck.getresponse()
        assert (answer.status, json.load(answer)["code"]) == (503, "unavailable")
        assert server.process.wait(60) == 0
    assert library.memories.count() == 0
    assert "Traceback" not in server.log.read_text()


def test_tokens_are_made_kept_listed_and_revoked(cli, home):
    token = cli("serve", "--print-token", "operator:ana-b").out
    assert (
        cli("serve", "--print-token", "operator:ana-b").out
        == token
        != cli("serve", "--print-token", "agent").out
    )
    assert cli("serve", "--list-tokens").out.split() == ["agent", "operator:ana-b"]
    assert {file.stat().st_mode & 0o777 for file in (home / "keys").iterdir()} == {0o600}
    assert cli("serve", "--revoke-token", "operator:ana-b").code == 0
    assert "has no token" in cli("serve", "--revoke-token", "operator:ana-b").err
    assert cli("serve", "--print-token", "operator:ana-b").out != token
    for name in ("dream", "fingerprint", "operator:../x", "operator:"):
        assert "is not agent, operator" in cli("serve", "--print-token", name).err


def test_it_refuses_to_start_with_the_cause(cli, monkeypatch):
    assert "not a loopback address" in cli("serve", "--host", "0.0.0.0").err
    assert "is not a host's name" in cli("serve", "--allow-host", "*").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on 127.0.0.1:" in cli("serve", "--port", taken.getsockname()[1]).err
    monkeypatch.setitem(sys.modules, "fastapi", None)
    run = cli("serve")
    assert (run.code, "pip install '.[server]'" in run.err) == (1, True)


async def test_a_route_added_later_is_guarded_and_its_failures_have_the_one_shape(library, caplog):
    app, private = build_app(library), "a memory's text"

    @app.get("/api/bug")
    def bug():
        raise KeyError(private)

    @app.get("/api/outage")
    def outage():
        raise StoreError("the disk is full")

    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
        client.headers["Authorization"] = f"Bearer {library.tokens.issue('agent')}"
        assert (await client.get("/api/bug")).status_code == 403
        client.headers["Authorization"] = f"Bearer {library.tokens.issue('operator')}"
        broken, down = await client.get("/api/bug"), await client.get("/api/outage")
    assert (broken.status_code, broken.json()["code"], broken.headers["cache-control"]) == (
        500,
        "internal",
        "no-store",
    )
    assert (down.status_code, down.json()["error"]) == (503, "the disk is full")
    assert private not in broken.text + caplog.text
