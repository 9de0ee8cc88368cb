"""Errors that a user can act on: what happened, what is safe, and what to do."""


class LibrarianError(Exception):
    """The base of every expected failure. `hint` is a command or a next step."""

    def __init__(self, message: str, *, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class BadInput(LibrarianError):
    """A value, file or setting cannot be used as it is."""


class NotFound(LibrarianError):
    """An id names nothing in this store."""


class Refused(LibrarianError):
    """The request is well formed, but the store's state does not allow it."""


class StoreError(LibrarianError):
    """The database cannot be opened, read or written."""


class Damaged(StoreError):
    """The file is not a sound database."""


class DreamRunning(Refused):
    """Another pass holds the dream's lock."""

    def __init__(
        self,
        message: str = "a dream is already running. Nothing was changed.",
        *,
        hint: str | None = "wait for it to end",
    ) -> None:
        super().__init__(message, hint=hint)


class ModelUnavailable(LibrarianError):
    """A model cannot be downloaded or loaded."""


class NeedsEdit(Refused):
    """Removing a line from its file would take something else with it."""

    def __init__(self, message: str, *, memory: str) -> None:
        super().__init__(message, hint=f"librarian edit {memory}")
        self.memory = memory
