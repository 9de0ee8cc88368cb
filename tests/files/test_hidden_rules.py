"""Accepting never hides a rule: a line gives way only to one that its readers load as early."""

import re

import pytest

from librarian.domain.errors import Refused
from librarian.store.tables import files

RULE = "- Never force-push to the main branch."
REWORDED = "- Never force-push to the main branch of the repository."
ALWAYS, MANUAL = (("---", f"alwaysApply: {value}", "---") for value in ("true", "false"))


@pytest.fixture
def place(shop, user_home):
    """A name that starts with `auto/` is in Claude Code's memory for the shop."""
    auto = user_home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop)) / "memory"

    def path(name):
        start, _, rest = name.partition("/")
        return {"auto": auto / rest, "~": user_home / rest}.get(start, shop / name)

    return path


@pytest.mark.parametrize("copy", [RULE, REWORDED])
@pytest.mark.parametrize(
    ("early", "early_top", "late", "late_top"),
    [
        ("CLAUDE.local.md", (), "auto/pushing.md", ()),
        ("CLAUDE.md", (), ".claude/rules/x.mdc", ()),
        (".cursor/rules/a.mdc", ALWAYS, ".cursor/rules/b.mdc", MANUAL),
        ("~/.openclaw/workspace/MEMORY.md", (), "~/.openclaw/workspace/memory/2026-11-30.md", ()),
        ("CLAUDE.md", (), ".claude/skills/push/SKILL.md", ()),
        ("auto/pushing.md", (), ".claude/skills/push/SKILL.md", ()),
        ("CLAUDE.md", (), ".claude/agent-memory/tester/MEMORY.md", ()),
        ("AGENTS.override.md", (), "AGENTS.md", ()),
        ("CLAUDE.local.md", (), "auto/MEMORY.md", ("# x",) * 200),
        (".claude/memory/MEMORY.md", (), ".claude/memory/pushing.md", ()),
    ],
)
@pytest.mark.long
def test_the_line_that_loads_first_stays(
    library, place, write, clock, early, early_top, late, late_top, copy
):
    kept = write(place(early), *early_top, RULE)
    library.sources.track([kept], auto=True)
    clock.advance(days=30)
    library.sources.track([write(place(late), *late_top, copy)], auto=True)
    library.dream()
    library.queue.accept_each(proposal.id for proposal in library.queue.pending() if not proposal.flaw)
    assert RULE in kept.read_text()


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("CLAUDE.local.md", "auto/pushing.md"),
        ("CLAUDE.md", ".claude/rules/x.mdc"),
        ("CLAUDE.md", ".claude/agent-memory/tester/MEMORY.md"),
    ],
)
def test_the_copy_that_loads_later_is_the_one_to_go(library, place, write, clock, early, late):
    library.sources.track([write(place(early), RULE)])
    clock.advance(days=30)
    library.sources.track([write(place(late), RULE)])
    (proposal,) = library.dream().proposed
    assert [m.source for m in proposal.memories if m.id != proposal.keep] == [str(place(late))]


def test_a_memory_in_no_file_is_not_merged_into_a_skill(library, shop, write):
    library.sources.track([write(shop / ".claude/skills/push/SKILL.md", RULE)])
    own = library.memories.add(RULE[2:], scope="project:shop")
    library.dream()
    assert library.memories.get(own.id).state == "active"


def test_a_merge_is_refused_once_its_survivor_has_come_to_load_later(library, shop, write):
    rules = [write(shop / f".cursor/rules/{name}.mdc", *ALWAYS, RULE) for name in "ab"]
    library.sources.track([shop])
    (proposal,) = library.dream().proposed
    (survivor,) = (
        rule for rule in rules for m in proposal.memories if (m.id, m.source) == (proposal.keep, str(rule))
    )
    write(survivor, *MANUAL, RULE)
    with pytest.raises(Refused, match="would hide"):
        library.queue.accept(proposal.id)
    library.dream()
    assert library.queue.get(proposal.id).state == "outdated"


def test_an_import_that_is_taken_out_no_longer_counts_for_files_tracked_one_by_one(library, shop, write):
    library.sources.track(
        [write(shop / "AGENTS.md", RULE), write(shop / "CLAUDE.md", RULE, "", "@AGENTS.md")]
    )
    assert len(library.dream().proposed) == 1
    write(shop / "CLAUDE.md", RULE)
    library.dream()
    assert library.queue.pending() == []


def test_a_store_from_before_learns_what_loads_when_at_its_next_dream(
    library, place, write, clock, monkeypatch
):
    """It has only the readers' names, a merge that would hide a rule, and OpenClaw's notes as global."""
    local = write(place("CLAUDE.local.md"), RULE)
    library.sources.track([local])
    clock.advance(days=30)
    library.sources.track([write(place("auto/pushing.md"), "---", "modified: 2026-12-20", "---", RULE)])
    diary = write(place("~/.openclaw/workspace/MEMORY.md"), "- Sam's birthday is in May.")
    with monkeypatch.context() as before:
        before.setattr("librarian.agent_files.kinds.AgentFile.scope_without_project", "global")
        library.sources.track([diary])
        before.setattr("librarian.services.night.run.look", lambda *_, **__: None)
        with library._context.write() as (_, writer):
            writer.connection.execute(
                files.update().where(files.c.scope != "global").values(readers="claude")
            )
        (hiding,) = library.dream().proposed
    assert [m.source for m in hiding.memories if m.id != hiding.keep] == [str(local)]

    (safe,) = library.dream().proposed
    assert library.queue.get(hiding.id).state == "outdated"
    assert [m.source for m in safe.memories if m.id == safe.keep] == [str(local)]
    assert {file.path: file.scope for s in library.sources.list() for file in s.files}[
        str(diary)
    ] == "client:openclaw"
    assert library.dream().read == ()
