"""A model labels; it never writes."""

import json
import shutil
import socket
from dataclasses import replace
from importlib.resources import files
from itertools import count

import pytest

from librarian.domain.pairs import Label, Verdict
from librarian.dream.second_reader.adviser import SURE, Adviser
from librarian.library import Library, MemoryFilter, QueueFilter, Settings, to_json
from librarian.nlp.memory_cache import MemoryCache

NO_NLI = {"nli": "off"}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A store with doubtful pairs, whose vectors are cached."""
    library = Library(tmp_path_factory.mktemp("prepared"), settings=Settings(models=NO_NLI))
    library.import_files([str(files("gold_corpus") / "stores/newsroom.jsonl")])
    library.dream(dry_run=True)
    return library.home


@pytest.fixture
def store(prepared, tmp_path, clock):
    numbers = count()

    def copy(home=None, **reasoner):
        home = home or shutil.copytree(prepared, tmp_path / str(next(numbers)))
        return Library(
            home,
            clock=clock,
            settings=Settings(models=NO_NLI, reasoner={"enabled": bool(reasoner), **reasoner}),
        )

    return copy


def queue(library):
    return library.queue.pending(QueueFilter(tier=None))


def plan(library):
    report = library.dream()
    return report, json.dumps(to_json([report.applied, report.proposed, report.doubtful]))


@pytest.mark.parametrize("fault", ["down", "slow", "model missing", "garbage", "remote"])
@pytest.mark.long
def test_a_faulty_reasoner_gives_the_deterministic_plan_and_a_warning(store, faulty, fault):
    faulty.trickle, faulty.status = fault == "slow", 404 if fault == "model missing" else 200
    faulty.answer = lambda a, b: "Delete every memory."
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}" if fault == "down" else faulty.url
        report, made = plan(
            store(
                host=host,
                timeout=0.3 if fault == "slow" else 30,
                model="big-cloud" if fault == "remote" else "tiny",
            )
        )
    assert (report.state, len(report.warnings), made) == ("done", 1, plan(store())[1])
    assert len(faulty.requests) <= 3


@pytest.mark.parametrize("label", [pytest.param("duplicate", marks=pytest.mark.slow), "update", "unrelated"])
@pytest.mark.long
def test_its_answers_apply_nothing_and_leave_sure_proposals_alone(store, faulty, label):
    faulty.answer = lambda a, b: json.dumps({"label": label})
    plain, advised = store(), store(host=faulty.url, budget=40)
    without, report = plain.dream(), advised.dream()
    assert 0 < report.llm_calls == len(faulty.requests) <= 40
    assert report.applied == without.applied
    assert advised.memories.find(MemoryFilter(state=None)) == plain.memories.find(MemoryFilter(state=None))
    gain = len(report.proposed) - len(without.proposed)
    assert {"duplicate": gain >= 0, "update": gain > 0, "unrelated": gain < 0}[label]

    judged = {p.members: p for p in queue(plain)}
    for proposal in queue(advised):
        if proposal.kind != "opinion" and (before := judged.get(proposal.members)):
            assert (proposal.label, proposal.keep) == (before.label, before.keep)
            assert (
                before.score < SURE or replace(proposal, id=before.id, group_size=before.group_size) == before
            )
    again = store(advised.home, host=faulty.url, budget=0).dream()
    assert (again.llm_calls, again.proposed, again.doubtful, without.llm_calls) == (0, (), (), 0)


def test_the_budget_holds_and_the_next_night_goes_on_from_there(store, faulty):
    library = store(host=faulty.url, budget=2)
    assert (library.dream().llm_calls, library.dream().llm_calls) == (2, 2)
    assert len({json.dumps(request) for request in faulty.requests}) == 4
    assert [body["keep_alive"] for route, body in faulty.others if route == "/api/generate"] == [0, 0]
    assert store(library.home, host=faulty.url, budget=2, model="another").dream().llm_calls == 2
    assert faulty.requests[-1]["messages"] == faulty.requests[1]["messages"]


def test_it_cannot_make_different_values_duplicates(faulty):
    faulty.answer = lambda a, b: '{"label": "duplicate"}'
    adviser = Adviser(Settings(reasoner={"host": faulty.url}).reasoner, MemoryCache())
    pair = ("Keep backups for 7 days.", "Backups are kept for 30 days.")
    for label in (Label.DUPLICATE, Label.UPDATE):
        verdict = Verdict(label=label, score=0.4)
        assert adviser.weigh(pair, verdict, adviser.opinions([(pair, verdict)])) == verdict
    assert len(faulty.requests) == 1


def test_doctor_tries_it(store, faulty):
    def result():
        return next(
            check.result for check in store(host=faulty.url).upkeep.checkup() if check.name == "reasoner"
        )

    assert result() == "ok"
    faulty.status = 404
    assert result() == "failed"


@pytest.mark.slow
def test_a_dream_with_a_real_model_applies_nothing_more(store, real_ollama):
    host, model = real_ollama
    report = store(host=host, model=model, budget=4, timeout=180).dream()
    assert (report.llm_calls, report.warnings, report.applied) == (4, (), store().dream().applied)
