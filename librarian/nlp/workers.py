"""Runs a stage's tasks in this process, or on an executor, with the same results in the same order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_AHEAD = 512  # tasks submitted and not yet taken: several for each worker of a large cluster


class SharingExecutor(Executor):
    """An executor whose workers are far away, so that what many tasks need is worth sending once."""

    def share(self, value: object) -> object:
        """A handle that stands for the value as an argument of `submit`, for as long as it is kept."""
        raise NotImplementedError


class Crew:
    """Whoever does the work: the executor's workers, or this thread if there is no executor."""

    def __init__(self, executor: Executor | None = None) -> None:
        self.executor = executor

    def share(self, value: object) -> object:
        """The form in which to give `map` a value that every task needs."""
        return self.executor.share(value) if isinstance(self.executor, SharingExecutor) else value

    def map(self, work: Callable[..., Result], tasks: Iterable[Task], *shared: Any) -> Iterator[Result]:
        """`work(*shared, task)` for each task. It must be a pure function, since it may be run twice."""
        if self.executor is None:
            yield from (work(*shared, task) for task in tasks)
            return
        waiting: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                waiting.append(self.executor.submit(work, *shared, task))
                if len(waiting) >= _AHEAD:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()


ALONE = Crew()
