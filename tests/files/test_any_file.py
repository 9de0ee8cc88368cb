"""Whatever the file, retiring its lines and rolling back restores every byte."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.library import Library, NeedsEdit, QueueFilter

SAYINGS = st.sampled_from(
    [
        "Use tabs.",
        "use tabs",
        "The API listens on port 8080.",
        "The API listens on port 9090.",
        "Café 日本語 `a|b`",
        "Steps:",
    ]
)
SHAPES = [
    *(
        "- {}",
        "* {}",
        "1. {}",
        "  - {}",
        "\t- {}",
        "- [ ] {}",
        "> {}",
        "> - {}",
        "{}",
        "{}\n",
        "  {}",
        "- - {}",
    ),
    *("- {} <!-- note -->", "- {}\n  and more", "## {}", "```\n{}\n```", "<!--\n{}\n-->", "<p>{}</p>\n"),
    *("\n| a | b |\n|---|---|\n| {} | x |\n", "", "---"),
]
BLOCKS = st.lists(st.builds(str.format, st.sampled_from(SHAPES), SAYINGS), min_size=2, max_size=14)


def retire_all_and_roll_back(library, file):
    """Returns how many changes edited the file."""
    before = file.read_bytes()
    assert not library.sources.track([file]).skipped
    library.dream()
    assert file.read_bytes() == before
    changes, refused = [], []
    for proposal in library.queue.pending(QueueFilter(tier=None)):
        outcome = library.queue.accept_each([proposal.id], keep=proposal.keep or proposal.memories[-1].id)
        changes += outcome.changes
        refused += [error for error in outcome.refused if "outdated" not in error.message]
    outcome = library.memories.archive(*(memory.id for memory in library.memories.find()[::2][:25]))
    changes += outcome.changes
    assert [error for error in refused + outcome.refused if not isinstance(error, NeedsEdit)] == []
    assert (file.read_bytes() != before) == bool(changes)
    assert not library.history.rollback_each([change.id for change in reversed(changes)]).refused
    assert file.read_bytes() == before
    assert (library.dream().read, library.upkeep.verify()) == ((), [])
    return len(changes)


@settings(max_examples=30)
@given(
    BLOCKS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans()
)
@pytest.mark.long
def test_generated_markdown_is_restored_byte_for_byte(blocks, ending, encoding, final_ending):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "CLAUDE.md")
        file.write_bytes(("\n".join(blocks) + "\n" * final_ending).replace("\n", ending).encode(encoding))
        retire_all_and_roll_back(Library(Path(folder, "home")), file)


@settings(max_examples=30)
@given(BLOCKS, BLOCKS, st.data())
@pytest.mark.long
def test_a_rollback_after_any_edit_elsewhere_loses_no_line(blocks, added, data):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "CLAUDE.md")
        file.write_text("\n".join(["- The one that goes.", "", *blocks]) + "\n")
        library = Library(Path(folder, "home"))
        library.sources.track([file])
        if changes := library.memories.archive("m1").changes:
            lines = file.read_text().split("\n")
            for block in added[:4]:
                lines.insert(data.draw(st.integers(0, len(lines))), block)
            file.write_text("\n".join(lines))
            edited = Counter(file.read_text().splitlines())
            refused = library.history.rollback_each([changes[0].id]).refused
            assert not edited - Counter(file.read_text().splitlines())
            assert ("The one that goes." in file.read_text()) == (not refused)


@pytest.mark.slow
def test_real_files_are_restored_byte_for_byte(shared_data, tmp_path):
    files = sorted((shared_data / "files").glob("*.md"))
    assert files
    for original in files:
        (tmp_path / original.stem).mkdir()
        file = Path(shutil.copyfile(original, tmp_path / original.stem / "CLAUDE.md"))
        assert retire_all_and_roll_back(Library(tmp_path / f"{original.stem}-home"), file)
