"""A real scheduler and real workers, each a process on loopback."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

SPY = Path(__file__).with_name("spy.py")
# The scheduler's own HTTP server would otherwise take port 8787, on every interface.
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def until(found, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Cluster:
    until = staticmethod(until)

    def __init__(self, folder):
        self.folder = folder
        self.workers = {}
        self._started = []
        (folder / "events").touch()

    def start(self, *options):
        contact = self.folder / "scheduler.json"
        self.scheduler = self._spawn("dask_scheduler", "--port", "0", "--scheduler-file", contact, *options)
        self.address = json.loads(until(lambda: contact.exists() and contact.read_text()))["address"]
        return self

    def add_workers(self, count=1, *, spied=True, **environment):
        options = "--no-nanny", "--nthreads", "1", "--local-directory", self.folder
        options += ("--preload", SPY) if spied else ()
        new = [self._spawn("dask_worker", self.address, *options, **environment) for _ in range(count)]
        self.workers |= {worker.pid: worker for worker in new}
        until(lambda: self.log().count("Registered to:") == len(self.workers))

    def _spawn(self, program, *options, **environment):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *options],
                env=os.environ | {"SPY_FOLDER": str(self.folder), "OMP_NUM_THREADS": "1"} | environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        self._started.append(process)
        return process

    def log(self):
        return (self.folder / "log").read_text()

    def trap(self, task):
        (self.folder / f"trap-{task}").touch()

    def caught(self, task):
        """The worker that is inside such a task, and will not leave it."""
        mark = until(lambda: next(self.folder.glob(f"caught-{task}-*"), None))
        return self.workers[int(mark.name.rpartition("-")[2])]

    def did(self, event):
        """How often each worker has."""
        lines = map(str.split, (self.folder / "events").read_text().splitlines())
        return Counter(int(pid) for pid, noted in lines if noted == event)

    def stop(self):
        for process in self._started:
            process.kill()
            process.wait()


@pytest.fixture
def unstarted(tmp_path):
    pytest.importorskip("distributed")
    (tmp_path / "cluster").mkdir()
    cluster = Cluster(tmp_path / "cluster")
    yield cluster
    cluster.stop()


@pytest.fixture
def cluster(unstarted):
    return unstarted.start()
