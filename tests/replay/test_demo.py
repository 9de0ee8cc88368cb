import io

import review_tui
from librarian.cli.measure import replay
from librarian.library import Action, ChangeAction
from replay import demo
from replay.scratch import defaults_with


def test_the_demo_shows_a_collapse_a_decay_and_each_kind_of_proposal():
    with demo.demo_library() as library:
        report = library.dream()
        queue = library.queue.pending()
    assert {change.action for change in report.applied} == {ChangeAction.MERGE, ChangeAction.DECAY}
    assert {proposal.action for proposal in queue} == {
        Action.EDIT,
        Action.MERGE,
        Action.SUPERSEDE,
        Action.RESOLVE,
    }
    assert queue[0].fix == "- Fill a new database with `scripts/seed.sh`."
    assert any(proposal.action is Action.SUPERSEDE and len(proposal.memories) == 3 for proposal in queue)
    assert any(proposal.group == "yarn → pnpm" and proposal.group_size > 1 for proposal in queue)
    for proposal in (proposal for proposal in queue if proposal.label):
        cases = {memory.external_id.rpartition(".")[0] for memory in proposal.memories}
        assert len(cases) == 1 and cases.pop().startswith(proposal.label), proposal


def test_without_a_terminal_it_prints_the_report_and_the_queue(cli, home, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_DREAM__DUPLICATES", "ask")
    run = cli("demo")
    assert run.code == 0
    assert all(words in run.out for words in ("Merged 3 exact copies", "Archived 1", "retire", "either"))
    assert not home.exists()


def test_with_a_terminal_it_opens_the_review_and_then_removes_its_home(cli, monkeypatch):
    reviewed = []
    monkeypatch.setattr(replay, "has_terminal", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    monkeypatch.setattr(review_tui, "run_review", lambda lib: reviewed.append((lib.home, lib.queue.count())))
    assert cli("demo").code == 0
    ((home, waiting),) = reviewed
    assert waiting > 0
    assert not home.exists()


def test_a_missing_model_is_explained(cli, monkeypatch, tmp_path):
    absent = defaults_with(nli="off", embedder=str(tmp_path / "absent"))
    monkeypatch.setattr(demo, "defaults_with", lambda **models: absent)
    run = cli("demo")
    assert run.code == 1
    assert "cannot be loaded" in run.err
    assert "network" in run.err
