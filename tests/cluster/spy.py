"""Preloaded into each worker. It notes what the worker does, and stalls in a task where a trap is set."""

import os
import pickle
import time
from contextlib import suppress
from pathlib import Path

from librarian.dream.pairs import nearest
from librarian.nlp import embedder, nli
from librarian.services.night import cluster_worker

FOLDER = Path(os.environ["SPY_FOLDER"])


def note(event):
    with (FOLDER / "events").open("a") as events:
        events.write(f"{os.getpid()} {event}\n")


def noting(owner, name, event):
    real = getattr(owner, name)
    setattr(owner, name, lambda *arguments: (note(event), real(*arguments))[1])


def run(call, *rest, real=cluster_worker.run):
    task = pickle.loads(call)[0].__name__.strip("_")
    note(task)
    with suppress(FileNotFoundError):
        (FOLDER / f"trap-{task}").rename(FOLDER / f"caught-{task}-{os.getpid()}")  # so it catches one worker
        time.sleep(600)
    return real(call, *rest)


def dask_setup(worker):
    """Dask imports this file several times, and calls this once."""
    cluster_worker.run = run
    noting(embedder._OnnxEmbedder, "__init__", "embedder-loaded")
    noting(nli._CrossEncoder, "__init__", "nli-loaded")
    noting(nearest.Space, "__setstate__", "scope-received")
