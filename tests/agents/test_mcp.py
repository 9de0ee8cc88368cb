"""A real client and a real server process."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

COMMAND = [sys.executable, "-m", "librarian", "mcp"]
PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


def over_stdio(folder, *arguments):
    return Client(
        StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], *arguments], env=dict(os.environ), cwd=folder
        )
    )


@asynccontextmanager
async def over_http(library, *arguments):
    with subprocess.Popen(
        [*COMMAND, "--http", "--port", "0", *arguments], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stderr.readline().split()[-1]
            headers = {"Authorization": f"Bearer {library.upkeep.token('mcp')}"}
            async with (
                httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(url, http_client=http)) as client,
            ):
                yield client, url, headers
        finally:
            server.terminate()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    return f"error: {content.text}" if result.is_error else json.loads(content.text)


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


async def test_by_default_an_agent_can_remember_recall_and_give_feedback(library, tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    library.memories.add(PORTS[1], scope="project:blog")
    async with over_stdio(tmp_path / "shop") as client:
        assert await names(client) == {"remember", "recall", "feedback"}
        assert await call(client, "remember", text=PORTS[0]) == {
            "id": "m2",
            "scope": "project:shop",
            "reinforced": False,
        }
        assert (await call(client, "remember", text=PORTS[0]))["reinforced"]
        assert [memory["text"] for memory in await call(client, "recall", query="which port?")] == PORTS[:1]
        assert (await call(client, "feedback", id="m2", useful=False))["confidence"] < 1
        assert "there is no memory m9" in await call(client, "feedback", id="m9", useful=True)
        assert "the text is empty" in await call(client, "remember", text=" ")
        saved = await call(client, "remember", text="Log in with ghp_" + "a1B2c3D4e" * 4)
    assert "a1B2c3D4e" not in library.memories.get(saved["id"]).text
    assert (library.memories.get("m2").use_count, library.history.log()[0].actor) == (2, "agent")


@pytest.mark.long
async def test_over_http_every_tool_needs_the_token_and_none_resolves_a_proposal(library, say, tmp_path):
    old, new = say(*PORTS)
    (tmp_path / "CLAUDE.md").write_text("- Use tabs.\n")
    library.sources.track([tmp_path / "CLAUDE.md"])
    async with over_http(library, "--tools", "all") as (client, url, headers):
        more = {"get", "update", "list", "archive", "related", "status", "dream", "pending", "propose"}
        assert await names(client) == {"remember", "recall", "feedback"} | more
        assert (await call(client, "dream"))["proposed"] == (await call(client, "status"))["pending"] == 1
        assert (
            (await call(client, "pending"))[0]["keep"]
            == (await call(client, "related", id=old))[0]["id"]
            == new
        )
        assert (await call(client, "recall", query="8080"))[1]["disputed_by"] == [new]
        assert (await call(client, "update", id=new, text="Use port 1."))["text"] == "Use port 1."
        await call(client, "archive", id=old)
        assert [memory["id"] for memory in await call(client, "list")] == [new]
        assert (await call(client, "get", id=old))["state"] == "archived"
        assert "edit that file" in await call(client, "archive", id="m3")
        async with httpx.AsyncClient(trust_env=False) as stranger:
            attempts = [{}, {"Authorization": "Bearer guess"}, headers | {"Origin": "http://site.example"}]
            assert [(await stranger.post(url, json={}, headers=each)).status_code for each in attempts] == [
                401,
                401,
                403,
            ]


@pytest.mark.slow
async def test_an_explicit_setting_lets_agents_resolve_proposals(library, say, tmp_path, monkeypatch):
    old, _ = say(*PORTS)
    library.dream()
    monkeypatch.setenv("LIBRARIAN_MCP__MAY_RESOLVE", "true")
    async with over_stdio(tmp_path, "--tools", "all") as client:
        assert (await call(client, "accept", id="p1"))["actor"] == "agent"
        assert "already accepted" in await call(client, "reject", id="p1")
    assert library.memories.get(old).state == "superseded"


@pytest.mark.long
async def test_what_an_agent_remembers_is_held_against_its_project_and_recalled_as_disproved(drifted):
    async with over_stdio(drifted.root, "--tools", "all") as client:
        await call(client, "remember", text="Seed the database with `scripts/seed.sh`.")
        await call(client, "dream")
        (hit,), (waiting,) = await call(client, "recall", query="seed"), await call(client, "pending")
    assert "renamed to `tools/seed.sh`" in hit["disproved_by"][0]
    assert (waiting["where"], waiting["fix"]) == ("m1:1", "Seed the database with `tools/seed.sh`.")


@pytest.mark.long
async def test_an_agent_can_say_until_when_a_memory_holds(library, tmp_path):
    async with over_stdio(tmp_path) as client:
        saved = await call(client, "remember", text=PORTS[0], expires="2020-12-24")
        assert saved["expires_at"] == "2020-12-24T23:59:59Z"
        assert await call(client, "recall", query="API port") == []
        assert "which is not a time" in await call(client, "remember", text=PORTS[1], expires="soon")


@pytest.mark.long
async def test_an_agent_lists_and_proposes_but_cannot_accept_its_own(library, tmp_path, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_MCP__MAY_RESOLVE", "true")
    (shop := tmp_path.resolve() / "shop").joinpath(".git").mkdir(parents=True)
    (notes := shop / "CLAUDE.md").write_text(f"## API\n\n- {PORTS[0]}\n")
    library.sources.track([notes])
    async with over_stdio(shop, "--tools", "all") as client:
        (memory,) = await call(client, "list")
        assert (memory["where"], memory["under"]) == (f"{notes}:3", "API")
        finding = {"label": "stale", "memories": [memory["id"]], "why": "app.py:3", "fix": PORTS[1]}
        proposal = await call(client, "propose", **finding)
        assert (proposal["filed_by"], proposal["fix"], proposal["why"]) == ("agent", PORTS[1], ["app.py:3"])
        assert "waits already" in (await call(client, "propose", **finding))["not_filed"]
        assert "no memory m9" in await call(client, "propose", **finding | {"memories": ["m9"]})
        assert "only the operator" in await call(client, "accept", id=proposal["id"])
    assert PORTS[0] in notes.read_text()
