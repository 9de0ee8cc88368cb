"""Faults that users reported in other memory tools, through the real command line."""

import json

import pytest

pytestmark = pytest.mark.slow  # the shipped judge loads torch


def cases(shared_data):
    return [json.loads(line) for line in (shared_data / "cases.jsonl").read_text().splitlines()]


def outcome(cli, case, path):
    """What the case describes, as it came out."""
    path.write_text("".join(json.dumps(memory) + "\n" for memory in case["memories"]))
    assert cli("import", path).code == 0
    assert cli("dream").code == 0
    active, pending = cli("list", "--json").json, cli("pending", "--json").json
    found = {"active": sorted(memory["text"] for memory in active)}
    if "proposals" in case:
        names = {memory["id"]: memory["external_id"] for memory in active}
        free = any(proposal["keep"] == "any" for proposal in case["proposals"])
        found["proposals"] = in_order(
            {
                "label": proposal["label"],
                "memories": [memory["external_id"] for memory in proposal["memories"]],
                "keep": "any" if free else names.get(proposal["keep"]),
            }
            for proposal in pending
        )
    if "survivor" in case:
        found["survivor"] = {name: active[0][name] for name in case["survivor"]}
    if "after_accepting_all" in case:
        assert cli("accept", "--all", "--yes").code == 0
        found["after_accepting_all"] = sorted(memory["text"] for memory in cli("list", "--json").json)
    return found


def in_order(proposals):
    return sorted(((sorted(p["memories"]), p["label"], p["keep"]) for p in proposals), key=str)


@pytest.mark.parametrize("issue", [2, 3], ids=["the night", "the judge"])
def test_every_case_holds(issue, shared_data, with_nli, cli, tmp_path, monkeypatch):
    found, wanted = {}, {}
    for number, case in enumerate(case for case in cases(shared_data) if case["issue"] == issue):
        monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / str(number)))
        monkeypatch.setenv("LIBRARIAN_NOW", case["now"])
        found[case["name"]] = outcome(cli, case, tmp_path / "case.jsonl")
        tidy = {"active": sorted, "after_accepting_all": sorted, "proposals": in_order, "survivor": dict}
        wanted[case["name"]] = {key: tidy[key](case[key]) for key in tidy if key in case}
    assert found
    assert found == wanted
