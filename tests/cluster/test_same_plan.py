import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import pytest

from librarian.library import LibrarianError, Library
from replay.bench.synthetic import synthetic_records
from replay.scratch import defaults_with

pytestmark = pytest.mark.slow


@pytest.fixture
def twins(tmp_path, clock):
    """Two libraries that hold the same, in two scopes. Some of it was said together, as in one commit."""

    def make(count, **models):
        records = list(islice(synthetic_records(), count))
        records = [
            replace(record, scope=f"project:p{n % 8 // 7}", created_at=records[n - n % 3].created_at)
            for n, record in enumerate(records)
        ]
        libraries = [Library(tmp_path / name, settings=defaults_with(**models), clock=clock) for name in "ab"]
        for library in libraries:
            library.import_records(records, source="notes")
        return libraries

    return make


def plan(report):
    return replace(report, backup=None)


def test_with_a_worker_killed_in_each_stage_the_plan_is_the_local_plan(cluster, twins):
    here, there = twins(900, nli="off")
    cluster.add_workers(4)
    stages = "embed", "nearest", "weigh"
    for stage in stages:
        cluster.trap(stage)
    with ThreadPoolExecutor(1) as thread:
        dreaming = thread.submit(there.dream, cluster=cluster.address)
        try:
            for stage in stages:
                (worker := cluster.caught(stage)).kill()
                assert worker.wait() == -signal.SIGKILL
            spread = dreaming.result(300)
        finally:
            cluster.stop()
    assert spread.state == "done" and spread.applied and len(spread.proposed) > 20
    assert plan(spread) == plan(here.dream())
    assert set(cluster.did("embedder-loaded").values()) == {1}


def test_the_workers_do_the_work_with_nli_and_get_each_large_thing_once(cluster, twins, monkeypatch):
    here, there = twins(400, nli_budget=12)
    local = here.dream()
    cluster.add_workers(1)
    monkeypatch.setattr("librarian.nlp.nli._SAVE_EVERY", 4)
    monkeypatch.setattr("librarian.dream.pairs.candidates._MOST_ROWS", 16)
    for work in ("nlp.vectors.load_embedder", "nlp.nli._CrossEncoder", "dream.pairs.nearest.product"):
        monkeypatch.setattr(f"librarian.{work}", None)
    for work in ("dream.pairs.measure.compare", "dream.pairs.examiner.decide"):
        monkeypatch.setattr(f"librarian.{work}", None)
    assert plan(there.dream(cluster=cluster.address)) == plan(local)
    assert local.nli_pairs == 12
    events = "embed", "embedder-loaded", "read", "nli-loaded", "nearest", "scope-received"
    assert [cluster.did(event).total() for event in events] == [2, 1, 3, 1, 7, 2]


def test_over_tls_a_dream_needs_the_certificate_and_leaves_nothing_behind(unstarted, twins, monkeypatch):
    import dask
    from distributed import Client, Security

    def kept(dask_worker):
        from librarian.services.night import cluster_worker

        return len(dask_worker.data) + len(cluster_worker._opened)

    made, files = Security.temporary(), {}
    for name, content in (("cert", made.tls_ca_file), ("key", made.tls_client_key)):
        (files.setdefault(name, unstarted.folder / name)).write_text(content)
    settings = {"ca_file": files["cert"]} | {
        f"{role}.{name}": path for role in ("client", "scheduler", "worker") for name, path in files.items()
    }
    for name, path in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name.upper().replace('.', '__')}", str(path))
    cluster = unstarted.start("--protocol", "tls")
    cluster.add_workers(1)
    here, there = twins(60, nli="off")
    with pytest.raises(LibrarianError, match="cannot be reached"):
        there.dream(dry_run=True, cluster=cluster.address)
    with dask.config.set({f"distributed.comm.tls.{name}": str(path) for name, path in settings.items()}):
        assert plan(there.dream(cluster=cluster.address)) == plan(here.dream())
        with Client(cluster.address, set_as_default=False) as client:
            cluster.until(lambda: not any(client.run(kept).values()), 10)
