"""Dreams and review over REST."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

import pytest

from librarian.library import DreamRunning
from librarian.web.dreamer import Dreamer

PORTS = [f"The API listens on port {port}." for port in (8080, 9090, 7070)]


@pytest.fixture
def propose(api, beside, scope):
    def dream():
        beside.dream()
        return api.operator.get("/api/pending", params={"scope": scope}).json()["items"]

    return dream


def states(api, ids):
    return [api.agent.get(f"/api/memories/{id}").json()["state"] for id in ids]


def test_a_dream_is_started_followed_and_rolled_back(api, beside, post):
    ids = post("Tabs, not spaces.", "Tabs, not spaces")
    with api.events() as events, ThreadPoolExecutor(2) as pool:
        with beside._context.write():  # so that the first dream cannot end before the second is asked for
            answers = as_completed([pool.submit(api.operator.post, "/api/dreams") for _ in range(2)])
            second = next(answers).result()
        started = next(answers).result()
        assert (started.status_code, second.status_code) == (202, 409)
        ended = next(data for kind, data, _ in events if kind == "dream" and data["state"] != "running")
    assert (ended["id"], ended["state"]) == (started.json()["id"], "done")
    assert api.operator.get("/api/dreams", params={"limit": 1}).json()["items"] == [ended]
    changes = api.operator.get(started.headers["location"]).json()["changes"]["items"]
    assert ("merge", "dream", set(ids)) in [(c["action"], c["actor"], set(c["memories"])) for c in changes]
    stats = api.agent.get("/api/stats").json()
    assert (stats["last_dream"], stats["health"][-1]) == (ended, ended["health"])
    api.operator.post(f"/api/dreams/{ended['id']}/rollback").raise_for_status()
    assert states(api, ids) == ["active", "active"]


def test_a_dream_that_another_process_runs_refuses_a_second(api, beside, post):
    post("Something new to embed.", "Lunch is at noon.")
    answers = []
    beside.dream(progress=lambda *_: answers.append(api.operator.post("/api/dreams").status_code))
    assert set(answers) == {409}


async def test_a_dream_that_takes_the_lock_first_is_not_given_as_the_one_waited_for(library, say):
    say("Tabs.", "Lunch is at noon.")
    started, release = Event(), Event()

    def lose_the_race(_stop):
        rival.submit(library.dream, progress=lambda *_: (started.set(), release.wait(60)))
        started.wait(60)
        raise DreamRunning("another has the lock")

    dreamer = Dreamer(library, lose_the_race)
    with ThreadPoolExecutor(1) as rival:
        try:
            with pytest.raises(DreamRunning):
                await dreamer.start(wait=True)
        finally:
            release.set()
            dreamer.close()


def test_a_member_can_be_spared_and_the_preview_says_so_first(api, post, propose):
    first, second, third = ids = post(*PORTS)
    (proposal,) = propose()
    url = f"/api/proposals/{proposal['id']}"
    assert f"{first} is superseded by {second}." in proposal["effect"]["steps"]
    preview = api.operator.get(url, params={"drop": second}).json()["effect"]
    assert f"{first} is superseded by {third}." in preview["steps"]
    assert "nothing to do" in api.operator.get(url, params={"drop": ids[:2]}).json()["effect"]["obstacle"]
    assert api.operator.post(f"{url}/accept", json={"drop": [second]}).json()["proposal"] == proposal["id"]
    assert states(api, ids) == ["superseded", "active", "active"]

    api.operator.post(f"{url}/rollback").raise_for_status()
    api.operator.post(f"{url}/accept", json={"keep": first}).raise_for_status()
    assert states(api, ids) == ["active", "superseded", "superseded"]


def test_a_snoozed_proposal_leaves_the_morning_queue(api, post, propose, scope):
    post(*PORTS[:2])
    (proposal,) = propose()

    def total(**filters):
        return api.agent.get("/api/pending", params={"scope": scope} | filters).json()["total"]

    assert (total(text="9090"), total(action="merge")) == (1, 0)
    api.operator.post(f"/api/proposals/{proposal['id']}/snooze").raise_for_status()
    assert (total(), total(snoozed="true")) == (0, 1)
    api.operator.post(f"/api/proposals/{proposal['id']}/snooze", json={"days": 0})
    assert total() == 1


def test_a_group_is_resolved_together_and_undone_together(api, post, propose):
    forms = ("Install the dependencies with {} install.", "Start the dev server with {} run dev.")
    ids = post(*(form.format(tool) for tool in ("bun", "pnpm") for form in forms))
    lead, other = propose()
    assert api.operator.get(f"/api/proposals/{lead['id']}").json()["group_ids"] == [lead["id"], other["id"]]
    decision = {"decision": "accept", "ids": [lead["id"]], "group": True}
    changes = api.operator.post("/api/proposals/resolve", json=decision).json()["changes"]
    assert states(api, ids) == ["superseded"] * 2 + ["active"] * 2
    assert "2 times" in api.operator.post("/api/rollback", json={"ids": ids[:1] * 2}).json()["error"]
    undone = api.operator.post("/api/rollback", json={"ids": ["c999999", *(c["id"] for c in changes)]}).json()
    assert (len(undone["changes"]), [error["code"] for error in undone["refused"]]) == (2, ["not_found"])
    assert states(api, ids) == ["active"] * 4


def test_an_operator_sees_the_file_diff_that_accepting_makes(api, beside, propose, scope, tmp_path):
    file = tmp_path / "CLAUDE.md"
    file.write_text(f"- {PORTS[0]}\n- {PORTS[1]}\n")
    beside.sources.track([file], scope=scope)
    (proposal,) = propose()
    assert "pick the memory to keep" in proposal["effect"]["obstacle"]
    assert api.agent.get("/api/pending", params={"scope": scope}).json()["items"][0]["effect"] is None
    url = f"/api/proposals/{proposal['id']}"
    choice = {"keep": next(m["id"] for m in proposal["memories"] if m["text"] == PORTS[1])}
    (diff,) = api.operator.get(url, params=choice).json()["effect"]["files"]
    assert f"-- {PORTS[0]}" in diff["lines"]
    change = api.operator.post(f"{url}/accept", json=choice).json()
    assert file.read_text() == f"- {PORTS[1]}\n"
    assert api.operator.get(f"/api/changes/{change['id']}").json()["files"] == [diff]
    beside.sources.untrack([file])


def test_of_two_reviewers_one_wins_and_the_other_is_told_who(api, beside, post, propose):
    post(*PORTS[:2])
    url = f"/api/proposals/{(id := propose()[0]['id'])}"
    ana, bo = (api.client(beside.tokens.issue(f"operator:{name}")) for name in ("ana", "bo"))
    with ThreadPoolExecutor(2) as pool:
        for round in range(1, 6):
            racing = [pool.submit(ana.post, f"{url}/accept"), pool.submit(bo.post, f"{url}/reject")]
            won, lost = sorted((each.result() for each in racing), key=lambda answer: answer.status_code)
            assert (won.status_code, lost.status_code) == (200, 409)
            change = won.json()
            assert change["actor"] == ("operator:bo" if change["action"] == "reject" else "operator:ana")
            assert f"by {change['actor']} in {change['id']}" in lost.json()["error"]
            api.operator.post(f"{url}/rollback").raise_for_status()
            assert api.operator.get("/api/changes", params={"proposal": id}).json()["total"] == 2 * round


def test_a_backup_goes_into_the_home_and_nowhere_else(api, tmp_path):
    assert api.operator.post("/api/backups", json={"path": str(tmp_path / "copy.db")}).status_code == 422
    made = api.operator.post("/api/backups").json()
    assert (api.home / "backups" / made["name"]).stat().st_size == made["bytes"] > 0
    assert api.operator.get("/api/backups").json()["items"][0] == made
    assert not (tmp_path / "copy.db").exists()


def test_an_agent_files_proposals_in_its_own_name(api, post, scope):
    (id,) = post("Ask Ana about the invoices.")
    lines = [{"label": "stale", "memories": [each], "why": "she has left"} for each in (id, "m999999")]
    report = api.agent.post("/api/proposals", json={"proposals": lines}).json()
    ((filed,), (refused,)) = report["filed"], report["refused"]
    assert (filed["action"], filed["filed_by"], refused["where"]) == ("archive", "agent", "item 2")
    assert api.agent.post(f"/api/proposals/{filed['id']}/accept").status_code == 403
    assert api.operator.post(f"/api/proposals/{filed['id']}/accept").json()["memories"] == [id]
