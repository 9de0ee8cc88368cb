"""The daemon's log: on stderr, and in a private file in the home that never grows large."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from librarian.text.strings import visible

_FILE_BYTES = 1024**2  # years of nights
_OLD_FILES = 3


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        return os.fdopen(descriptor, "a", encoding="utf-8")


class _Harmless(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return visible(super().format(record)).replace("\n", "\n    ")


@contextmanager
def open_log(home: Path) -> Iterator[logging.Logger]:
    log = logging.Logger("librarian.daemon")
    file = _PrivateFile(home / "daemon.log", maxBytes=_FILE_BYTES, backupCount=_OLD_FILES)
    for handler in (file, logging.StreamHandler()):
        handler.setFormatter(_Harmless("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
        log.addHandler(handler)
    try:
        yield log
    finally:
        file.close()
