"""`check --diff` and `--format sarif`: applying what they give leaves the file right, and else as it was."""

import subprocess
from codecs import BOM_UTF8
from urllib.parse import unquote

import pytest

from librarian.cli import main
from librarian.library import patch_of

SEED = b"- Fill the database with `scripts/seed.sh`."
BOTH = b"- Run `scripts/wipe.sh`, then `scripts/seed.sh`, and `scripts/wipe.sh` again."
FILES = {
    "plain": b"# Shop\n\n" + SEED + b"\n- Money is kept in cents.\n",
    "several on a line": BOTH + b"\n",
    "crlf": b"# Shop\r\n\r\n" + SEED + b"\r\n- Money is kept in cents.\r\n",
    "bom": BOM_UTF8 + SEED + b"\n",
    "no final newline": b"# Shop\n\n" + SEED,
    "carriage returns": b"# Shop\r\r" + SEED + b"\r",
    "windows-1252": b"- In the caf\xe9, run `scripts/seed.sh`.\n",
}


@pytest.fixture(autouse=True)
def in_the_shop(renamed, monkeypatch):
    monkeypatch.chdir(renamed)


def apply(patch, folder):
    subprocess.run(["git", "apply"], input=patch, cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("before", FILES.values(), ids=FILES)
def test_git_applies_the_patch_and_no_other_byte_changes(shop, capsysbinary, before):
    (shop / "CLAUDE.md").write_bytes(before)
    with pytest.raises(SystemExit, match="1"):
        main(["check", "--diff"])
    assert (shop / "CLAUDE.md").read_bytes() == before
    apply(capsysbinary.readouterr().out, shop)
    assert (shop / "CLAUDE.md").read_bytes() == before.replace(b"scripts/", b"tools/")


@pytest.mark.parametrize("name", ["AGENTS.md", "my notes.md", 'é "b"\tc.md'])
def test_a_link_is_patched_in_the_file_that_it_leads_to(library, shop, name):
    (shop / name).write_bytes(SEED)
    (shop / "CLAUDE.md").symlink_to(name)
    apply(patch_of(library.check(["."])).data, shop)
    assert (shop / "CLAUDE.md").is_symlink()
    assert b"tools/seed.sh" in (shop / name).read_bytes()


@pytest.mark.parametrize(("given", "folder"), [(".", "tools"), ("..", "")])
def test_the_patch_applies_in_the_current_folder_or_says_where(library, shop, monkeypatch, given, folder):
    for path in (shop / "CLAUDE.md", shop / "tools/CLAUDE.md"):
        path.write_bytes(SEED)
    monkeypatch.chdir(shop / "tools")
    patch = patch_of(library.check([given]))
    assert patch.folder == shop / folder
    apply(patch.data, patch.folder)
    assert library.check([given]).findings == ()


def test_the_patch_adds_unlisted_notes_to_their_index(library, shop, write):
    index = write(shop / "memory/MEMORY.md", "- [Money](money.md)", ending="")
    for name, text in (("money", "Money is kept in cents."), ("a", "Squash commits."), ("b", "Use UTC.")):
        write(shop / f"memory/{name}.md", text)
    apply(patch_of(library.check(["."])).data, shop)
    assert index.read_text() == "- [Money](money.md)\n- [a](a.md)\n- [b](b.md)\n"


def test_what_the_patch_leaves_out_is_said_on_stderr(cli, shop, write):
    write(shop / "CLAUDE.md", SEED.decode(), encoding="utf-16")
    write(shop / "AGENTS.md", "- Squash commits.", "- Squash commits.")
    run = cli("check", "--diff")
    assert (run.code, run.out) == (1, "")
    assert "leaves out CLAUDE.md: it is in UTF-16" in run.err
    assert "No fix is known for 1 finding" in run.err
    assert cli("check", "--diff", "--format", "sarif").code == 2


def test_a_file_that_changed_since_the_check_is_not_patched(library, shop):
    (shop / "CLAUDE.md").write_bytes(SEED)
    report = library.check(["."])
    (shop / "CLAUDE.md").write_bytes(b"# Shop\n" + SEED)
    patch = patch_of(report)
    assert (patch.data, [skip.where for skip in patch.left_out]) == (b"", ["CLAUDE.md"])


def sarif(cli, *paths):
    log = cli("check", *paths, "--format", "sarif").json
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    return run


def test_sarif_fixes_settle_their_findings(cli, shop, write):
    write(shop / "a b/CLAUDE.md", "# Shop", "- 🌱 Run `scripts/seed.sh`, and `scripts/seed.sh` again.")
    write(shop / "memory/MEMORY.md", "- [Money](money.md)")
    write(shop / "memory/money.md", "Money is kept in cents.")
    write(shop / "memory/merging.md", "Squash commits.")
    run = sarif(cli)
    rules = [run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] for result in run["results"]]
    assert rules == [result["ruleId"] for result in run["results"]] == ["dead_reference", "unlisted"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/CLAUDE.md", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2, "startColumn": 10, "endColumn": 25},
    }
    for result in run["results"]:
        (change,) = result["fixes"][0]["artifactChanges"]
        path = shop / unquote(change["artifactLocation"]["uri"])
        lines = path.read_text().splitlines(keepends=True)
        for replacement in reversed(change["replacements"]):
            at, start, end = (number - 1 for number in replacement["deletedRegion"].values())
            lines[at] = lines[at][:start] + replacement["insertedContent"]["text"] + lines[at][end:]
        path.write_text("".join(lines))
    assert sarif(cli)["results"] == []
    assert (shop / "memory/MEMORY.md").read_text() == "- [Money](money.md)\n- [merging](merging.md)\n"


def test_sarif_fingerprints_differ_and_outlast_a_move(cli, shop, write):
    lines = SEED.decode(), "- CI calls `scripts/seed.sh` too.", "- Squash commits.", "- Squash commits."
    marks = []
    for above in ((), ("# Shop", "")):
        write(shop / "CLAUDE.md", *above, *lines)
        marks.append(
            [result["partialFingerprints"]["librarianFinding/v1"] for result in sarif(cli)["results"]]
        )
    assert marks[0] == marks[1]
    assert len(set(marks[0])) == 3


def test_sarif_tells_what_could_not_be_checked_and_keeps_text_from_being_markup(cli, shop, write):
    write(shop / "CLAUDE.md", *["- Put {0} in [the form](https://example.invalid)."] * 2)
    run = sarif(cli, ".", "gone.md")
    (invocation,), (result,) = run["invocations"], run["results"]
    assert invocation["executionSuccessful"] is False
    assert "gone.md" in invocation["toolExecutionNotifications"][0]["message"]["text"]
    assert r"Put {{0}} in \[the form\](https" in result["message"]["text"]
    assert result["relatedLocations"][0]["physicalLocation"]["region"] == {"startLine": 1}
