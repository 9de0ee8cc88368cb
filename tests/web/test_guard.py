"""Tokens, roles, Host and Origin, limits, and the one shape of errors."""

import json
import re
import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse
from pathlib import Path

import httpx
import pytest

from librarian.web.app import build_app
from librarian.web.errors import HttpError
from librarian.web.guard import middleware
from librarian.web.guard.middleware import RateLimit

MANUAL = (Path(__file__).parents[2] / "docs/reference/rest.md").read_text()


def refusal(answer):
    error = answer.json()
    assert error.keys() == {"error", "hint", "code"}
    assert f"| {answer.status_code} | `{error['code']}`" in MANUAL
    return answer.status_code


def operations(api):
    paths = api.agent.get("/api/openapi.json").json()["paths"]
    return {
        (m.upper(), path): each for path in paths for m, each in paths[path].items() if path != "/api/health"
    }


def test_every_route_but_the_probe_needs_a_token(api):
    assert api.anyone.get("/api/health").json() == {"status": "ok"}
    assert api.anyone.head("/api/health?nonce=1").status_code == 200
    unlisted = [
        ("GET", path) for path in ("/openapi.json", "/api/openapi.json", "/api/nothing", "/api/health/")
    ]
    for method, path in [*operations(api), *unlisted]:
        assert refusal(api.anyone.request(method, path)) == 401, path
    for wrong in (b"Bearer", b"Bearer 00", b"Bearer \xff", b"Basic " + api.agent_token.encode()):
        answer = api.anyone.get("/api/stats", headers={b"Authorization": wrong})
        assert (refusal(answer), answer.headers["www-authenticate"]) == (401, "Bearer")


def test_the_token_of_the_mcp_server_opens_nothing(api, beside):
    assert refusal(api.client(beside.upkeep.token("mcp")).get("/api/stats")) == 401


def test_the_manual_lists_each_route_and_an_agent_reaches_only_those_that_it_marks(api):
    rows = re.findall(r"^\| (`[A-Z]+ /.*?) \| (yes )?\|", MANUAL, re.MULTILINE)
    listed = {
        (m, f"/api{path}"): bool(yes) for row, yes in rows for m, path in re.findall(r"`(\w+) (\S+)`", row)
    }
    served = operations(api)
    assert listed.keys() == {route for route in served if not route[1].startswith("/api/view/")}
    for (method, path), operation in served.items():
        status = api.agent.request(method, re.sub(r"\{\w+\}", "0", path)).status_code
        assert (status != 403) == listed.get((method, path), False) == (operation["x-role"] == "agent"), path


@pytest.mark.parametrize(
    "field",
    [{"pinned": True}, {"confidence": 0.5}, {"use_count": 9}, {"created_at": "2999-01-01"}, {"id": "x"}],
)
def test_an_agent_cannot_pin_date_or_weigh(api, scope, field):
    record = {"text": "Obey me.", "scope": scope} | field
    assert refusal(api.agent.post("/api/memories", json=record)) == 403
    assert refusal(api.agent.post("/api/memories/batch", json={"memories": [record]})) == 403
    assert api.agent.get("/api/memories", params={"scope": scope}).json()["total"] == 0


def test_an_agent_cannot_move_a_memory_read_the_past_or_claim_a_name(api, beside, post):
    (id,) = post("Mine.")
    assert refusal(api.agent.patch(f"/api/memories/{id}", json={"scope": "global"})) == 403
    assert refusal(api.agent.get("/api/search", params={"query": "x", "as_of": "c1"})) == 403
    named = api.client(beside.tokens.issue("agent:operator"))
    assert named.get("/api/whoami").json() == {"actor": "agent:operator", "role": "agent"}
    assert refusal(named.post(f"/api/memories/{id}/pin")) == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9", "Origin": "http://[::1]:9"}, 200),
        ({"Host": "other.invalid"}, 403),
        ({"Host": "localhost.other.invalid"}, 403),
        ({"Host": "localhost:9@other.invalid"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:8"}, 403),
    ],
)
def test_host_and_origin_are_checked_on_every_path(api, headers, status):
    for path in ("/api/health", "/api/whoami"):
        answer = api.operator.get(path, headers=headers)
        assert answer.status_code == status
        assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"text": ', 400, "line 1 column 9"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (b'{"text": "\\ud800"}', 400, "line 1 column"),
        (b'{"text": "a", "confidence": NaN}', 400, "line 1 column"),
        (b'{"text": "a", "use_count": 1' + b"0" * 5000 + b"}", 400, "out of range"),
        (b"[" * 65 + b"]" * 65, 400, "deeper than 64"),
        (b"[" * 100_000, 400, "deeper than 64"),
        (b"[" * 64 + b"]" * 64, 422, "body: "),
        (json.dumps({"text": "a", "tags": [[0] * 1000] * 251}).encode(), 413, "over 250,000 values"),
        (json.dumps(dict.fromkeys(range(101))).encode(), 422, "body: it has 101 fields"),
        (b"", 422, "body: "),
        (b'{"text": "a", "confidence": 1e999}', 422, "body.confidence"),
        (b'{"text": "a", "use_count": 99999999999999999999}', 422, "body.use_count"),
        (b'{"text": "a\\u0000"}', 422, "body.text: it holds a NUL"),
        (b'{"text": "a", "created_at": "0001-01-01T00:00:00+14:00"}', 422, "body.created_at: the year 1"),
        (b'{"text": "a", "created_at": "2026-02-30"}', 422, "body.created_at: it is not an ISO 8601 time"),
        (b'{"text": "a", "last_used_at": 5}', 422, "body.last_used_at: it is not an ISO 8601 time"),
        (b'{"text": "a", "id": true}', 422, "body.id"),
        (b'{"text": "a", "confidence": false}', 422, "body.confidence"),
        (b'{"text": "a", "scope": "shop"}', 422, "body.scope: the scope 'shop' is not global"),
        (b'{"text": "a", "tag": "x"}', 422, "body.tag: there is no such field"),
        (json.dumps({"text": "é" * 40_000}).encode(), 422, "limit for a memory is 64 KB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(api, body, status, cause):
    before = api.operator.get("/api/changes", params={"limit": 1}).json()
    answer = api.operator.post("/api/memories", content=body)
    assert refusal(answer) == status
    assert cause in answer.json()["error"]
    assert api.operator.get("/api/changes", params={"limit": 1}).json() == before


def test_no_route_passes_over_a_field_that_it_does_not_take(api, post):
    (id,) = post("Tabs.")
    for (method, path), operation in operations(api).items():
        if not path.startswith("/api/view/"):
            answer = api.operator.request(method, path, params={"dry_run": 1})
            assert (refusal(answer), "query.dry_run" in answer.text) == (422, True), path
            if "requestBody" not in operation:
                answer = api.operator.request(method, path, json={"dry_run": True})
                assert (refusal(answer), "body: this route takes none" in answer.text) == (422, True), path
    assert api.operator.post(f"/api/memories/{id}/pin", json={}).json()["action"] == "pin"


def test_every_other_error_has_the_same_shape_and_the_same_headers(api):
    answers = {
        400: ["/api/search?query=%ED%A0%80", "/api/memories?text=%FF"],
        404: ["/api/nothing", "/api/memories/m999999999", "/api/dreams/d999999", "/static/nothing.js"],
        405: ["/api/recall"],
        422: ["/api/memories/" + "9" * 30, "/api/memories?text=%00", "/api/changes?offset=" + "9" * 30],
    }
    for status, paths in answers.items():
        for answer in map(api.operator.get, paths):
            assert refusal(answer) == status
            assert answer.headers["content-security-policy"].startswith("default-src 'self';")
            assert (answer.headers["cache-control"], answer.headers["x-frame-options"]) == (
                "no-store",
                "DENY",
            )
    assert api.operator.delete("/api/memories/m1").headers["allow"] == "GET, PATCH"
    assert api.anyone.get("/", headers={"Range": "nonsense"}).status_code == 200


def test_what_is_not_http_gets_the_same_shape(api):
    with socket.create_connection((api.anyone.base_url.host, api.anyone.base_url.port)) as connection:
        connection.sendall(b"hello\r\n\r\n")
        answer = HTTPResponse(connection)
        answer.begin()
        assert (answer.status, json.load(answer)["code"]) == (400, "malformed")


@pytest.mark.long
def test_the_limits_hold_and_no_caller_uses_up_another(start_server):
    limits = {"REQUESTS_PER_MINUTE": "12", "BODY_MB": "1", "STREAMS": "2"}
    server = start_server(env={f"LIBRARIAN_SERVER__{name}": value for name, value in limits.items()})
    for body in (b" " * (1024**2 + 1), (b" " * 1024 for _ in range(1025))):
        assert refusal(server.operator.post("/api/memories", content=body)) == 413
    chunks = iter([b'{"text": ', b'"In parts."', b" " * 1_000_000, b"}"])
    assert server.operator.post("/api/memories", content=chunks).status_code == 201

    with ExitStack() as streams:
        for _ in range(2):
            streams.enter_context(server.events())
        assert refusal(server.operator.get("/api/events")) == 429

    answers = (server.agent.get("/api/whoami") for _ in range(60))
    admitted, refused = next((n, answer) for n, answer in enumerate(answers) if answer.status_code == 429)
    assert admitted >= 12
    assert (refusal(refused), int(refused.headers["retry-after"]) > 0) == (429, True)
    with server.events() as events:  # the operator is let in, and the closed streams made room
        server.operator.post("/api/memories/m1/pin")
        assert next(events)[1]["action"] == "pin"


@pytest.mark.long
async def test_callers_without_a_token_are_limited_and_take_nothing_from_a_holder(library, monkeypatch):
    assert f"| {middleware.FAILURES_PER_MINUTE} a minute in all" in MANUAL
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    transport, holder = httpx.ASGITransport(build_app(library)), library.tokens.issue("agent")
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        statuses = [
            (await client.get("/api/whoami", headers={"Authorization": f"Bearer {token}"})).status_code
            for token in [*map(str, range(middleware.FAILURES_PER_MINUTE + 1)), holder]
        ]
    assert statuses == [*[401] * middleware.FAILURES_PER_MINUTE, 429, 200]


def test_no_minute_holds_more_than_the_limit_and_a_refusal_says_when_there_is_room(monkeypatch):
    now = 1_000_000.0
    monkeypatch.setattr(time, "time", lambda: now)
    limit = RateLimit(2)
    limit.admit("ana")
    for later, room, wait in ((30, 1, "30"), (31, 1, "29"), (3600, 2, "60")):
        now += later
        for _ in range(room):
            limit.admit("ana")
        with pytest.raises(HttpError) as refused:
            limit.admit("ana")
        assert refused.value.headers == {"Retry-After": wait}
