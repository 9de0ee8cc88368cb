"""Finished work, in real repositories. The notes are committed in January, and the work comes after."""

import json

import pytest

from librarian.dream.finished.wording import WAITS, gist_of, is_about
from librarian.library import Library, to_json
from librarian.repository import landed


class Project:
    def __init__(self, root, library, git):
        self.root, self.library, self._git = root.resolve(), library, git
        self.notes = self.root / "CLAUDE.md"
        self.git("init")
        self.work("Start", on="2025-12-01")

    def git(self, *arguments, on="2026-02-01"):
        self._git(self.root, *arguments, on=on)

    def note(self, text, on="2026-01-01", encoding="utf-8"):
        self.notes.write_bytes(text.encode(encoding))
        self.git("add", self.notes.name)
        self.git("commit", "-m", "Take notes", on=on)

    def work(self, subject, name="app.py", line="pass", on="2026-02-01"):
        with (self.root / name).open("a") as file:
            file.write(f"{line}\n")
        self.git("add", name)
        self.git("commit", "-m", subject, on=on)

    def branch(self, name, *merging):
        self.git("switch", "-c", name)
        self.work("Some work", name.replace("/", "_") + ".py")
        self.git("switch", "main")
        if merging:
            self.git("merge", *merging, name)

    def finished(self):
        """What waits after a night. `check` must say the same."""
        self.library.sources.track([self.notes])
        self.library.dream()
        waiting = [p for p in self.library.queue.pending() if p.kind == "finished"]
        return sorted(waiting, key=lambda proposal: proposal.memories[0].line)

    def texts(self):
        found = [[memory.text for memory in proposal.memories] for proposal in self.finished()]
        checked = (f for f in self.library.check([self.notes]).findings if f.kind == "finished")
        assert [[memory.text for memory in finding.memories] for finding in checked] == found
        return [text for texts in found for text in texts]


@pytest.fixture
def project(shop, library, git):
    return Project(shop, library, git)


def to_dos(*items, title="Next steps"):
    return f"# Shop\n\n## {title}\n\n" + "".join(f"- {item}\n" for item in items)


def test_a_commit_finishes_the_to_do_that_it_names_and_no_other(project):
    done = "Add rate limiting to the login endpoint"
    still = [
        "Write tests for rate limiting on the login endpoint",
        "Add CSV export to the orders page",
        "Cache the product search results",
        "Paginate the invoice archive list",
        "Always compress uploaded product images",
        "Send password reset emails",
        "Validate coupon codes at checkout",
    ]
    project.work("feat: send password reset emails", on="2025-12-20")
    project.note(to_dos(done, *still))
    project.work("feat: rate limit the login endpoint")
    project.work("WIP: CSV export on the orders page")
    project.work("docs: describe a cache for product search results", name="PLAN.md")
    project.work("Compress uploaded product images")
    project.work("Paginate the invoice archive list")
    project.git("revert", "--no-edit", "HEAD")
    project.git("switch", "-c", "side")
    project.work("Validate coupon codes at checkout")
    assert project.texts() == [done]
    (proposal,) = project.finished()
    assert (proposal.action, proposal.label, proposal.where) == ("archive", None, f"{project.notes}:5")
    assert '(2026-02-01), "feat: rate limit the login endpoint"' in proposal.evidence[0].detail


def test_a_pull_request_or_an_issue_that_has_landed(project):
    done = ["PR #12 is awaiting review", "Fix #7"]
    still = ["PR #13 is awaiting review", "After #12 is in, drop the shim", "Reword rule #7", "Issue #9"]
    project.note(to_dos(*done, *still))
    project.work("Speed up the cart (#12)")
    project.work("Handle empty carts\n\nCloses #7")
    project.work("Look into #9 and #13")
    assert project.texts() == done


def test_a_branch_that_was_merged_in_any_way_but_not_one_that_was_only_started(project):
    names = ["feat/cart", "feat/quick", "feat/open", "feat/empty", "feat/reopened"]
    project.note(to_dos(*(f"Working on branch `{name}`" for name in names), title="In progress"))
    project.branch("feat/cart", "--no-ff", "--no-edit")
    project.branch("feat/quick", "--ff-only")
    project.git("branch", "-d", "feat/cart", "feat/quick")
    project.branch("feat/open")
    project.git("branch", "feat/empty")
    project.branch("feat/reopened", "--no-ff", "--no-edit")
    project.git("switch", "feat/reopened")
    project.work("More")
    project.git("switch", "main")
    assert project.texts() == [f"Working on branch `{name}`" for name in names[:2]]


def test_a_tag_or_a_completed_stage(project):
    text = to_dos(
        "Release v1.2.0", "Release v1.3.0", "Drop the flags of v1.2.0", "Phase 2: payments", "Phase 3: ads"
    )
    text += "\n## v1.2 milestone\n\n### Next steps\n\n- Draw it\n\n### Known issues\n\n- It is slow\n"
    project.note(text)
    project.git("tag", "v1.2.0")
    project.work("chore: complete phase 2")
    project.git("switch", "-c", "side")
    project.work("More")
    project.git("tag", "v1.3.0")
    assert project.texts() == ["Release v1.2.0", "Phase 2: payments", "Draw it"]


def test_what_it_asks_for_now_exists(project):
    project.work("One", line="def old_total(): pass", on="2025-12-20")
    done = ["Add a `with_tax` helper", "Create `jobs.py`"]
    project.note(to_dos(*done, "Add tests for `with_tax`", "Implement `old_total`", "Add `never_made`"))
    project.work("Two", line="def with_tax(): pass")
    project.work("Three", name="jobs.py")
    assert project.texts() == done


def test_a_focus_that_many_commits_have_left_behind(project):
    project.note(to_dos("The login form", title="Current focus") + "\n## Backlog\n\n- The footer\n")
    for _ in range(29):
        project.git("commit", "--allow-empty", "-m", "Other work")
    assert project.texts() == []
    project.work("Other work")
    assert project.texts() == ["The login form"]


def test_a_later_plan_takes_the_place_of_one_that_it_repeats_whole(project):
    plans = {3: ["Watch the CI"], 2: ["Watch the CI", "Audit at session 3"], 1: ["Watch the CI", "Buy milk"]}
    entries = (
        f"## Session {n}\n\n### Next steps\n" + "".join(f"- {i}\n" for i in items)
        for n, items in plans.items()
    )
    project.note("\n".join(entries))
    assert project.texts() == plans[2]


def test_rules_check_lists_ticked_boxes_and_excused_lines_are_left_alone(project):
    item = "Add rate limiting to the login endpoint"
    project.note(
        f"## Before each release\n\n- [ ] {item} again\n\n## Rules\n\n- {item}, strictly\n\n"
        f"## To do\n\n- [x] {item} first\n- {item} <!-- librarian: ignore finished -->\n"
    )
    project.work(f"{item} again, strictly, first")
    assert project.texts() == []
    assert project.library.check([project.notes]).silenced == 1


@pytest.mark.parametrize(
    ("earlier", "later", "is_done"),
    [
        ("TODO: rotate the staging database password", "Done: rotated staging's database password.", True),
        ("Done: rotated staging's database password.", "TODO: rotate the staging database password", False),
        (
            "TODO: rotate the staging database password",
            "Rotating the staging database password is not done.",
            False,
        ),
        ("TODO: rotate the staging database password", "Done: rotated the API keys on staging.", False),
        ("Deploys are frozen until 2026-11-30.", None, True),
        ("Ana is on leave through Friday, March 6th.", None, True),
        ("Deploys are frozen until 2026-12-01.", None, False),
        ("Deploys were frozen until 2026-11-30.", None, False),
        ("Use the old host until 2026-11-30. Use the new one for mail.", None, False),
        ("The logs go back through 2025-06-01.", None, False),
    ],
)
def test_a_later_note_or_a_date_needs_no_file(library, say, earlier, later, is_done):
    first, *_ = say(*filter(None, (earlier, later)))
    library.dream()
    waiting = library.queue.pending()
    retired = [
        p.members - {p.keep} for p in waiting if p.kind == "finished" or (is_done and p.action == "supersede")
    ]
    assert retired == [{first}] * is_done


SECTION = """\
# Shop

## Style

- Use tabs.

## Blocker: flaky checkout total rounding

**What is known so far about this:**
1. It fails on Mondays.
   - Only in CI.
2. Try this:
   ```sh
   make flaky
   ```

**Affected:**

| Page | Since |
| --- | --- |
| Cart | May |

## Owners

- Ask Ana.
"""


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
@pytest.mark.long
def test_a_section_is_one_decision_that_leaves_no_debris_and_rolls_back(project, library, ending, encoding):
    project.notes = project.root / "progress.md"
    project.note(SECTION.replace("\n", ending), encoding=encoding)
    before = project.notes.read_bytes()
    library.sources.track([project.notes])  # git cannot date the lines of a UTF-16 file, but tracking does
    project.work("Fix the flaky rounding of the checkout total", on="2026-12-02")
    (proposal,) = project.finished()
    shown = library.queue.effect(proposal).files
    change = library.queue.accept(proposal.id)
    left = "# Shop\n\n## Style\n\n- Use tabs.\n\n## Owners\n\n- Ask Ana.\n"
    assert project.notes.read_bytes() == left.replace("\n", ending).encode(encoding)
    assert tuple(library.history.file_changes(change)) == shown
    assert (library.dream().read, library.queue.count()) == ((), 0)
    library.history.rollback(change.id)
    assert (project.notes.read_bytes(), library.upkeep.verify()) == (before, [])
    assert [again.id for again in project.finished()] == [proposal.id]


def test_a_part_of_a_list_goes_and_a_line_left_out_is_not_asked_about_again(project, library):
    project.note(
        "## To do\n\nBefore the autumn launch of the shop:\n1. Fix #1\n2. Fix #2\n3. Fix #3\n\nAsk Ana.\n"
    )
    project.work("Mend\n\nFixes #1, fixes #2")
    (proposal,) = project.finished()
    library.queue.accept(proposal.id, drop=[proposal.memories[1].id])
    assert "shop:\n1. Fix #2\n2. Fix #3\n\nAsk" in project.notes.read_text()
    assert project.finished() == []


def test_a_lead_in_goes_with_its_last_item_and_comes_back_around_later_edits(project, library):
    text = "## To do\n\nBefore the autumn launch of the shop:\n- Fix #1\n\nAsk Ana.\n"
    project.note(text)
    project.work("Mend\n\nFixes #1")
    change = library.queue.accept(project.finished()[0].id)
    assert (project.notes.read_text(), len(change.memories)) == ("## To do\n\nAsk Ana.\n", 2)
    project.notes.write_text("## To do\n\nAsk Ana.\n\nOr Ben.\n")
    library.history.rollback(change.id)
    assert project.notes.read_text() == text + "\nOr Ben.\n"


def test_the_queue_follows_the_proof_and_remembers_no(project, library):
    project.note(to_dos("Release v1.0.0", "Release v2.0.0"))
    project.git("tag", "v1.0.0")
    (first,) = project.finished()
    project.git("tag", "v2.0.0")
    (both,) = project.finished()
    assert (len(both.memories), library.queue.get(first.id).state) == (2, "outdated")
    rejection = library.queue.reject(both.id)
    assert project.finished() == []
    library.history.rollback(rejection.id)
    assert [again.id for again in project.finished()] == [both.id]
    project.git("tag", "-d", "v1.0.0", "v2.0.0")
    assert project.finished() == []


def test_a_night_does_not_read_an_unchanged_repository_again(project, monkeypatch, home, clock):
    project.note(to_dos("Fix #1"))
    project.work("Mend\n\nFixes #1")
    waiting = project.finished()
    monkeypatch.setattr(landed.Landed, "__init__", lambda *_: pytest.fail("it was read again"))
    assert (Library(home, clock=clock).dream().proposed, project.finished()) == ((), waiting)


def test_a_purge_reaches_the_start_of_a_note_that_a_proof_quotes(project, library):
    project.note(to_dos("Rotate the staging database password"))
    (scope,) = {library.scope_of(project.root)}
    report = "Done: Zebrafish rotated the staging database password, " + "and all went well " * 10
    note = library.memories.add(report, scope=scope)
    (proposal,) = project.finished()
    assert "Zebrafish" in proposal.evidence[0].detail
    library.forgetting.purge([note.id])
    assert "Zebrafish" not in json.dumps(to_json(library.queue.get(proposal.id)))
    assert project.finished() == []


def test_a_files_folders_do_not_make_a_note_about_a_to_do():
    gist = gist_of("Rewrite the export in `src/till/main_window.py`")
    assert not is_about(gist, "Added a button to `src/till/main_window.py`")
    assert is_about(gist, "Done: rewrite the export in main_window.py")


@pytest.mark.parametrize(
    ("report", "is_done"),
    [
        ("## Log\n### 2026-02-12\n- Fixed the flaky websocket reconnect test.\n", True),
        ("## Done\n- Fix the flaky websocket reconnect test\n", True),
        (
            "## Done\n- Gave the flaky websocket reconnect test a longer timeout, own port and new cookies\n",
            False,
        ),
    ],
)
def test_an_undated_to_do_is_finished_by_its_report_and_never_merged_with_it(
    library, tmp_path, report, is_done
):
    notes, to_do = tmp_path / "MEMORY.md", "Fix the flaky websocket reconnect test"
    notes.write_text(f"{to_dos(to_do)}\n{report}")
    library.sources.track([notes])
    library.dream()
    for found in (library.queue.pending(), library.check([notes]).findings):
        assert [(p.kind, [m.line for m in p.memories]) for p in found] == [("finished", [5])] * is_done


@pytest.mark.parametrize(
    ("text", "waits"), [("Lists the tickets (closed and open)", False), ("Export to CSV (blocked)", True)]
)
def test_one_of_two_adjectives_is_no_state_of_work(text, waits):
    assert bool(WAITS.search(text)) == waits
