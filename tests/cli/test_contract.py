"""The names, shapes and exit codes that scripts rely on."""

import json
import subprocess
import sys

import pytest

MEMORY = {"id", "external_id", "text", "scope", "type", "tags", "created_at", "last_used_at", "use_count"}
MEMORY |= {"confidence", "pinned", "state", "strength", "source"}
PROPOSAL = {"id", "action", "label", "score", "memories", "keep", "evidence"}
CHANGE = {"id", "action", "actor", "at", "memories"}
TEXTS = [f"The API listens on port {port}." for port in (8080, 9090)]
TEXTS += [f"Database snapshots are kept for {days} days." for days in (7, 35)] + ["Use tabs."] * 2


@pytest.fixture
def notes(tmp_path):
    records = [{"id": n, "text": text, "created_at": f"2026-0{n + 1}-01"} for n, text in enumerate(TEXTS)]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "notes.jsonl"


@pytest.fixture
def morning(cli, notes):
    assert cli("import", notes).code == cli("dream").code == 0


def test_add_and_show_give_a_memory(cli, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_NOW", "2026-12-01T04:00:00+01:00")
    added = cli(
        "add", "Use tabs.", "--scope", "project:shop", "--type", "user", "--tag", "go", "--pin", "--json"
    ).json
    assert added.keys() >= MEMORY
    assert [added[name] for name in ("id", "type", "tags", "pinned")] == ["m1", "preference", ["go"], True]
    assert added["created_at"] == "2026-12-01T03:00:00Z"
    shown = cli("show", "m1", "--json").json
    assert shown.items() >= added.items()
    assert (len(shown["revisions"]), len(shown["chain"])) == (1, 1)


def test_a_night_and_a_morning_in_json(cli, notes):
    assert cli("import", notes, "--json").json.items() >= {"imported": 6, "skipped": []}.items()
    night = cli("dream", "--json").json
    assert (night["id"], night["llm_calls"], len(night["applied"])) == ("d1", 0, 1)
    assert night["applied"][0].keys() >= CHANGE
    pending = cli("pending", "--json").json
    assert pending == night["proposed"]
    assert pending[0].keys() >= PROPOSAL
    assert pending[0]["memories"][0].keys() >= MEMORY
    assert pending[0]["evidence"][0].keys() == {"signal", "detail", "weight"}
    changes = cli("accept", "p1", "--json").json + cli("reject", "p2", "--json").json
    changes += cli("rollback", "p2", "d1", "--json").json
    assert [change["id"] for change in cli("log", "--json").json[:4]] == [c["id"] for c in reversed(changes)]
    status = cli("status", "--json").json
    assert status["memories"] == {"active": 5, "superseded": 1, "archived": 0}
    assert (status["pending"], status["last_dream"]["id"], status["warnings"]) == (1, "d1", [])
    assert (len(cli("list", "--json").json), len(cli("list", "--all", "--json").json)) == (5, 6)
    assert cli("verify").code == 0


def test_several_ids_go_in_order_and_a_refusal_exits_1_with_the_changes_made(cli, morning):
    run = cli("accept", "p1", "p7", "p2", "--json")
    assert (run.code, [change["proposal"] for change in run.json]) == (1, ["p1", "p2"])
    assert "there is no proposal p7" in run.err
    assert [change["undoes"] for change in cli("rollback", "c3..c4", "--json").json] == [["c4"], ["c3"]]


def test_a_bad_record_exits_1_with_its_place(cli, notes):
    notes.write_text(notes.read_text() + "\n{broken\n")
    run = cli("import", notes, "--json")
    assert (run.code, run.json["imported"], run.json["skipped"][0]["where"]) == (1, 6, f"{notes}:7")


@pytest.mark.parametrize(
    "arguments",
    [["show", "m9"], ["show", "what"], ["add", " "], ["add", "x", "--scope", "team"], ["restore", "x"]],
)
def test_a_failure_is_one_json_value_and_no_traceback(cli, arguments):
    run = cli(*arguments, "--json")
    assert run.code == 1
    assert run.err.startswith(f"error: {run.json['error']}")


@pytest.mark.parametrize(
    "arguments", [["dance"], ["accept"], ["accept", "p1", "--all"], ["list", "--limit", "-1"]]
)
def test_wrong_usage_exits_2(cli, arguments):
    assert cli(*arguments).code == 2


def test_a_filtered_set_needs_a_yes(cli, morning):
    assert cli("accept", "--all", "--text", "snapshots").code == 1
    assert len(cli("accept", "--all", "--text", "snapshots", "--yes", "--json").json) == 1
    assert len(cli("pending", "--json").json) == 1


def test_if_due_is_silent_once_the_night_is_done(cli, morning):
    assert cli("dream", "--if-due") == (0, "", "")
    assert cli("dream", "--if-due", "--json").json.items() >= {"id": None, "applied": []}.items()


@pytest.mark.long
def test_a_pass_without_its_model_exits_1(cli, notes, tmp_path, monkeypatch):
    cli("import", notes)
    monkeypatch.setenv("LIBRARIAN_MODELS__EMBEDDER", str(tmp_path))
    run = cli("dream", "--json")
    assert (run.code, len(run.json["applied"])) == (1, 1)
    assert "skipped" in run.err
    assert cli("doctor").code == 1


def test_an_unforeseen_error_shows_its_traceback_only_on_request(cli, monkeypatch):
    monkeypatch.setattr("librarian.services.insight.status.read", None)
    assert "--debug" in cli("status").err
    with pytest.raises(TypeError):
        cli("status", "--debug")


@pytest.mark.parametrize(("command", "spared"), [("--help", "sqlalchemy"), ("status", "alembic")])
@pytest.mark.long
def test_quick_commands_load_nothing_heavy(library, command, spared):
    library.status()
    arguments = [sys.executable, "-X", "importtime", "-m", "librarian", command]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in loaded
    assert not loaded & {spared, "torch", "textual", "numpy", "onnxruntime", "apscheduler", "ollama"}
