"""A purged text does not come back through any route."""

from itertools import takewhile

import pytest

SECRET = "ghp_" + "a1B2c3D4e" * 4
WORD = "plumbago"


@pytest.mark.parametrize(
    ("holder", "text"),
    [
        ("operator", "The gate code is plum."),
        ("operator", f"The side gate opens with {SECRET}"),
        ("agent", f"The back gate opens with {SECRET}"),
    ],
    ids=["plain", "stored with its secret", "stored redacted"],
)
def test_an_agent_cannot_say_it_again(api, beside, post, scope, holder, text):
    (kept,) = post("Tea is at four.")
    record = {"text": text, "scope": scope}
    beside.forgetting.purge([getattr(api, holder).post("/api/memories", json=record).json()["id"]])
    for answer in (
        api.agent.post("/api/memories", json=record),
        api.agent.post(
            "/api/memories/batch", json={"memories": [{"text": "Other.", "scope": scope}, record]}
        ),
        api.agent.patch(f"/api/memories/{kept}", json={"text": text}),
    ):
        assert (answer.status_code, "was purged" in answer.text) == (409, True)


@pytest.mark.long
def test_no_route_shows_it_and_no_rollback_restores_it(api, beside, post, scope):
    start = str(beside.events.now())
    old, new = post(*(f"The {WORD} API listens on port {port}." for port in (8080, 9090)))
    edited = api.agent.patch(f"/api/memories/{old}", json={"text": f"The {WORD} API listens on port 7070."})

    def run(command):
        calls = [{"tool_name": "Bash", "tool_input": {"command": command}}]
        api.agent.post("/api/observations", json={"session_id": "s", "cwd": "/shop", "calls": calls})

    run(f"make {WORD}")
    dream = beside.dream()
    (proposal,) = (each.id for each in dream.proposed if old in each.members)
    accepted = api.operator.post(f"/api/proposals/{proposal}/accept").json()["id"]
    changes = [f"c{edited.json()['revision']}", accepted]
    ids = {"memories": [old, new], "proposals": [proposal], "changes": changes, "dreams": [dream.id]}
    asked = {"query": "which port does the API listen on?", "scope": scope}
    queries = {
        "/api/search": [asked, asked | {"as_of": changes[0]}],
        "/api/memories": [{"scope": scope, "state": "all"}],
        "/api/view/queue/rows": [{"id": proposal}],
        "/api/view/graph": [{"focus": old}, {"scope": scope}],
    }
    paths = api.operator.get("/api/openapi.json").json()["paths"]

    def showing_it():
        found = set()
        for path in (path for path in paths if "get" in paths[path] and path != "/api/events"):
            kind = path.partition("/{id}")[0].rpartition("/")[2]
            for id in ids.get(kind, ["none"]) if "{id}" in path else [""]:
                for query in queries.get(path, [{}]):
                    answer = api.operator.get(path.replace("{id}", id), params=query)
                    assert answer.status_code < 500, path
                    found |= {path} if WORD in answer.text else set()
        return found

    assert showing_it() >= {"/api/search", "/api/memories/{id}/revisions", "/api/proposals/{id}"}
    beside.forgetting.purge(match=WORD)
    api.operator.post("/api/rollback", json={"ids": [old, new, *reversed(changes), proposal, dream.id]})
    for id in (old, new):
        assert api.operator.post(f"/api/memories/{id}/unarchive").status_code == 409
    assert showing_it() == set()
    run("make last")
    with api.events(after=start) as events:
        told = [data for _, data, _ in takewhile(lambda event: event[1].get("input") != "make last", events)]
    assert (accepted in str(told), WORD in str(told)) == (True, False)
