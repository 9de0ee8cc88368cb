"""Replaces a file whole, without losing what an editor saves at the same moment.

No lock binds an editor. So the new file is swapped in, and the one swapped out is looked at afterwards: if it
is not what was expected, it goes back.
"""

import ctypes
import fcntl
import os
import shutil
import signal
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

from librarian.agent_files.edit.carry_over import carried_over
from librarian.domain.errors import BadInput
from librarian.formats.markdown.records import MAX_MARKDOWN_CHARS

_PATIENCE_SECONDS = 2  # for another program to finish writing
_PAUSE_SECONDS = 0.005
_ROUNDS = 20  # of putting an editor's version back while it saves yet again
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # the flag has the same value on Linux and macOS


class ChangedMeanwhile(Exception):
    """The file is not what was expected, and holds what the other program saved."""

    def __str__(self) -> str:
        return "another program is saving it"


def read(path: Path) -> bytes | None:
    """A regular file's bytes, once nobody is in the middle of writing it, or None if there is no file."""
    try:
        handle = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        if not stat.S_ISREG(os.fstat(handle).st_mode):
            raise OSError(0, "it is not a regular file")
        _writers_leave(handle)
        with os.fdopen(handle, "rb", closefd=False) as stream:
            return stream.read(MAX_MARKDOWN_CHARS + 1)
    finally:
        os.close(handle)


def _writers_leave(handle: int) -> bool:
    """Linux grants a read lease only on a file that nobody has open for writing. Elsewhere nothing shows."""
    if sys.platform != "linux":
        return True
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.fcntl(handle, fcntl.F_SETSIG, signal.SIGURG)  # SIGIO would end us
            fcntl.fcntl(handle, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(handle, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except BlockingIOError:
            time.sleep(_PAUSE_SECONDS)
            continue
        except OSError:  # another owner's file, or a file system without leases
            pass
        return True
    return False


def _is_untouched(path: Path, expected: bytes) -> bool:
    with path.open("rb") as stream:
        return _writers_leave(stream.fileno()) and stream.read() == expected


def spare_of(path: Path) -> Path:
    """Where a file's other version stands during the swap. No agent loads a file of this name."""
    return path.with_name(f".{path.name[:100]}.librarian-swap")


def replace(path: Path, expected: bytes | None, new: bytes | None, mode: int) -> None:
    """Make the file hold `new`, if it holds `expected`. None is no file; `mode` is for a new one."""
    spare = spare_of(path)
    if read(path) != expected:
        raise ChangedMeanwhile
    if expected is None:
        _write(spare, new or b"", mode, like=None)
        _move_if_free(spare, path, discard=True)
    elif new is None:
        path.rename(spare)
        time.sleep(_PAUSE_SECONDS)  # for an `open` that had already found the file
        if not _is_untouched(spare, expected):
            _move_if_free(spare, path, discard=False)
            raise ChangedMeanwhile
        spare.unlink()
    else:
        _write(spare, new, mode, like=path)
        _swap_in(spare, path, expected, new)
    sync_folder(path.parent)


def _swap_in(spare: Path, path: Path, expected: bytes, new: bytes) -> None:
    for round in range(_ROUNDS):
        _exchange(spare, path)
        time.sleep(_PAUSE_SECONDS)
        if _is_untouched(spare, expected):
            spare.unlink()
            if round:
                raise ChangedMeanwhile
            return
        saved = read(spare) or b""
        if round == 0:  # their own file goes back, with any descriptor that they still hold
            expected, new = new, saved
            continue
        try:  # they saved again, onto what we had put there
            both = carried_over(expected, saved, new)
        except BadInput:
            break
        spare.unlink()
        _write(spare, both, 0o600, like=path)
        expected, new = new, both
    set_aside(spare, path)
    raise ChangedMeanwhile


def set_aside(spare: Path, path: Path) -> None:
    """A version that cannot be merged is kept in sight, beside the file."""
    spare.rename(path.with_name(f"{path.name}.conflict-{time.time_ns()}"))


def _move_if_free(spare: Path, path: Path, *, discard: bool) -> None:
    try:
        os.link(spare, path)
    except OSError:
        if not os.path.lexists(path):  # a file system without links
            spare.rename(path)
            return
        if discard:
            spare.unlink()
        else:
            set_aside(spare, path)
        raise ChangedMeanwhile from None
    spare.unlink()


def _write(spare: Path, data: bytes, mode: int, like: Path | None) -> None:
    handle = os.open(spare, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(data)
            stream.flush()
            if like is None:
                spare.chmod(mode)
            else:
                status = like.stat()
                with suppress(PermissionError):
                    os.fchown(handle, status.st_uid, status.st_gid)
                shutil.copystat(like, spare)  # the mode, and extended attributes with them
                os.utime(spare)
            os.fsync(handle)
    except OSError:
        spare.unlink(missing_ok=True)
        raise


def _exchange(spare: Path, path: Path) -> None:
    system, names = ctypes.CDLL(None), (os.fsencode(spare), os.fsencode(path))
    with suppress(AttributeError):
        if sys.platform == "darwin":
            failed = system.renamex_np(*names, _RENAME_EXCHANGE)
        else:
            failed = system.renameat2(_AT_FDCWD, names[0], _AT_FDCWD, names[1], _RENAME_EXCHANGE)
        if not failed:
            return
    # Without an exchange, a second name keeps hold of the old file while the new one takes its place.
    held = spare.with_name(spare.name + "-old")
    held.unlink(missing_ok=True)
    try:
        os.link(path, held)
    except OSError:
        shutil.copy2(path, held)
    spare.replace(path)
    held.rename(spare)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
