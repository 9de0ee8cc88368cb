"""The probe, the caller, statistics and backups."""

import threading
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, Request, Response

from librarian.library import Health
from librarian.web.access import Acting, Caller
from librarian.web.errors import MAY_REFUSE
from librarian.web.inputs import Paging
from librarian.web.replies import Alive, Backup, Identity, Page, Stats, extended, reply

router = APIRouter(tags=["upkeep"])

_measuring = threading.Lock()  # the first fills the models' caches, and the rest then cost little
_backing_up = threading.Lock()  # or two would take one number


@dataclass(frozen=True)
class Measuring:
    stage: str | None = None  # None if nothing is being measured
    done: int = 0
    total: int = 0  # 0 if unknown


@router.get("/health", response_model=Alive)
@router.head("/health", include_in_schema=False)  # as many monitors ask
async def probe() -> Response:
    """Says that the server is up, and nothing of the store. It needs no token."""
    return reply(Alive())


@router.get("/whoami", response_model=Identity)
async def who_am_i(caller: Caller) -> Response:
    """`actor` is the name that the audit log gives this token."""
    return reply(Identity(caller.name, caller.role))


@router.get("/stats", response_model=Stats)
def get_stats(library: Acting) -> Response:
    """What `librarian status` gives. `health` is the score at the end of each recent dream."""
    return reply(extended(library.status(), scopes=library.memories.scopes()))


@router.get("/stats/health", response_model=Health)
def measure_health(request: Request, library: Acting) -> Response:
    """The score now, with its parts. It judges what no dream has seen, so it can take as long as one."""
    state = request.app.state

    def report(stage: str, done: int, total: int) -> None:
        state.measuring = Measuring(stage, done, total)

    with _measuring:
        try:
            return reply(library.health(progress=report))
        finally:
            state.measuring = Measuring()


@router.get("/stats/health/progress", response_model=Measuring)
async def health_progress(request: Request) -> Response:
    """How far the measurement under way has got."""
    return reply(getattr(request.app.state, "measuring", Measuring()))


@router.post("/backups", status_code=201, response_model=Backup, responses=MAY_REFUSE)
def back_up(library: Acting) -> Response:
    """Into the home's own folder of backups."""
    with _backing_up:
        return reply(_described(library.upkeep.backup()), 201)


@router.get("/backups", response_model=Page[Backup])
def list_backups(library: Acting, window: Paging) -> Response:
    """The latest first."""
    return reply(window.cut([*map(_described, library.upkeep.backups())]))


def _described(backup: Path) -> Backup:
    try:
        return Backup(backup.name, backup.stat().st_size)
    except FileNotFoundError:  # a dream has just rotated it away
        return Backup(backup.name, 0)
