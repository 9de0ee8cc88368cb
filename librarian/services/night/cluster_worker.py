"""What a cluster's worker runs. It is sent as bytes, so that the scheduler needs none of this package."""

import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from librarian.nlp.hub import file_digests
from librarian.text.strings import digest

Parcel = NDArray[np.uint8]
"""A pickled value. Dask moves an array without copying it, and drops it when the dream no longer needs it."""

_DECIDING = ("domain", "dream", "judge", "nlp", "text")  # the packages whose code a plan depends on
_opened: dict[int, object] = {}
_opening = threading.Lock()


@cache
def edition() -> str:
    """Differs between two installs that might plan differently, even if their version numbers do not."""
    root = Path(__file__).parents[2]
    files = sorted(path for package in _DECIDING for path in (root / package).rglob("*.py"))
    return digest(*(path.read_text(encoding="utf-8") for path in files))


def other_model(wanted: Mapping[str, Mapping[str, str]]) -> str | None:
    """The first of the models of which this machine has a file with another digest."""
    for name, digests in wanted.items():
        if any(digests.get(file, own) != own for file, own in file_digests(name).items()):
            return name
    return None


def parcel(value: object) -> Parcel:
    return np.frombuffer(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), dtype=np.uint8)


def run(call: bytes, places: Sequence[int], *parcels: Parcel) -> bytes:
    """Make a pickled call, with the parcels' contents as the arguments at these places."""
    with _opening:  # or two threads would each make their own copy of what they are to share
        work, arguments, keywords = pickle.loads(call)
        for place, shared in zip(places, parcels, strict=True):
            arguments[place] = _contents(shared)
    return pickle.dumps(work(*arguments, **keywords), pickle.HIGHEST_PROTOCOL)


def _contents(shared: Parcel) -> object:
    """Unpickled once, and kept for as long as the worker keeps the parcel."""
    if id(shared) not in _opened:
        _opened[id(shared)] = pickle.loads(shared.data)
        weakref.finalize(shared, _opened.pop, id(shared))
    return _opened[id(shared)]


def task_runner(models: Iterable[str]) -> Callable[..., tuple[str, Any]]:
    """The function that Dask is given. Being local, it is sent whole, and so runs where this package is not.

    It gives an outcome's name and its value. It never raises: a worker would log the arguments, texts too.
    """
    wanted, files = edition(), {name: file_digests(name) for name in models}

    def run_task(*task: Any) -> tuple[str, Any]:
        from importlib.util import find_spec

        try:
            if find_spec("librarian") is None:
                return "unfit", "does not have dreaming-librarian installed"
            try:
                from librarian.domain.errors import ModelUnavailable

                # The worker's own: as globals, they would be sent by name, and fail before these checks.
                from librarian.services.night.cluster_worker import edition, other_model, run
            except ImportError as error:
                return "unfit", f"has another version of dreaming-librarian, or a broken one ({error})"
            if edition() != wanted:
                return "unfit", "has another version of dreaming-librarian"
            try:
                result = run(*task) if task else None
            except ModelUnavailable as error:
                return "no model", (error.message, error.hint)
            other = other_model(files)  # afterwards, since the task may have downloaded it
            return ("other model", other) if other else ("done", result)
        except Exception as error:  # its message may quote a memory
            return "broke", type(error).__name__

    return run_task
