"""Accepting an edit, and undoing that."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from librarian.checks.run import Checked, check_for_the_night
from librarian.library import BadInput, MemoryFilter, Refused
from librarian.services.night import rules

SHOP = "project:shop"
SEED = "- Seed the database with `scripts/seed.sh`.\n"
BOTH = "- Run `scripts/seed.sh`, `scripts/lint.sh` and `scripts/seed.sh` again.\n"
EVERY_SHAPE = """# Shop

## About `scripts/seed.sh`

- It fills the café’s database.
- Before it, as the team agreed,
  run `scripts/lint.sh` once.

| Script | For |
| --- | --- |
| `scripts/lint.sh` | style |

```sh
./scripts/seed.sh --fresh
./scripts/seed.sh --fresh
scripts/seed.sh && scripts/lint.sh
```
Last of all comes `scripts/seed.sh`"""


def fixed(text):
    return text.replace("scripts/seed", "tools/seed").replace("scripts/lint", "tools/lint")


def memories(library):
    return [(m.id, m.text, m.heading, m.line) for m in library.memories.find()]


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\n")])
@pytest.mark.long
def test_a_group_changes_just_its_words_in_any_line_and_is_undone_byte_for_byte(
    drifted, library, encoding, ending
):
    text = EVERY_SHAPE.replace("\n", ending)
    proposals, before = drifted.dream(text, encoding), memories(library)
    assert len(proposals) == 8
    outcome = library.queue.accept_each(library.queue.group_of(proposals[0].id))
    assert (outcome.refused, drifted.notes.read_bytes()) == ([], fixed(text).encode(encoding))
    assert memories(library) == [(id, fixed(said), fixed(under), line) for id, said, under, line in before]
    night = library.dream()
    assert (night.read, night.proposed, library.upkeep.verify()) == ((), (), [])

    undone = library.history.rollback_each(change.id for change in reversed(outcome.changes))
    assert (undone.refused, drifted.notes.read_bytes()) == ([], text.encode(encoding))
    assert memories(library) == before
    assert [p.where for p in library.queue.get_many(p.id for p in proposals)] == [p.where for p in proposals]
    assert (library.queue.count(), library.dream().proposed) == (8, ())
    assert library.history.rollback_each(change.id for change in reversed(undone.changes)).refused == []
    assert (drifted.notes.read_bytes(), library.upkeep.verify()) == (fixed(text).encode(encoding), [])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.long
def test_in_any_order_and_around_a_persons_edits_each_proposal_keeps_its_line(drifted, library, seed):
    chance, proposals = random.Random(seed), drifted.dream(EVERY_SHAPE)
    chance.shuffle(proposals)
    changes, top = [], ""
    for proposal in proposals:
        if chance.random() < 0.5:
            drifted.notes.write_text("<!-- more -->\n\n" + drifted.notes.read_text())
            top += "<!-- more -->\n\n"
        changes.append(library.queue.accept(proposal.id).id)
        lines = drifted.notes.read_text().splitlines()
        assert all(lines[p.flaw.line - 1] == p.flaw.text for p in library.queue.pending())
    assert drifted.notes.read_text() == top + fixed(EVERY_SHAPE)
    assert library.history.rollback_each(changes[::-1]).refused == []
    assert (drifted.notes.read_text(), library.queue.count()) == (top + EVERY_SHAPE, 8)
    assert library.upkeep.verify() == []


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.long
def test_two_flaws_of_one_line_are_decided_apart(drifted, library, in_file):
    if not in_file:
        library.memories.add(f"Setting up:\n{BOTH}", scope=library.note_project(drifted.root))
    seed, lint = drifted.dream(BOTH if in_file else "")
    library.queue.accept(seed.id)
    assert library.queue.get(lint.id).fix == fixed(BOTH).strip()
    library.history.rollback(seed.id)
    assert [p.fix for p in library.queue.get_many([seed.id, lint.id])] == [seed.fix, lint.fix]
    assert library.queue.accept_each([lint.id, seed.id]).refused == []
    assert library.memories.get("m1").text.endswith(fixed(BOTH)[2:-1])
    assert library.memories.get("m1").created_at == seed.memories[0].created_at


def test_words_that_the_operator_mends_along_with_another_flaw_are_not_fixed_twice(drifted, library):
    seed, lint = drifted.dream(BOTH)
    library.queue.accept(seed.id, text="Run `tools/seed.sh`, `old/scripts/lint.sh` and nothing else.")
    assert drifted.notes.read_text() == "- Run `tools/seed.sh`, `old/scripts/lint.sh` and nothing else.\n"
    assert library.queue.get(lint.id).state == "outdated"


def test_a_rollback_is_refused_once_its_line_has_changed_again(drifted, library):
    (proposal,) = drifted.dream("```sh\n./scripts/seed.sh --fresh\n```\n")
    library.queue.accept(proposal.id)
    drifted.notes.write_text(mine := "```sh\n./tools/seed.sh --quick\n```\n")
    with pytest.raises(Refused, match="has changed since"):
        library.history.rollback(proposal.id)
    library.sources.untrack([drifted.root])
    with pytest.raises(Refused, match="no longer tracked"):
        library.history.rollback(proposal.id)
    assert drifted.notes.read_text() == mine


def test_a_rollback_finds_a_memory_whose_line_was_only_wrapped_anew(drifted, library):
    (proposal,) = drifted.dream(SEED)
    library.queue.accept(proposal.id)
    drifted.notes.write_text("* Seed the database\n  with `tools/seed.sh`.\n")
    library.history.rollback(proposal.id)
    assert drifted.notes.read_text() == "* Seed the database\n  with `scripts/seed.sh`.\n"


@pytest.mark.parametrize("left_behind", ["nothing", "a link", "an import"])
@pytest.mark.long
def test_proposals_and_decisions_follow_a_renamed_file(drifted, library, left_behind):
    text = f"{SEED}\n```sh\n./scripts/seed.sh\n./scripts/lint.sh\n./scripts/deploy.sh\n```\n"
    line, fenced, refused, waiting = proposals = drifted.dream(text)
    library.queue.accept_each([line.id, fenced.id])
    library.queue.reject(refused.id)
    renamed = drifted.notes.rename(drifted.root / "AGENTS.md")
    if left_behind == "a link":
        drifted.notes.symlink_to(renamed.name)
    elif left_behind == "an import":
        drifted.notes.write_text("@AGENTS.md\n")
    assert (library.dream().proposed, library.queue.ids()) == ((), [waiting.id])

    undone = library.history.rollback_each([line.id, fenced.id, refused.id])
    assert (undone.refused, renamed.read_text()) == ([], text)
    assert [(p.state, p.where) for p in library.queue.get_many(p.id for p in proposals)] == [
        ("pending", f"{renamed}:{number}") for number in (1, 4, 5, 6)
    ]
    assert library.queue.accept_each([line.id, fenced.id, refused.id]).refused == []
    assert (renamed.read_text(), library.upkeep.verify()) == (fixed(text), [])


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.parametrize("above", ["<!-- librarian: ignore-file -->", "## Changelog\n\n### 2024-01-01"])
@pytest.mark.long
def test_a_line_that_was_excused_after_the_night_is_not_fixed(drifted, library, above, in_file):
    if not in_file:
        library.memories.add(SEED, scope=library.note_project(drifted.root))
    (proposal,) = drifted.dream(SEED if in_file else "")
    if in_file:
        drifted.notes.write_text(f"{above}\n\n{SEED}")
    else:
        library.memories.edit("m1", f"{above}\n\n{SEED}")
    with pytest.raises(Refused, match="outdated"):
        library.queue.accept(proposal.id)
    assert "scripts/seed.sh" in library.memories.get("m1").text


def test_a_fix_that_the_repository_no_longer_supports_is_not_applied(drifted, library):
    seed, lint = drifted.dream(BOTH)
    drifted.git("mv", "tools/seed.sh", "tools/fill.sh")
    drifted.commit()
    with pytest.raises(Refused, match="outdated"):
        library.queue.accept(seed.id)
    assert (drifted.notes.read_text(), library.queue.ids()) == (BOTH, [lint.id])
    assert "tools/fill.sh" in library.dream().proposed[0].fix


@pytest.mark.long
def test_a_morning_reads_a_changed_repository_once(drifted, library, monkeypatch):
    proposals, runs = drifted.dream(EVERY_SHAPE), []
    real = rules.check_for_the_night
    monkeypatch.setattr(rules, "check_for_the_night", lambda pages: runs.append(pages) or real(pages))
    library.history.rollback(library.queue.accept(proposals[0].id).id)
    library.queue.accept(proposals[0].id)
    assert runs == []
    (drifted.root / "new.py").touch()
    for proposal in proposals[1:]:
        library.queue.accept(proposal.id)
    assert len(runs) == 1


def test_with_no_fix_nothing_is_removed_unless_that_is_asked_for(drifted, library, cli):
    text = f"{SEED}- Ship with `scripts/deploy.sh`.\n- Tags are signed.\n"
    _, gone = drifted.dream(text)
    refused = cli("accept", gone.id)
    assert refused.code == 1 and "--text" in refused.err and "--remove" in refused.err
    assert cli("accept", "--all", "--remove", "--yes").code == 2
    everything = cli("accept", "--all", "--yes")
    assert (everything.code, drifted.notes.read_text()) == (0, fixed(text))
    assert "1 unfixed proposal left for you" in everything.err

    assert cli("accept", gone.id, "--remove").code == 0
    assert drifted.notes.read_text() == fixed(SEED) + "- Tags are signed.\n"
    assert library.memories.get("m2").state == "archived"
    cli("rollback", gone.id)
    assert cli("accept", gone.id, "--text", "Ship with `make ship`.").code == 0
    assert drifted.notes.read_text().splitlines()[1] == "- Ship with `make ship`."
    assert (library.memories.get("m2").text, library.upkeep.verify()) == ("Ship with `make ship`.", [])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("```sh\nmake\n./scripts/deploy.sh\n```\n", "```sh\nmake\n```\n"),
        ("- Tags are signed.\n- On Fridays we ship\n  with `scripts/deploy.sh`.\n", "- Tags are signed.\n"),
        ("- Ship with `scripts/deploy.sh`.\n  - Never on a Friday.\n", "nested under it"),
        ("Tags are signed. We ship\nwith `scripts/deploy.sh`, and\nthen rest.\n", "rest of its paragraph"),
        ("Build with `make`\nShip with `scripts/deploy.sh`\n", "rest of its paragraph"),
        ("## Using `scripts/deploy.sh`\n\n- Never on a Friday.\n", "title of what follows"),
        ("```sh\n./scripts/deploy.sh \\\n  --force\n```\n", "longer command"),
    ],
)
@pytest.mark.long
def test_a_line_is_removed_whole_and_alone_or_not_at_all(drifted, library, text, left):
    (proposal,) = drifted.dream(text)
    if left.endswith("\n"):
        library.queue.accept(proposal.id, remove=True)
        assert drifted.notes.read_text() == left
        library.history.rollback(proposal.id)
    else:
        with pytest.raises(Refused, match=left):
            library.queue.accept(proposal.id, remove=True)
    assert (drifted.notes.read_text(), library.queue.ids()) == (text, [proposal.id])


def test_removing_the_line_of_a_memory_in_no_file_archives_it_only_if_nothing_is_left(drifted, library):
    scope = library.note_project(drifted.root)
    library.memories.add("Ship with `scripts/deploy.sh`.", scope=scope)
    library.memories.add("- Tags are signed.\n- Releases need `scripts/deploy.sh`.", scope=scope)
    assert library.queue.accept_each((p.id for p in drifted.dream("")), remove=True).refused == []
    assert [memory.text for memory in library.memories.find()] == ["- Tags are signed."]


def test_bad_wishes_are_refused_and_change_nothing(drifted, library):
    (proposal,) = drifted.dream(SEED)
    wishes = [{"text": ""}, {"text": "a\nb"}, {"text": "a\0"}, {"text": SEED}, {"text": "- <!-- -->"}]
    for wish in [*wishes, {"text": "a", "remove": True}, {"keep": "m1"}, {"drop": ["m1"]}]:
        with pytest.raises((BadInput, Refused)):
            library.queue.accept(proposal.id, **wish)
    assert (drifted.notes.read_text(), library.queue.ids()) == (SEED, [proposal.id])


def test_a_new_text_that_would_give_a_memory_another_lines_words_is_refused(drifted, library):
    (proposal,) = drifted.dream("```sh\n./scripts/deploy.sh\nmake\n```\n\n- Tags are signed.\n")
    with pytest.raises(Refused, match="would add a memory"):
        library.queue.accept(proposal.id, text="```")


def test_a_group_of_edits_takes_in_no_pair(drifted, library, say, monkeypatch):
    def as_one_cause(pages):
        return Checked(tuple(replace(flaw, group="npm → pnpm") for flaw in check_for_the_night(pages).flaws))

    monkeypatch.setattr(rules, "check_for_the_night", as_one_cause)
    (edit,) = drifted.dream(SEED)
    say(*(f"Check the spelling with `{tool} run spell`." for tool in ("npm", "pnpm")), scope=SHOP)
    pair = next(p for p in library.dream().proposed if p.label)
    assert pair.group == edit.group and pair.id not in library.queue.group_of(edit.id)
    assert (library.queue.group_of(pair.id), pair.group_size) == ([pair.id], 1)


def test_recall_marks_a_disproved_memory_until_it_is_decided(drifted, library, cli):
    (proposal,) = drifted.dream(SEED)
    (hit,) = cli("recall", "seed", "--scope", SHOP, "--keyword", "--json").json
    assert hit["disputed"] and "renamed to `tools/seed.sh`" in hit["disproved_by"][0]
    assert "disputed by the repository" in cli("recall", "seed", "--scope", SHOP, "--keyword").out
    library.queue.reject(proposal.id)
    assert not library.recall("seed", scope=SHOP, mode="keyword").hits[0].disputed


@pytest.mark.parametrize("by_id", [True, False])
@pytest.mark.long
def test_a_purge_reaches_all_that_edits_hold(drifted, library, by_id):
    secret = "hunter2secret"
    wrapped = (
        f"- Log in with `vault/{secret}.txt` and\n  `scripts/seed.sh {secret}`, then `scripts/lint.sh`.\n"
    )
    fence = "" if by_id else f"\n```sh\n./scripts/seed.sh {secret}\n./scripts/lint.sh {secret}\n```\n"
    other, accepted, rejected, *fenced = drifted.dream(f"{SEED}{wrapped}{fence}")
    assert library.queue.accept_each([other.id, accepted.id, *(p.id for p in fenced[:1])]).refused == []
    library.queue.reject(rejected.id)
    assert library.memories.count(MemoryFilter(about=f"{secret}.txt")) == 1

    library.forgetting.purge(["m2"]) if by_id else library.forgetting.purge(match=secret)
    assert library.dream().proposed == ()
    for backup in [*library.upkeep.backups(), library.upkeep.backup()]:
        assert secret.encode() not in backup.read_bytes()
    assert (library.queue.count(), library.upkeep.verify()) == (0, [])
    drifted.notes.write_text(fixed(SEED))
    for proposal in [accepted, *fenced[:1]]:
        with pytest.raises(Refused):
            library.history.rollback(proposal.id)
    library.history.rollback(other.id)
    assert drifted.notes.read_text() == SEED


@pytest.mark.sqlite_only("it alters the file")
def test_verify_finds_an_altered_edit_of_a_line_that_is_no_memory(drifted, library):
    change = library.queue.accept(drifted.dream("```sh\n./scripts/seed.sh\n```\n")[0].id)
    with closing(sqlite3.connect(library.home / "librarian.db")) as connection, connection:
        connection.execute("UPDATE patches SET replacement = x'41'")
    assert library.upkeep.verify() == [f"the record of what {change.id} did to a file is missing or altered"]
