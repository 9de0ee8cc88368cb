"""The answer to a request that names several ids."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import Response

from librarian import library
from librarian.web.errors import Error, describe
from librarian.web.replies import reply


@dataclass(frozen=True)
class Outcome:
    changes: Sequence[library.Change]
    refused: Sequence[Error]


def outcome_reply(outcome: library.Outcome) -> Response:
    return reply(Outcome(outcome.changes, [*map(describe, outcome.refused)]))
