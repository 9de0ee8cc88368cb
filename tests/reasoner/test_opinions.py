"""The reasoner's label puts an unseen pair in the queue. Code decides what is proposed."""

import json
from datetime import UTC, datetime

import pytest

from librarian.domain.files import Role, Tracking
from librarian.domain.memory import Memory
from librarian.domain.pairs import Label
from librarian.dream.second_reader import leads
from librarian.dream.second_reader.opinions import opinion_on
from librarian.library import Library, QueueFilter, Settings
from replay.evaluate.ceiling import Labels, score

TODO = "Decide between ImageSharp and SkiaSharp for the renderer"
DONE = "Went with SkiaSharp, whose licence gives the lawyers no worry"


def line(text, day=1, role=Role.INSTRUCTIONS, readers=("claude",), **more):
    said = day and datetime(2026, 3, day, tzinfo=UTC)
    tracking = Tracking(role=role, readers=readers)
    return Memory(id=f"m{len(text)}", text=text, created_at=said, source="a.md", tracking=tracking, **more)


def outcome(a, b, label):
    """Whichever comes first. A status's lines are open items."""
    open_items = {memory.id for memory in (a, b) if memory.tracking.role is Role.STATUS}
    opinion = opinion_on(a, b, Label(label), "tiny", open_items)
    assert opinion == opinion_on(b, a, Label(label), "tiny", open_items)
    return opinion and (opinion.proposal.action, [op.memory for op in opinion.proposal.operations])


@pytest.mark.parametrize("label", ["update", "contested"])
@pytest.mark.parametrize(
    ("old", "new", "action"),
    [
        (line(TODO), line(DONE, 2), "supersede"),
        (line(TODO), line(DONE), "resolve"),
        (line(TODO, None), line(DONE, None), "resolve"),
        (line(TODO, role=Role.STATUS), line(DONE, 2, Role.LOG), "archive"),
        (line(TODO, role=Role.STATUS), line("Added a SkiaSharp renderer", role=Role.LOG), "archive"),
        (line(TODO, role=Role.STATUS, pinned=True), line(DONE, 2, Role.LOG), "notice"),
        (line(TODO), line(DONE, 2, Role.LOG), "notice"),
        (line(TODO, readers=("claude", "team")), line(DONE, 2), "notice"),
        (line(TODO + ". It is slow. It is big. It is old."), line(DONE, 2), "notice"),
        (line(TODO, role=Role.LOG), line(DONE, 2), None),
    ],
)
def test_code_decides_what_a_conflict_comes_to(old, new, action, label):
    going = [old.id] if action in ("supersede", "archive") else []
    assert outcome(old, new, label) == (action and (action, going))


SHORT, FULL = "Lint before a push", "Nothing goes to the remote until the linter is content with it"


@pytest.mark.parametrize(
    ("short", "full", "action"),
    [
        (line(SHORT, 2), line(FULL), "merge"),
        (line("Lint with `ruff` before a push"), line(FULL), "notice"),
        (line(SHORT), line(FULL, role=Role.LOG), "notice"),
        (line(SHORT, heading="Backend"), line(FULL, heading="Frontend"), "notice"),
        (line(SHORT, readers=("claude", "team")), line(FULL), None),
        (line(SHORT, role=Role.INDEX), line(FULL, role=Role.TOPIC), None),
        (line("Keep backups for 7 days"), line("Keep backups for 30 days"), None),
    ],
)
def test_a_merge_keeps_the_fuller_loses_no_value_and_hides_no_rule(short, full, action):
    assert outcome(short, full, "duplicate") == (action and (action, [short.id] * (action == "merge")))


def test_an_open_item_leads_whatever_the_order_of_import():
    lines = [line(TODO), line(DONE, 2), line("The cache is in Redis"), line("Redis listens on a socket", 2)]
    first, *_ = found = leads.leads_among(lines, {lines[0].id})
    assert (first, found) == (tuple(lines[:2]), leads.leads_among(lines[::-1], {lines[0].id}))


def test_a_term_that_all_share_does_not_pair_all(monkeypatch):
    monkeypatch.setattr(leads, "_PAIRS_ANYWAY", 0)
    notes = [Memory(id=f"m{n}", text=f"Deploy service{n // 2}x") for n in range(400)]
    assert [a.text == b.text for a, b in leads.leads_among(notes, ())] == [True] * 200


@pytest.fixture
def library(tmp_path, faulty, clock):
    faulty.answer = lambda a, b: json.dumps({"label": "update" if {a, b} == {TODO, DONE} else "unrelated"})
    settings = Settings(models={"nli": "off"}, reasoner={"enabled": True, "host": faulty.url})
    return Library(tmp_path / "home", clock=clock, settings=settings)


def stored(library, tmp_path):
    records = [{"text": TODO, "created_at": "2025-01-01"}, {"text": DONE, "created_at": "2025-01-09"}]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, records)))
    library.import_files([str(tmp_path / "notes.jsonl")])


def test_an_opinion_is_marked_waits_and_does_not_return_after_a_no(library, tmp_path):
    stored(library, tmp_path)
    report = library.dream()
    (proposal,) = report.proposed
    assert (report.applied, proposal.action, proposal.keep) == ((), "supersede", proposal.memories[1].id)
    sheet = library.review.sheet(proposal)
    assert (sheet.heading.marks[0], sheet.heading.basis, sheet.row.tag) == (
        "a model's opinion",
        "",
        "opinion",
    )
    assert proposal.evidence[0].signal == "reasoner"

    library.memories.add("SkiaSharp needs libfontconfig on Alpine")
    assert library.dream().proposed == ()
    assert [waiting.id for waiting in library.queue.pending()] == [proposal.id]
    library.queue.reject(proposal.id)
    assert (library.dream().proposed, library.queue.pending(QueueFilter(tier=None))) == ((), [])


def test_another_models_answer_takes_an_opinion_back(library, tmp_path, faulty, clock):
    stored(library, tmp_path)
    assert library.dream().proposed
    faulty.answer = lambda a, b: '{"label": "unrelated"}'
    reasoner = {"enabled": True, "host": faulty.url, "model": "another"}
    Library(library.home, clock=clock, settings=Settings(models={"nli": "off"}, reasoner=reasoner)).dream()
    assert library.queue.pending() == []


def test_an_open_item_that_a_log_overtakes_is_proposed_for_the_archive_once(library, tmp_path, faulty):
    notes = f"## 2025-01-01: Plans\n\n### Next steps\n\n- {TODO}\n\n## 2025-01-09: Renderer\n\n- {DONE}\n"
    (tmp_path / "history.md").write_text(notes)
    library.sources.track([tmp_path / "history.md"], scope="project:qr")
    (proposal,) = library.dream().proposed
    assert (proposal.action, [memory.text for memory in proposal.memories]) == ("archive", [TODO])
    asked = json.loads(faulty.requests[0]["messages"][-1]["content"])
    assert "Next steps" in asked["a_under"] and "2025-01-09" in asked["b_under"]

    labels = [{"label": "update", "old": ["history.md", 5], "new": ["history.md", 9]}]
    counts = score(library.queue.pending(), Labels(labels, tmp_path))
    assert (counts["update found"], counts["right"], counts["wrong"]) == (1, 1, 0)

    assert (library.dream().proposed, [p.id for p in library.queue.pending()]) == ((), [proposal.id])
    library.queue.reject(proposal.id)
    assert (library.dream().proposed, (tmp_path / "history.md").read_text()) == ((), notes)
