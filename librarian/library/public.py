"""Every name that `librarian.library` offers. To add one, import it here."""

# mypy: implicit-reexport
# ruff: noqa: F401

from librarian.domain.change import Change, ChangeAction, Dream, DreamReport, DreamState, Reason, Revision
from librarian.domain.errors import (
    BadInput,
    DreamRunning,
    LibrarianError,
    NeedsEdit,
    NotFound,
    Refused,
    StoreError,
)
from librarian.domain.files import Entry, FileDiff, Role, Source, TrackedFile, Tracking
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Memory, MemoryFilter, MemoryType, Origin, Record, Skipped, State
from librarian.domain.pairs import Evidence, Label, Tier, Verdict
from librarian.domain.proposal import KEEP_BOTH, Action, Operation, Proposal, ProposalState, QueueFilter
from librarian.domain.recalled import Hit, Mode, Probe, Recall
from librarian.library.facade import Library
from librarian.library.memories import Feedback
from librarian.library.queue import Effect
from librarian.library.shapes import to_json
from librarian.library.sources import TrackReport
from librarian.library.tokens import Holder
from librarian.library.tuning import TuneReport
from librarian.library.upkeep import ReindexReport
from librarian.services.check.patch import FixPatch, patch_of
from librarian.services.check.report import CheckReport, Finding
from librarian.services.context import Outcome
from librarian.services.insight.events import Cursor, Event
from librarian.services.insight.health import Health
from librarian.services.insight.status import Status
from librarian.services.maintenance.doctor import Check
from librarian.services.maintenance.migrate import MigrateReport
from librarian.services.memories.transfer import ImportReport
from librarian.services.purge.receipts import ReceiptCheck
from librarian.services.queue.propose import ProposeReport
from librarian.services.timeline import Difference, Story
from librarian.services.tracking.init import FoundFile
from librarian.settings import Settings
