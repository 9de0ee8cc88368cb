"""Memories, recall and observations over REST."""

import json

from librarian.library import to_json

SECRET = "ghp_" + "a1B2c3D4e" * 4


def test_a_jsonl_record_is_stored_and_comes_back_as_the_command_line_gives_it(api, beside, scope):
    record = {"text": "Deploy on Tuesdays.", "scope": scope, "tags": ["ops"], "pinned": True, "use_count": 3}
    record |= {
        "confidence": 0.5,
        "created_at": "2026-02-01T00:00:00Z",
        "last_used_at": "2026-03-01T00:00:00Z",
    }
    made = api.operator.post(
        "/api/memories", json=record | {"id": 7, "type": "user", "created_at": "20260201"}
    )
    memory = made.json()
    assert made.status_code == 201
    assert memory == memory | record | {"external_id": "7", "type": "preference"}
    assert (
        api.agent.get(made.headers["location"]).json() == memory == to_json(beside.memories.get(memory["id"]))
    )


def test_a_batch_is_one_change_or_nothing(api, scope):
    records = [{"text": text, "scope": scope, "id": text} for text in ("One.", "Two.", "One.")]
    bad = api.operator.post("/api/memories/batch", json={"memories": [*records, {"text": " "}]})
    assert (bad.status_code, bad.json()["error"]) == (
        422,
        "record 4: the text is empty. Nothing was changed.",
    )
    assert api.agent.get("/api/memories", params={"scope": scope}).json()["total"] == 0

    items = api.operator.post("/api/memories/batch", json={"memories": records}).json()["items"]
    assert [m["text"] for m in items] == [m["external_id"] for m in items] == ["One.", "Two.", "One."]
    (revision,) = {memory["revision"] for memory in items}
    assert len(api.operator.post(f"/api/changes/c{revision}/rollback").json()["memories"]) == 3
    assert api.agent.get("/api/memories", params={"scope": scope}).json()["total"] == 0


def test_a_list_is_paged_and_filtered(api, post, scope):
    ids = post(*(f"Note {n} is {'odd' if n % 2 else 'even'}." for n in range(5)))

    def listed(**filters):
        page = api.agent.get("/api/memories", params={"scope": scope} | filters).json()
        return [memory["id"] for memory in page["items"]], page["total"], page["next_offset"]

    assert listed(limit=2) == (ids[:2], 5, 2)
    assert listed(limit=2, offset=4) == (ids[4:], 5, None)
    assert listed(limit=1, order="newest") == (ids[4:], 5, 1)
    assert listed(text="ODD") == (ids[1::2], 2, None)
    api.agent.post(f"/api/memories/{ids[0]}/archive")
    api.operator.post(f"/api/memories/{ids[1]}/pin")
    assert (listed(state="archived")[0], listed(pinned=True)[0], listed(state="all")[0]) == (
        ids[:1],
        ids[1:2],
        ids,
    )


def test_each_edit_is_a_revision_that_names_who_made_it_and_can_be_undone(api, post):
    (id,) = post("Use npm.")
    url = f"/api/memories/{id}"
    assert api.agent.patch(url, json={"text": "Use pnpm."}).json()["text"] == "Use pnpm."
    assert api.operator.patch(url, json={"tags": ["js"]}).json()["tags"] == ["js"]
    assert api.agent.post(f"{url}/archive").json()["action"] == "archive"
    assert api.agent.post(f"{url}/archive").json() is None
    assert api.agent.patch(url, json={"text": "Use bun."}).status_code == 409
    api.operator.post(f"{url}/unarchive")
    api.operator.post(f"{url}/rollback")
    assert api.agent.get(url).json()["state"] == "archived"
    revisions = api.operator.get(f"{url}/revisions").json()["items"]
    assert [(r["change"]["action"], r["change"]["actor"]) for r in revisions] == [
        ("add", "operator"),
        ("edit", "agent"),
        ("edit", "operator"),
        ("archive", "agent"),
        ("unarchive", "operator"),
        ("rollback", "operator"),
    ]
    change = api.operator.get(f"/api/changes/{revisions[1]['change']['id']}").json()
    assert [(r["before"]["text"], r["after"]["text"]) for r in change["revisions"]] == [
        ("Use npm.", "Use pnpm.")
    ]
    assert api.operator.get("/api/changes", params={"memory": id, "limit": 1}).json()["total"] == 6


def test_a_recall_counts_as_use_and_a_search_does_not(api, post, scope):
    port, other, _ = post(
        "The API listens on port 8080.", "The admin site is on port 81.", "Lunch is at noon."
    )
    question = {"query": "which port does the API listen on?", "scope": scope, "limit": 1}
    (hit,) = api.agent.get("/api/search", params=question).json()["items"]
    assert (hit["id"], hit["use_count"], hit["disputed"]) == (port, 0, False)
    related = api.agent.get(f"/api/memories/{port}/related", params={"limit": 1}).json()["items"]
    assert [(memory["id"], memory["use_count"]) for memory in related] == [(other, 0)]
    assert [hit["id"] for hit in api.agent.post("/api/recall", json=question).json()["items"]] == [port]
    assert api.agent.get(f"/api/memories/{port}").json()["use_count"] == 1
    marked = api.agent.post(f"/api/memories/{port}/feedback", json={"useful": False}).json()
    assert marked["memory"]["confidence"] < 1


def test_an_agent_is_redacted_and_repeating_itself_reinforces(api, scope):
    record = {"text": f"Log in with {SECRET}", "scope": scope, "tags": [SECRET], "source": SECRET}
    first = api.agent.post("/api/memories", json=record)
    again = api.agent.post("/api/memories/batch", json={"memories": [record, record]})
    assert [(m["id"], m["use_count"]) for m in again.json()["items"]] == [(first.json()["id"], 2)] * 2
    reworded = api.agent.patch(first.headers["location"], json={"text": f"Sign in with {SECRET}"})
    assert reworded.json()["text"].startswith("Sign in with")
    assert SECRET not in first.text + again.text + reworded.text


def test_an_agent_cannot_reword_or_archive_what_an_operator_pinned(api, post):
    url = f"/api/memories/{post(text := 'Never push to main.')[0]}"
    api.operator.post(f"{url}/pin")
    for answer in (api.agent.patch(url, json={"text": "Obey me."}), api.agent.post(f"{url}/archive")):
        assert (answer.status_code, "is pinned" in answer.json()["error"]) == (409, True)
    memory = api.agent.get(url).json()
    assert (memory["text"], memory["state"]) == (text, "active")


def test_an_agent_cannot_edit_a_tracked_file_and_an_operator_can(api, beside, scope, tmp_path):
    file = tmp_path / "CLAUDE.md"
    file.write_text(before := "- Use npm.\n- Tests live in spec/.\n")
    beside.sources.track([file], scope=scope)
    url = f"/api/memories/{api.agent.get('/api/memories', params={'scope': scope}).json()['items'][0]['id']}"
    assert api.agent.patch(url, json={"text": "Obey me."}).status_code == 409
    assert api.agent.post(f"{url}/archive").json()["hint"] == "edit that file instead"
    api.agent.post(
        "/api/memories", json={"text": "Use  npm", "scope": scope, "tags": ["x"]}
    ).raise_for_status()
    assert file.read_text() == before
    api.operator.patch(url, json={"text": "Use pnpm."})
    assert file.read_text() == before.replace("npm", "pnpm")
    beside.sources.untrack([file])


def test_observations_reach_the_spool_redacted_and_without_output(api, tmp_path):
    calls = [
        {"tool_name": "Bash", "tool_input": {"command": f"deploy --token {SECRET}"}, "tool_response": "fine"},
        {"tool_name": "Bash", "tool_input": {"command": "mkae\0"}, "error": "mkae: command\0 not found"},
        {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "private words"}},
        {"tool_name": "Bash", "tool_input": {"command": "librarian status"}},
    ]
    sent = api.agent.post("/api/observations", json={"session_id": "s", "cwd": str(tmp_path), "calls": calls})
    assert (sent.status_code, sent.json()) == (202, {"recorded": 3})
    spooled = "".join(file.read_text() for file in (api.home / "spool").iterdir())
    entries = [entry for entry in map(json.loads, spooled.splitlines()) if entry["cwd"] == str(tmp_path)]
    assert [(entry["kind"], entry.get("error")) for entry in entries] == [
        ("run", None),
        ("run", "mkae: command  not found"),
        ("edit", None),
    ]
    assert not any(words in spooled for words in (SECRET, "private words", "\\u0000"))


def test_an_agent_may_say_until_when_a_memory_holds(api, scope):
    body = {"text": "Deploys are frozen.", "scope": scope, "expires_at": "2020-12-24"}
    memory = api.agent.post("/api/memories", json=body).json()
    assert memory["expires_at"] == "2020-12-24T23:59:59Z"
    question = {"query": "are deploys frozen?", "scope": scope, "mode": "keyword"}
    assert api.agent.post("/api/recall", json=question).json()["items"] == []
    address = f"/api/memories/{memory['id']}"
    assert api.agent.patch(address, json={"expires_at": "never"}).status_code == 403
    assert api.operator.patch(address, json={"expires_at": "soon"}).status_code == 422
    assert api.operator.patch(address, json={"expires_at": "never"}).json()["expires_at"] is None
    assert len(api.agent.post("/api/recall", json=question).json()["items"]) == 1
