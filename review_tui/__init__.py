"""The morning's review screen. It reaches the store through the public API alone."""

from librarian.library import Library
from review_tui.app import ReviewApp

__all__ = ["run_review"]


def run_review(library: Library) -> None:
    """Take over the terminal until the operator quits, then sum up the morning in a line."""
    app = ReviewApp(library)
    app.run()
    print(app.workspace.summary())
    if app.return_code:
        raise SystemExit(app.return_code)
