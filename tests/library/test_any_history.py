"""Whatever is done, in whatever order, can be undone, and `verify` always passes."""

import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from librarian.library import Library, MemoryFilter, QueueFilter, Record, Refused, Settings

TEXTS = st.sampled_from(
    [
        "The API listens on port 8080.",
        "the API listens on port 8080",
        "The API listens on port 9090.",
        "The API listens on port 7070.",
        "Run the linter before every commit.",
        "Before each commit, run the linter.",
        "Finish the billing migration.",
    ]
)
PICK = st.integers(0, 50)
EVERY_PROPOSAL = QueueFilter(tier=None)
# Tasks fade within a few steps, so that decay takes part.
SETTINGS = Settings(half_life={"task": 1}, models={"nli": "off"})


def pick(items, number):
    return items[number % len(items)]


class AnyHistory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.now = datetime(2026, 12, 1, tzinfo=UTC)
        self.library = Library(self.home, clock=lambda: self.now, settings=SETTINGS)

    def active(self):
        fields = ("id", "text", "scope", "type", "tags", "pinned", "confidence", "created_at", "valid_from")
        return [[getattr(m, name) for name in (*fields, "use_count")] for m in self.library.memories.find()]

    @initialize(texts=st.lists(TEXTS, min_size=3, max_size=6), dated=st.booleans())
    def start(self, texts, dated):
        records = [
            Record(
                text=text,
                created_at=self.now - timedelta(days=30 - 3 * n) if dated else None,
                use_count=n % 2,
                type="task" if n % 2 == 0 else "fact",
            )
            for n, text in enumerate(texts)
        ]
        self.library.import_records(records, source="start")
        self.first = self.active()
        self.stored = len(records)

    @rule(text=TEXTS, type=st.sampled_from(["task", "fact"]), pinned=st.booleans())
    def add(self, text, type, pinned):
        self.now += timedelta(days=1)
        self.library.memories.add(text, type=type, pinned=pinned)
        self.stored += 1

    @rule(number=PICK, text=TEXTS)
    def edit(self, number, text):
        if memories := self.library.memories.find():
            self.library.memories.edit(pick(memories, number).id, text)

    @rule(number=PICK, verb=st.sampled_from(["pin", "unpin", "archive", "unarchive"]))
    def tend(self, number, verb):
        getattr(self.library.memories, verb)(f"m{number % self.stored + 1}")

    @rule()
    def dream(self):
        report = self.library.dream()
        assert {change.reason for change in report.applied} <= {"exact_duplicate", "faded"}
        again = self.library.dream(dry_run=True)
        assert (again.applied, again.proposed, again.doubtful) == ((), (), ())

    @rule(number=PICK, keep=st.none() | PICK, accept=st.booleans())
    def decide(self, number, keep, accept):
        if not self.library.queue.count(EVERY_PROPOSAL):
            self.dream()
        if proposals := self.library.queue.pending(EVERY_PROPOSAL):
            proposal = pick(proposals, number)
            choices = ["both", *(memory.id for memory in proposal.memories)]
            if not accept:
                self.library.queue.reject(proposal.id)
            elif keep is None and proposal.action != "resolve":
                self.library.queue.accept(proposal.id)
            else:
                self.library.queue.accept(proposal.id, keep=pick(choices, keep or 0))

    @rule(number=PICK, whole_dream=st.booleans())
    def roll_back(self, number, whole_dream):
        if changes := self.library.history.log()[:-1]:
            change = pick(changes, number)
            try:
                self.library.history.rollback(change.dream if whole_dream and change.dream else change.id)
            except Refused as refusal:
                if refusal.hint.startswith("librarian rollback"):
                    assert not self.library.history.rollback_each(refusal.hint.split()[2:]).refused

    @invariant()
    def nothing_is_lost_and_the_trail_is_whole(self):
        assert self.library.upkeep.verify() == []
        assert self.library.memories.count(MemoryFilter(state=None)) == self.stored

    @invariant()
    def a_pending_proposal_holds_active_memories(self):
        for proposal in self.library.queue.pending(EVERY_PROPOSAL):
            assert {memory.state for memory in proposal.memories} == {"active"}

    def teardown(self):
        try:
            if changes := self.library.history.log():
                undone = self.library.history.rollback_each([change.id for change in changes[:-1]])
                assert [refusal.message for refusal in undone.refused] == []
                assert self.active() == self.first
                assert self.library.upkeep.verify() == []
        finally:
            shutil.rmtree(self.home)


TestAnyHistory = pytest.mark.long(AnyHistory.TestCase)
TestAnyHistory.settings = settings(
    max_examples=20, stateful_step_count=25, suppress_health_check=list(HealthCheck)
)
