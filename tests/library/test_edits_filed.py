"""From a rule's finding to a proposal, and for how long that stands."""

import subprocess
import sys

import pytest

from librarian.checks import run
from librarian.domain.flaws import Flaw, Span
from librarian.library import Library, QueueFilter, Refused, Tier, to_json
from librarian.services.night import rules

SHOP = "project:shop"
SEED = "- Seed the database with `scripts/seed.sh`.\n"
DEPLOY = "- Ship with `scripts/deploy.sh`.\n"
FENCE = "```sh\n./scripts/seed.sh --fresh\n```\n"


def states(library, *proposals):
    return [library.queue.get(proposal.id).state for proposal in proposals]


@pytest.fixture
def checked(monkeypatch):
    """The names of the pages that the rules are run on."""
    names = []

    def spy(pages):
        names.extend(page.name for page in pages)
        return run.check_for_the_night(pages)

    monkeypatch.setattr(rules, "check_for_the_night", spy)
    return names


def test_a_disproved_line_is_queued_with_its_place_proof_and_fix(drifted, library, clock):
    line, gone, fenced = drifted.dream(f"# Shop\n\n{SEED}{DEPLOY}\n{FENCE}")
    shown = to_json(line)
    assert [shown[name] for name in ("action", "label", "kind", "where", "fix")] == [
        *("edit", None, "dead_reference", f"{drifted.notes}:3", "- Seed the database with `tools/seed.sh`."),
    ]
    assert [m.line for m in line.memories] == [3] and gone.fix is None
    assert (fenced.memories, fenced.scope, fenced.where) == ((), SHOP, f"{drifted.notes}:7")
    assert library.queue.ids() == [line.id, fenced.id, gone.id]
    assert library.queue.ids(QueueFilter(text="--FRESH")) == [fenced.id]
    assert line.evidence[0].detail.endswith("12 days ago")
    clock.advance(days=1)
    assert library.queue.get(line.id).evidence[0].detail.endswith("13 days ago")


def test_a_dry_run_gives_the_same_edits_and_a_second_dream_changes_nothing(drifted, library):
    drifted.notes.write_text(SEED)
    library.sources.track([drifted.root])
    drifted.notes.write_text(f"{DEPLOY}{SEED}\n{FENCE}")
    planned = library.dream(dry_run=True).proposed
    assert library.queue.count() == 0
    filed = library.dream().proposed
    assert [(p.where, p.fix) for p in planned] == [(p.where, p.fix) for p in filed] and len(filed) == 3
    queue = library.queue.pending()
    assert (library.dream().proposed, library.queue.pending()) == ((), queue)


def test_a_proposal_follows_its_line_and_is_outdated_while_that_is_changed(drifted, library):
    text = f"{SEED}\n{FENCE}\nThen again:\n\n{FENCE}"
    proposals = drifted.dream(text)
    drifted.notes.write_text(f"Money is kept in cents.\n\n{text}")
    library.memories.edit(library.memories.add("Any write reads the files.").id, "Or an edit does.")
    assert [library.queue.get(p.id).flaw.line for p in proposals] == [3, 6, 12]
    drifted.notes.write_text(text.replace("Seed the", "Fill the"))
    with pytest.raises(Refused, match="outdated"):
        library.queue.accept(proposals[0].id)
    (again,) = library.dream().proposed
    assert again.fix.startswith("- Fill") and states(library, *proposals) == [
        "outdated",
        "pending",
        "pending",
    ]
    drifted.notes.write_text(text)
    assert library.dream().proposed == ()
    assert states(library, proposals[0], again) == ["pending", "outdated"]


def test_it_is_outdated_while_the_repository_does_not_disprove_it(drifted, library):
    (proposal,) = drifted.dream(SEED)
    drifted.git("mv", "tools/seed.sh", "scripts")
    drifted.commit()
    library.dream()
    library.memories.pin(proposal.memories[0].id)
    assert states(library, proposal) == ["outdated"]
    drifted.git("mv", "scripts/seed.sh", "tools")
    drifted.commit()
    assert (library.dream().proposed, states(library, proposal)) == ((), ["pending"])


def test_a_no_holds_for_the_claim_however_the_line_is_reworded_until_it_is_undone(drifted, library):
    (proposal,) = drifted.dream(SEED)
    library.queue.reject(proposal.id)
    drifted.notes.write_text("# Data\n\nFixtures come from `scripts/seed.sh`, after `scripts/lint.sh`.\n")
    assert [p.flaw.claim for p in library.dream().proposed] == ["scripts/lint.sh"]
    library.history.rollback(proposal.id)
    back = library.queue.get(proposal.id)
    assert (back.state, back.flaw.line, library.dream().proposed) == ("pending", 3, ())
    library.queue.accept(proposal.id)
    assert "from `tools/seed.sh`" in drifted.notes.read_text()


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.long
def test_a_no_holds_for_the_other_lines_with_its_claim_until_it_is_undone(drifted, library, in_file):
    text = f"{SEED}- Fixtures come from `scripts/seed.sh`.\n{DEPLOY}"
    if not in_file:
        library.memories.add(text, scope=library.note_project(drifted.root))
    first, second, other = drifted.dream(text if in_file else "")
    library.queue.reject(first.id)
    assert library.queue.ids() == [other.id]
    assert (library.dream().proposed, library.queue.ids()) == ((), [other.id])
    assert [part.memories for part in library.health().parts if part.name == "disproved"] == [1]
    with pytest.raises(Refused, match=f"{first.id}, about the same words, was rejected"):
        library.queue.accept(second.id)
    library.history.rollback(first.id)
    assert states(library, first, second) == ["pending", "pending"]

    assert library.queue.reject_each([first.id, second.id]).refused == []
    for proposal in (first, second):
        library.history.rollback(proposal.id)
        assert states(library, proposal) == ["pending"]
    assert library.queue.accept_each([first.id, second.id]).refused == []
    assert library.upkeep.verify() == []


def test_a_no_is_about_one_file(drifted, library):
    library.queue.reject(drifted.dream(SEED)[0].id)
    (drifted.root / "AGENTS.md").write_text(SEED)
    assert [p.where for p in library.dream().proposed if p.flaw] == [f"{drifted.root}/AGENTS.md:1"]


def test_a_fix_that_is_reverted_by_hand_is_proposed_again(drifted, library):
    library.queue.accept(drifted.dream(FENCE)[0].id)
    drifted.notes.write_text(FENCE)
    assert len(library.dream().proposed) == 1


def test_untracking_or_deleting_a_file_withdraws_its_edits(drifted, library):
    (proposal,) = drifted.dream(FENCE)
    library.sources.untrack([drifted.root])
    assert states(library, proposal) == ["outdated"]
    assert (drifted.dream(FENCE), states(library, proposal)) == ([], ["pending"])
    drifted.notes.unlink()
    library.dream()
    assert states(library, proposal) == ["outdated"]


def test_a_repository_in_mid_merge_is_left_alone_with_a_warning(drifted, library):
    (proposal,) = drifted.dream(SEED)
    drifted.git("switch", "--create", "side")
    drifted.git("mv", "tools/seed.sh", "scripts")
    drifted.commit()
    drifted.git("switch", "main")
    drifted.git("merge", "--no-ff", "--no-commit", "side")
    drifted.notes.write_text(SEED + DEPLOY)
    night = library.dream()
    assert (night.state, night.proposed, states(library, proposal)) == ("done", (), ["pending"])
    assert "in the middle of a merge" in night.warnings[0]
    with pytest.raises(Refused, match="in the middle of a merge"):
        library.queue.accept(proposal.id)


def test_no_copy_is_taken_out_of_a_file_in_mid_rebase(drifted, library):
    drifted.notes.write_text(text := "- Tags are signed.\n" * 2)
    library.sources.track([drifted.root], auto=True)
    drifted.git("rebase", "--exec", "false", "HEAD~", check=False)
    assert (library.dream().applied, drifted.notes.read_text()) == ((), text)
    drifted.git("rebase", "--continue")
    assert (len(library.dream().applied), drifted.notes.read_text()) == (1, "- Tags are signed.\n")


@pytest.mark.long
def test_a_night_runs_the_rules_only_where_something_has_changed(drifted, library, checked):
    library.memories.add("Deploys go through `scripts/deploy.sh`.", scope=SHOP)
    drifted.dream(SEED)

    def next_night():
        checked.clear()
        library.dream()
        return sorted(checked)

    everything = [str(drifted.notes), "m1"]
    library.queue.reject(library.queue.ids()[0])
    assert next_night() == []
    added = library.memories.add("Lint with `scripts/lint.sh`.", scope=SHOP)
    assert (next_night(), library.queue.count()) == ([added.id], 2)
    (drifted.root / "scripts" / "build.sh").write_text("changed")
    assert (next_night(), next_night()) == ([*everything, added.id], [])
    (drifted.root / ".git" / "info" / "exclude").write_text(".librarian.toml\n")
    (drifted.root / ".librarian.toml").write_text('[check]\nignore = ["dead_reference"]\n')
    assert next_night() and library.queue.count() == 0


@pytest.mark.long
def test_a_quiet_night_imports_no_rule(drifted):
    drifted.dream(SEED)
    script = "import sys, librarian; librarian.Library().dream(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "librarian.services.night.rules" in modules
    heavy = ("librarian.checks.rules", "librarian.checks.claims", "librarian.repository.facts", "ast_grep")
    assert [name for name in modules.split() if name.startswith(heavy)] == []


def test_a_faulty_project_file_is_a_warning_and_withdraws_nothing(drifted, library):
    (proposal,) = drifted.dream(SEED)
    (drifted.root / ".librarian.toml").write_text("[check\n")
    for _ in range(2):
        (warning,) = library.dream().warnings
        assert ".librarian.toml" in warning and states(library, proposal) == ["pending"]


def test_a_memory_folders_faults_are_queued_and_its_listing_is_watched(library, tmp_path):
    folder = tmp_path.resolve() / "memory"
    folder.mkdir()
    (index := folder / "MEMORY.md").write_text("- [Ports](ports.md) — where things listen\n")
    (folder / "money.md").write_text("---\ndescription: how money is kept\n---\nMoney is kept in cents.\n")
    library.sources.track([folder])
    dead, unlisted = library.dream().proposed
    assert (dead.kind, dead.memories, unlisted.kind) == ("dead_link", (), "unlisted")
    before = index.read_bytes()
    library.queue.accept(unlisted.id)
    assert index.read_text().endswith("listen\n- [money](money.md) — how money is kept\n")
    library.history.rollback(unlisted.id)
    assert (index.read_bytes(), states(library, unlisted)) == (before, ["pending"])
    assert not library.recall("money", scope=unlisted.scope, mode="keyword").hits[0].disputed

    index.write_bytes(before + b"- [Money](money.md)\n")
    with pytest.raises(Refused, match="outdated"):
        library.queue.accept(unlisted.id)
    library.dream()
    (folder / "ports.md").touch()
    library.dream()
    assert states(library, dead) == ["outdated"]


def test_an_overlong_file_is_queued_but_has_nothing_to_accept(library, tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory" / "MEMORY.md").write_text("".join(f"## Part {n}\n" for n in range(210)))
    library.sources.track([tmp_path / "memory"])
    (proposal,) = library.dream().proposed
    assert (proposal.kind, proposal.flaw.line) == ("too_long", 201)
    for how in ({}, {"remove": True}):
        with pytest.raises(Refused) as refusal:
            library.queue.accept(proposal.id, **how)
        assert "edit the file yourself" in refusal.value.hint


def test_a_global_file_is_not_held_against_the_repository_that_it_is_linked_from(
    drifted, library, tmp_path, monkeypatch
):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    (tmp_path / "claude").mkdir()
    drifted.notes.write_text(SEED)
    (tmp_path / "claude" / "CLAUDE.md").symlink_to(drifted.notes)
    assert library.sources.track([tmp_path / "claude" / "CLAUDE.md"]).files[0].scope == "global"
    assert library.dream().proposed == ()


@pytest.mark.parametrize(
    "command",
    [
        ("add", "Money is kept in cents.", "--scope", SHOP),
        ("recall", "seed", "--keyword", "--scope", SHOP),
        ("import", "notes.txt"),
    ],
)
@pytest.mark.long
def test_a_project_with_no_file_is_checked_once_its_folder_is_known(
    drifted, library, cli, monkeypatch, command
):
    assert library.scope_of(drifted.root) == SHOP  # which only reads
    (drifted.root / "scripts" / "notes.txt").write_text("Money is kept in cents.\n")
    library.memories.add("Seed with `scripts/seed.sh`.", scope=SHOP)
    library.memories.add("Lint with `scripts/lint.sh`.")
    assert library.dream().proposed == ()
    monkeypatch.chdir(drifted.root / "scripts")
    assert cli(*command).code == 0
    (proposal,) = library.dream().proposed
    assert (proposal.where, proposal.fix) == ("m1:1", "Seed with `tools/seed.sh`.")


def test_of_two_repositories_with_one_name_neither_is_guessed(drifted, library, tmp_path):
    (tmp_path / "other" / "shop" / ".git").mkdir(parents=True)
    assert library.note_project(drifted.root) == library.note_project(tmp_path / "other" / "shop") == SHOP
    library.memories.add("Seed with `scripts/seed.sh`.", scope=SHOP)
    assert library.dream().proposed == ()


def test_a_memory_does_not_fade_while_its_edit_waits(drifted, library, say):
    library.note_project(drifted.root)
    flawed, plain = say("Seed with `scripts/seed.sh`.", "Lunch is at noon.", scope=SHOP, confidence=0.1)
    night = library.dream(confirmed=True)
    assert [change.memories for change in night.applied] == [(plain,)]
    library.queue.reject(night.proposed[0].id)
    assert [change.memories for change in library.dream(confirmed=True).applied] == [(flawed,)]


@pytest.mark.parametrize("by", ["comment", "project file"])
@pytest.mark.long
def test_what_is_excused_in_check_stays_out_of_the_nights_pairs(drifted, library, by):
    lines = [
        "- The API listens on port 8080.",
        "- The API listens on port 9090.",
        *["- Tags are signed."] * 2,
    ]
    drifted.dream("\n".join(lines))
    assert {p.action for p in library.queue.pending()} == {"resolve", "merge"}
    if by == "comment":
        lines[0] += " <!-- librarian: ignore conflict -->"
    else:
        (drifted.root / ".librarian.toml").write_text('[check]\nignore = ["conflict"]\n')
    drifted.dream("\n".join(lines))
    assert [p.action for p in library.queue.pending()] == ["merge"]
    drifted.notes.write_text("\n".join(lines) + " <!-- librarian: ignore -->")
    library.sources.track([drifted.root], auto=True)
    assert (library.dream().applied, library.queue.count()) == ((), 0)


def test_an_edit_stays_with_its_line_when_the_same_night_removes_a_copy_above(drifted, library):
    drifted.notes.write_text(f"- Tags are signed.\n- Tags are signed.\n{SEED}")
    library.sources.track([drifted.root], auto=True)
    (proposal,) = library.dream().proposed
    assert proposal.where == f"{drifted.notes}:2"
    library.queue.accept(proposal.id)


def test_health_counts_disproved_lines_before_any_dream(drifted, library):
    drifted.notes.write_text(f"- Lint with `scripts/lint.sh`, then `scripts/seed.sh`.\n\n{FENCE}")
    library.sources.track([drifted.root])
    before = library.health()
    assert [(part.name, part.memories) for part in before.parts if part.memories] == [("disproved", 2)]
    library.dream()
    assert library.health().score == library.status().health[-1] == before.score < 90
    library.queue.accept_each(library.queue.ids())
    assert library.health().score == 100


def test_a_new_kind_needs_nothing_of_the_queue_and_a_doubt_waits_behind_the_filter(
    drifted, library, cli, monkeypatch
):
    def new_rule(pages):
        where = {"source": pages[0].name, "line": 1, "text": pages[0].lines[0], "claim": "tabs"}
        why = "\x1b[2J.editorconfig says spaces"
        return run.Checked(
            (Flaw(kind="odd_indent", why=why, spans=(Span(6, 10, "spaces"),), sure=False, **where),)
        )

    monkeypatch.setattr(rules, "check_for_the_night", new_rule)
    assert drifted.dream("- Use tabs.\n") == []
    (proposal,) = library.queue.pending(QueueFilter(tier=Tier.MAYBE))
    assert not library.recall("tabs", scope=SHOP, mode="keyword").hits[0].disputed
    shown = cli("show", proposal.id).out
    assert all(
        part in shown for part in ("odd indent", "[-tabs-]", "{+spaces+}", "\\x1b[2J", "+- Use spaces.")
    )


def test_an_edit_that_is_overtaken_during_the_night_waits_for_the_next(drifted, library, monkeypatch):
    def slow_rules(pages):
        found = run.check_for_the_night(pages)
        Library(library.home).memories.edit("m1", "Seed the database by hand.")
        return found

    monkeypatch.setattr(rules, "check_for_the_night", slow_rules)
    assert drifted.dream(SEED) == []
    assert library.queue.get_many(["p1"]) == []
