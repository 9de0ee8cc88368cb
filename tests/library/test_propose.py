import json

import pytest

from librarian.library import BadInput, MemoryFilter, QueueFilter, to_json

# No judge would pair these, so whatever waits was filed.
JEST, VITEST = "Tests run under Jest.", "Check your work with `vitest run`, and nothing else."
SHORT, FULL = "No pushes to main.", "Every change goes through a pull request, never straight onto the trunk."
TOKEN = "ghp_" + "a1B2" * 9
NOTES = "# Shop\r\n\r\n- Pages are cached\r\n  for 5 minutes.\r\n- Ask Ana about the invoices.\r\n"


def line(label, *memories, why="the code says so", **more):
    return {"label": label, "memories": list(memories), "why": why, **more}


def filed(library, *lines, **options):
    report = library.propose(lines, **options)
    assert (report.refused, report.known) == ([], [])
    return report.filed


def refusal(library, *arguments, **more):
    report = library.propose([line(*arguments, **more)])
    assert report.filed == []
    (skipped,) = report.refused + report.known
    return skipped.why


@pytest.fixture
def track(library, tmp_path):
    def save(name, text):
        path = tmp_path.resolve() / "shop" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        library.sources.track([path], scope="project:shop")
        return path, [memory.id for memory in library.memories.find(MemoryFilter(source=str(path)))]

    return save


def test_code_picks_the_survivor_whatever_the_order_given(library, say):
    jest, vitest, full, short = say(JEST, VITEST, FULL, SHORT)
    undated = say("Lunch is at noon.", "The canteen opens at two.", dated=False)
    lines = [line("update", vitest, jest), line("duplicate", full, short), line("update", *undated)]
    assert [(p.action, p.label, p.keep, p.filed_by) for p in filed(library, *lines, by="claude")] == [
        ("supersede", "update", vitest, "claude"),
        ("merge", "duplicate", full, "claude"),
        ("resolve", "contested", None, "claude"),
    ]


def test_they_change_nothing_and_survive_dreams_until_one_is_accepted(library, say, track):
    jest, vitest = say(JEST, VITEST)
    path, (cached, ask) = track("CLAUDE.md", NOTES)

    def seen():
        hits = library.recall("Jest vitest pages cached", scope="project:shop", use=False)
        return to_json([library.memories.find(), hits, library.history.log()]), path.read_bytes()

    before = seen()
    fix = "- Pages are cached for 30 minutes."
    proposals = filed(
        library, line("update", jest, vitest), line("stale", cached, fix=fix), line("stale", ask)
    )
    library.dream()
    library.upkeep.reindex()
    assert (library.dream().proposed, seen()) == ((), before)
    assert sorted(library.queue.ids()) == [proposal.id for proposal in proposals]
    assert [(p.action, p.kind, p.where, p.fix) for p in proposals[1:]] == [
        ("edit", "stale", f"{path}:3", fix[2:]),
        ("archive", "stale", f"{path}:5", None),
    ]
    assert "+  for 30 minutes." in library.queue.effect(proposals[1]).files[0].lines

    changes = library.queue.accept_each(proposal.id for proposal in proposals).changes
    assert path.read_bytes() == b"# Shop\r\n\r\n- Pages are cached\r\n  for 30 minutes.\r\n"
    for change in reversed(changes):
        library.history.rollback(change.id)
    assert (path.read_bytes(), library.queue.count(), library.upkeep.verify()) == (NOTES.encode(), 3, [])


def test_the_night_and_an_agent_do_not_ask_the_same_twice(library, say):
    ports = say("The API listens on port 8080.", "The API listens on port 9090.")
    (own,) = filed(library, line("update", *ports))
    assert library.dream().proposed == library.dream().proposed == ()
    assert [(p.id, p.evidence) for p in library.queue.pending()] == [(own.id, own.evidence)]
    assert own.id in refusal(library, "duplicate", *ports)

    later = say("The cache holds pages for 5 minutes.", "The cache holds pages for 30 minutes.")
    (judged,) = library.dream().proposed
    assert judged.id in refusal(library, "update", *later)


def test_one_whose_earlier_memory_is_said_again_is_withdrawn(library, say):
    (proposal,) = filed(library, line("update", *say(JEST, VITEST)))
    library.memories.add(JEST, reinforce=True)
    library.dream()
    assert library.queue.get(proposal.id).state == "outdated"


def test_no_is_remembered_until_the_text_changes_or_it_is_undone(library, say):
    jest, vitest, short, full = say(JEST, VITEST, SHORT, FULL)
    lines = [
        line("update", jest, vitest),
        line("stale", short, fix="No pushes."),
        line("stale", full, vitest),
    ]
    rejections = library.queue.reject_each(proposal.id for proposal in filed(library, *lines)).changes
    assert "said no" in refusal(library, "duplicate", vitest, jest, why="another reason")
    assert "said no" in refusal(library, "stale", short, fix="Never push.")
    assert "said no" in refusal(library, "stale", short)
    assert "said no" in refusal(library, "stale", full)
    library.history.rollback(rejections[1].id)
    assert library.queue.ids() == ["p2"]
    library.memories.edit(jest, "Tests run under Mocha.")
    assert filed(library, line("update", jest, vitest))


def test_no_proposal_spans_scopes_or_hides_a_rule(library, say, track, clock):
    (everywhere,) = say(JEST)
    _, (claudes, rule) = track("CLAUDE.md", f"---\nmodified: 2026-01-01\n---\n- {JEST}\n- {SHORT}\n")
    _, (codexs,) = track("AGENTS.md", f"---\nmodified: 2026-02-01\n---\n- {VITEST}\n")
    in_no_file = library.memories.add(FULL, scope="project:shop").id
    assert "spans scopes" in refusal(library, "update", everywhere, codexs)
    assert "cannot take its place" in refusal(library, "update", claudes, codexs)
    assert "would hide a rule" in refusal(library, "duplicate", rule, in_no_file)
    (edit,) = filed(library, line("update", codexs, claudes, fix="Tests run under Vitest."))
    assert (edit.action, edit.members) == ("edit", {claudes})


@pytest.mark.parametrize("fix", ["One.\n\n# Two", "<!-- hidden -->", "@~/.ssh/config", "# A heading"])
def test_a_fix_is_one_memorys_text_and_nothing_more(library, track, fix):
    _, (_, ask) = track("CLAUDE.md", NOTES)
    why = refusal(library, "stale", ask, fix=fix)
    assert "one line changed" in why or "would not read back" in why


def test_they_are_capped_until_the_operator_decides_some(library, say):
    scopes = [say(*(f"Note {n}." for n in range(31)), scope=f"project:{name}") for name in "abcd"]
    report = library.propose([line("stale", id) for ids in scopes for id in ids])
    assert (len(report.filed), library.queue.count(QueueFilter(scope="project:a"))) == (100, 30)
    assert "30 proposals" in report.refused[0].why and "100 proposals" in report.refused[-1].why
    library.queue.reject("p1")
    assert filed(library, line("stale", scopes[0][-1]))


def test_secrets_are_redacted_and_a_purge_reaches_their_words(library, say, cli, home):
    jest, vitest, short, full = say(JEST, VITEST, SHORT, FULL)
    name = "Zebrafish Quarterly"
    lines = [
        line("update", jest, vitest, why=f"{name} says so, with {TOKEN}"),
        line("stale", short, fix=f"No pushes to {name}."),
        line("stale", full, why=f"see {name}", fix="Use pull requests."),
    ]
    assert TOKEN not in json.dumps(to_json(filed(library, *lines)))
    library.upkeep.backup()
    assert cli("purge", "--match", name, "--yes").code == 0
    assert name not in json.dumps(to_json(library.queue.get_many(["p1", "p2", "p3"])))
    assert [path for path in home.rglob("*") if path.is_file() and name.encode() in path.read_bytes()] == []
    assert "purged" in refusal(library, "stale", short, fix=f"No pushes to {name}.")
    assert (cli("pending").code, library.upkeep.verify()) == (0, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.long
def test_the_command_files_the_good_lines_and_names_each_bad_one(cli, say, tmp_path, encoding):
    jest, vitest, short = say(JEST, VITEST, SHORT)
    bad = {
        "{broken": "not valid JSON",
        json.dumps(line("wrong", jest)): "the label 'wrong'",
        json.dumps(line("update", jest, jest)): "two different memories",
        json.dumps(line("stale", "m99")): "there is no memory m99",
        json.dumps(line("stale", short, why=" ")): "`why` is missing",
        json.dumps(line("stale", short, why="x" * 501)): "longer than 500",
        json.dumps(line("stale", short, keep=jest)): "'keep' is no field",
        json.dumps(line("stale", short, fix=SHORT)): "reads that way already",
        json.dumps(line("stale", 3)): "not a list of ids",
    }
    good = json.dumps(line("update", jest, vitest, why="[red]so\x1b[2J"))
    (path := tmp_path / "found.jsonl").write_bytes("\r\n".join([*bad, good]).encode(encoding))
    done = cli("propose", path, "--by", "claude", "--json")
    assert (done.code, [(p["id"], p["filed_by"]) for p in done.json]) == (1, [("p1", "claude")])
    for number, (said, why) in enumerate(zip(done.err.splitlines(), bad.values(), strict=True), 1):
        assert said.startswith(f"error: {path}:{number}: ") and why in said
    for shown in (cli("pending").out, cli("show", "p1").out):
        assert "filed by claude" in shown and "[red]so\\x1b[2J" in shown and "%" not in shown

    path.write_text(json.dumps([json.loads(good)], indent=2))
    again = cli("propose", path, "--json")
    assert (again.code, again.json) == (0, []) and "waits already, as p1" in again.err
    assert "missing.jsonl" in cli("propose", tmp_path / "missing.jsonl").err


def test_a_name_is_only_a_name(library):
    with pytest.raises(BadInput, match="is no name"):
        library.propose([], by="me\nand more")
