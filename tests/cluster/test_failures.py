"""Whatever is wrong with the cluster, the command ends with one clear error, and the store is as it was."""

import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import librarian
from librarian.nlp.embedder import DEFAULT_EMBEDDER
from librarian.nlp.hub import model_file

TEXTS = "Use tabs.", "use tabs", "The proxy listens on port 3128.", "The proxy listens on port 8888."


@pytest.fixture(autouse=True)
def impatient(say, monkeypatch):
    say(*TEXTS)
    monkeypatch.setattr("librarian.services.night.cluster._WITHOUT_WORKERS_SECONDS", 1)


@pytest.fixture
def fails(cli, library):
    def check(address, problem):
        run = cli("dream", "--cluster", address)
        assert run.code == 1
        assert problem in " ".join(run.err.split()) and "hint:" in run.err and "Traceback" not in run.err
        status = cli("status", "--json").json
        assert "failed" in status["warnings"][0] and problem in status["warnings"][0]
        assert (status["memories"]["active"], status["pending"]) == (len(TEXTS), 0)
        later = library.dream()
        assert (len(later.applied), len(later.proposed)) == (1, 1)
        return later

    return check


@pytest.mark.parametrize("address", ["", "scheduler", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_bad_address_starts_no_dream(cli, library, address):
    run = cli("dream", "--cluster", address)
    assert (run.code, "is not the address of a Dask scheduler" in " ".join(run.err.split())) == (1, True)
    assert library.history.dreams() == []


def test_a_missing_extra(cli, fails, monkeypatch):
    monkeypatch.setattr("librarian.extras.find_spec", lambda name: None)
    fails("tcp://127.0.0.1:1", "needs the `cluster` extra")
    assert "pip install '.[cluster]'" in cli("dream", "--cluster", "tcp://127.0.0.1:1").err


@pytest.mark.slow
@pytest.mark.parametrize("listening", [False, True])
def test_no_scheduler(fails, monkeypatch, listening):
    pytest.importorskip("distributed")
    monkeypatch.setattr("librarian.services.night.cluster._CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        fails(f"127.0.0.1:{ours.getsockname()[1]}", "cannot be reached")


@pytest.mark.slow
def test_no_workers(fails, cluster):
    fails(cluster.address, "has no workers")


@pytest.mark.slow
def test_all_workers_lost_and_their_vectors_are_kept(fails, cluster, monkeypatch):
    # So seldom that the worker is gone before the watcher has ever seen it.
    monkeypatch.setattr("librarian.services.night.cluster._LOOK_EVERY_SECONDS", 8)
    cluster.add_workers()
    cluster.trap("weigh")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: cluster.caught("weigh").kill())
        assert fails(cluster.address, "lost all its workers").embedded == 0


@pytest.mark.slow
def test_a_lost_scheduler_gives_two_lines_and_no_more(cluster, library):
    cluster.add_workers()
    cluster.trap("nearest")
    command = [sys.executable, "-m", "librarian", "dream", "--cluster", cluster.address]
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: cluster.caught("nearest") and cluster.scheduler.kill())
        run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    error, hint = run.stderr.splitlines()
    assert run.returncode == 1 and "lost its scheduler" in error and hint.startswith("hint:")
    assert "lost its scheduler" in library.status().warnings[0]


@pytest.mark.slow
def test_a_worker_without_the_package(fails, cluster, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['librarian'] = None")
    cluster.add_workers(spied=False, PYTHONPATH=str(tmp_path))
    fails(cluster.address, "does not have dreaming-librarian installed")


@pytest.mark.slow
def test_one_worker_with_other_code_and_no_text_is_sent(fails, cluster, tmp_path):
    other = shutil.copytree(Path(librarian.__file__).parent, tmp_path / "other" / "librarian")
    verdicts = other / "judge" / "verdicts.py"
    verdicts.write_text(verdicts.read_text() + "MAYBE = 0.3\n")
    cluster.add_workers()
    cluster.add_workers(PYTHONPATH=str(other.parent))
    fails(cluster.address, "has another version of dreaming-librarian")
    assert not cluster.did("embed")


@pytest.mark.slow
def test_a_worker_with_another_version_of_the_model_and_no_text_is_sent(fails, cluster, tmp_path):
    ours = model_file(DEFAULT_EMBEDDER, "tokenizer.json")
    other = shutil.copytree(ours.parents[2], tmp_path / "hub" / ours.parents[2].name, symlinks=True)
    theirs = other / ours.relative_to(ours.parents[2])
    theirs.unlink()
    theirs.write_text(ours.read_text().replace('"lowercase": true', '"lowercase": false'))
    cluster.add_workers(HF_HUB_CACHE=str(other.parent), HF_HUB_OFFLINE="1")
    fails(cluster.address, f"with another version of the model '{DEFAULT_EMBEDDER}'")
    assert not cluster.did("embed")


@pytest.mark.slow
def test_a_worker_without_the_model_makes_the_pass_partial(cli, cluster, tmp_path):
    cluster.add_workers(HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    run = cli("dream", "--cluster", cluster.address, "--json")
    assert (run.code, run.json["state"], len(run.json["applied"])) == (1, "partial", 1)
    (warning,) = run.json["warnings"]
    assert cli("status", "--json").json["warnings"][0] == f"dream d1 was incomplete: {warning}"
    assert "on the worker at tcp://127.0.0.1" in warning and "cannot be loaded" in warning
    assert len(cli("dream", "--json").json["proposed"]) == 1
    assert "listens on port" not in cluster.log()
