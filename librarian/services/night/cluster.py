"""A Dask cluster as the planner's executor. Whatever goes wrong with it becomes one clear error, promptly."""

import asyncio
import logging
import pickle
import re
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import numpy as np

from librarian.domain.errors import BadInput, LibrarianError, ModelUnavailable
from librarian.extras import require
from librarian.nlp.workers import SharingExecutor
from librarian.services.night import cluster_worker
from librarian.text.strings import one_line

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):(\d{1,5})", re.ASCII)
_CONNECT_SECONDS = 5
_WITHOUT_WORKERS_SECONDS = 10  # time for Dask to restart a worker that died
_SILENT_SECONDS = 30  # a scheduler that is taking in a large scope answers nobody meanwhile
_LOOK_EVERY_SECONDS = 0.5
_SAME_INSTALL = "install this version of dreaming-librarian, with its `cluster` extra, on every worker"
_OR_ALONE = "dream again when the cluster is up, or without --cluster; what was computed is kept"


class ClusterFailed(LibrarianError):
    """The cluster cannot do the dream's work."""

    def __init__(self, address: str, problem: str, hint: str = _OR_ALONE) -> None:
        super().__init__(f"the cluster at {address} {problem}. Nothing of the plan was applied.", hint=hint)


def check_address(address: str) -> None:
    if not (valid := _ADDRESS.fullmatch(address)) or not 0 < int(valid[1]) < 1 << 16:
        raise BadInput(
            f"'{one_line(address, 60)}' is not the address of a Dask scheduler",
            hint="write it like tcp://scheduler:8786, or tls://scheduler:8786",
        )


@contextmanager
def cluster_at(address: str, models: Iterable[str]) -> Iterator[SharingExecutor]:
    """An executor whose workers have been checked. It leaves nothing of the dream on the cluster."""
    require("cluster", "--cluster")
    with _quietly():
        run_task = cluster_worker.task_runner(models)
        executor = _DaskExecutor(_connect(address), address, run_task)
        try:
            executor.check_workers()
            yield executor
        finally:
            executor.shutdown()


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here in one line."""
    import distributed  # noqa: F401, since importing it sets its log's level

    logs = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"distributed\.")
        try:
            for log in logs:
                log.setLevel(logging.CRITICAL + 1)
            yield
        finally:
            for log, level in logs.items():
                log.setLevel(level)


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        with ThreadPoolExecutor(1) as thread:  # this one may have an event loop of its own
            thread.submit(asyncio.run, _greet(address)).result()
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="librarian")
    except Exception as error:  # Dask, Tornado and ssl share no base class
        cause = error.__cause__ or error
        why = one_line(str(cause).rpartition(">: ")[2], 160) or "no Dask scheduler answered"
        hint = "check the address, and that `dask scheduler` runs there; docs/reference/cluster.md covers TLS"
        raise ClusterFailed(address, f"cannot be reached ({why})", hint) from error


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that is open and silent."""
    from distributed import Security, rpc

    tls = Security().get_connection_args("client")
    async with rpc(address, connection_args=tls, timeout=_CONNECT_SECONDS) as peer:
        identity = await asyncio.wait_for(peer.identity(), _CONNECT_SECONDS + 1)
    if identity["type"] != "Scheduler":
        raise ValueError("that is a worker's address")


class _DaskExecutor(SharingExecutor):
    """Dask's own executor waits for ever when there are no workers, so a thread watches for that."""

    def __init__(self, client: Any, address: str, run_task: Callable[..., Any]) -> None:
        self._client, self._address, self._run_task = client, address, run_task
        self._waiting: dict[Future[Any], Any] = {}  # Dask forgets a task whose future is not kept
        self._failure: ClusterFailed | None = None
        self._ever_staffed = False
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="cluster watcher", daemon=True)
        self._watcher.start()

    def check_workers(self) -> None:
        """Before any text is sent. A worker that joins later is checked by its first task."""
        while not (workers := self._workers()):
            self._raise_any_failure()
            time.sleep(_LOOK_EVERY_SECONDS / 5)
        self._ever_staffed = True
        for check in [self._start("check", (), workers=[at], allow_other_workers=True) for at in workers]:
            check.result()

    def share(self, value: object) -> object:
        # As a task, not scattered: the scheduler can then make it again for a worker that replaces another.
        return self._send(np.asarray, "share", cluster_worker.parcel(value))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        from distributed import Future as Shared

        shared = {place: value for place, value in enumerate(args) if isinstance(value, Shared)}
        plain = [None if place in shared else value for place, value in enumerate(args)]
        call = pickle.dumps((fn, plain, kwargs), pickle.HIGHEST_PROTOCOL)
        return self._start(fn.__name__.strip("_"), (call, tuple(shared), *shared.values()))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Always at once: a dream that has ended wants no more results."""
        self._ended.set()
        self._waiting.clear()
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _start(self, name: str, task: tuple[Any, ...], **placing: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting[future] = sent = self._send(self._run_task, name, *task, **placing)
        sent.add_done_callback(lambda _: self._settle(future))
        self._raise_any_failure()  # the watcher may have missed this future
        return future

    def _send(self, function: Callable[..., Any], name: str, *arguments: Any, **placing: Any) -> Any:
        self._raise_any_failure()
        try:
            return self._client.submit(function, *arguments, key=f"{name}-{uuid4().hex}", **placing)
        except Exception as error:
            raise self._explain(error) from error

    def _settle(self, future: Future[Any]) -> None:
        if (sent := self._waiting.get(future)) is None:
            return
        with suppress(InvalidStateError):  # it was cancelled, or the watcher was first
            try:
                result = self._result_of(sent)
            except Exception as error:
                future.set_exception(error if isinstance(error, LibrarianError) else self._explain(error))
            else:
                future.set_result(result)
        self._waiting.pop(future, None)

    def _result_of(self, sent: Any) -> Any:
        outcome, value = sent.result()
        if outcome == "done":
            return value and pickle.loads(value)
        worker = ", ".join(self._client.who_has([sent]).get(sent.key, ())) or "one that has left"
        if outcome == "no model":
            raise ModelUnavailable(f"on the worker at {worker}, {value[0]}", hint=value[1])
        if outcome == "other model":
            problem = f"has a worker, {worker}, with another version of the model '{value}'"
            raise ClusterFailed(self._address, problem, "copy this machine's files of it to every worker")
        if outcome == "unfit":
            raise ClusterFailed(self._address, f"has a worker, {worker}, that {value}", _SAME_INSTALL)
        raise ClusterFailed(self._address, f"has a worker, {worker}, that met an unexpected {value}")

    def _explain(self, error: Exception) -> ClusterFailed:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            hint = "give each worker more memory: docs/reference/cluster.md says how much"
            return ClusterFailed(self._address, "lost worker after worker to one task", hint)
        if self._client.status != "running":
            return ClusterFailed(self._address, "lost its scheduler")
        hint = "the scheduler and the workers need this machine's versions of Python and Dask"
        return ClusterFailed(self._address, f"could not run a task ({type(error).__name__})", hint)

    def _workers(self) -> list[str] | None:
        """Those that take tasks, as one that is short of memory does not. None if the scheduler is silent."""
        client = self._client
        try:
            known = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=_CONNECT_SECONDS)
        except Exception:
            return None
        return [address for address, worker in known["workers"].items() if worker["status"] == "running"]

    def _watch(self) -> None:
        answered = staffed = time.monotonic()
        while not self._ended.wait(_LOOK_EVERY_SECONDS):
            workers, now = self._workers(), time.monotonic()
            if workers is not None:
                answered = now
            if workers:
                staffed = now
            if self._client.status != "running" or now - answered > _SILENT_SECONDS:
                return self._fail("lost its scheduler")
            if workers == [] and now - staffed > _WITHOUT_WORKERS_SECONDS:
                return self._fail("lost all its workers" if self._ever_staffed else "has no workers")
        return None

    def _fail(self, problem: str) -> None:
        self._failure = ClusterFailed(self._address, problem)
        for future in list(self._waiting):
            with suppress(InvalidStateError):
                future.set_exception(self._failure)

    def _raise_any_failure(self) -> None:
        if self._failure:
            raise self._failure
