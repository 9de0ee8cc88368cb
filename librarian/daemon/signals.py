"""The signals that ask a long-running process to end."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_ending(handle: Callable[[int], None]) -> Iterator[None]:
    """For the length of the block, SIGTERM, SIGINT and SIGHUP go to `handle`. For the main thread."""
    earlier = {
        number: signal.signal(number, lambda number, _: handle(number))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
