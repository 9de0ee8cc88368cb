import pytest

TEXT = "- Seed with `scripts/seed.sh`.\n- Ship with `scripts/deploy.sh`.\n"
TEXT += "\n```sh\n./scripts/lint.sh --key k1\n```\n"


@pytest.mark.long
def test_an_edit_is_read_and_decided_over_rest_and_an_agent_sees_only_memories(drifted, start_server):
    seed, gone, fenced = drifted.dream(TEXT)
    server = start_server()
    operator, agent = server.operator, server.agent
    first = operator.get("/api/pending", params={"action": "edit"}).json()["items"][0]
    assert (first["where"], first["fix"]) == (seed.where, seed.fix)
    assert f"+{seed.fix}" in first["effect"]["files"][0]["lines"]
    seen = agent.get("/api/pending")
    assert fenced.where in seen.text and "--key" not in seen.text
    assert [m["id"] for m in agent.get("/api/memories", params={"about": "seed.sh"}).json()["items"]] == [
        "m1"
    ]
    found = agent.get("/api/search", params={"query": "seed", "scope": seed.scope, "mode": "keyword"}).json()
    assert found["items"][0]["disproved_by"]

    assert operator.post(f"/api/proposals/{gone.id}/accept").status_code == 409
    removal = operator.get(f"/api/proposals/{gone.id}", params={"remove": True}).json()["effect"]
    assert "-- Ship with `scripts/deploy.sh`." in removal["files"][0]["lines"]
    for proposal, body in ((gone, {"remove": True}), (fenced, {"text": "make lint"}), (seed, None)):
        operator.post(f"/api/proposals/{proposal.id}/accept", json=body).raise_for_status()
    assert drifted.notes.read_text() == "- Seed with `tools/seed.sh`.\n\n```sh\nmake lint\n```\n"
