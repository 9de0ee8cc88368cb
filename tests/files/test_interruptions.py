"""A crash between the file and the database, and an editor saving at the same moment."""

import multiprocessing
import os
import signal
import sys
from itertools import count

import pytest

from librarian.agent_files.edit import atomic
from librarian.library import Library, Refused

FORK = multiprocessing.get_context("fork")
TABS, LINT = "- Indent Go files with tabs.", "- Run the linter before each commit."


def killed_at(point, work):
    """Runs the work, and dies at the given line of those that write files or commit."""
    lines = count()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.endswith(("/atomic.py", "/journal.py", "/library/context.py")):
            return None
        if (
            event == "line"
            and frame.f_code.co_name not in ("read", "_writers_leave", "now")
            and next(lines) == point
        ):
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    child = FORK.Process(target=lambda: (sys.settrace(trace), work()))
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


@pytest.mark.parametrize("edited_after", [False, True])
@pytest.mark.long
def test_kill_9_during_write_back_is_repaired_at_the_next_start(library, shop, write, edited_after):
    topic = write(shop / "memory/tabs.md", "---", "description: style", "type: user", "---", "Use tabs.")
    index = write(shop / "memory/MEMORY.md", "- [Tabs](tabs.md)", "", "<!-- end -->")
    library.sources.track([shop / "memory"])
    before, repairs = topic.read_bytes(), 0
    for point in count(40 + edited_after, 3):
        if not killed_at(point, lambda: Library(library.home).memories.archive("m1")):
            break
        repairs += not topic.exists() and any((library.home / "journal").iterdir())
        if edited_after:
            index.write_text(index.read_text() + f"<!-- {point} -->\n")
        restarted = Library(library.home)
        active = restarted.memories.get("m1").state == "active"
        assert (topic.exists(), index.read_text().count("tabs.md")) == (active, active)
        assert not edited_after or f"<!-- {point} -->" in index.read_text()
        assert not restarted.memories.unarchive("m1").refused
        assert (topic.read_bytes(), sorted(topic.parent.iterdir())) == (before, [index, topic])
    assert (repairs >= 5, library.upkeep.verify()) == (True, [])


def in_place(file, line):
    file.write_text(file.read_text() + line + "\n")


def by_rename(file, line):
    file.with_name("draft").write_text(file.read_text() + line + "\n")
    file.with_name("draft").replace(file)


@pytest.mark.parametrize("save", [in_place, by_rename])
@pytest.mark.parametrize("saves", [1, 3])
def test_a_save_at_the_very_moment_of_the_swap_is_kept(library, shop, write, monkeypatch, save, saves):
    library.sources.track([file := write(shop / "CLAUDE.md", TABS, LINT)])
    exchange, typed = atomic._exchange, [f"- Typed line {n}." for n in range(saves)]
    left = iter(typed)

    def racing(spare, path):
        if line := next(left, None):
            save(path, line)
        exchange(spare, path)

    monkeypatch.setattr(atomic, "_exchange", racing)
    (refusal,) = library.memories.archive("m1").refused
    assert "another program is saving" in refusal.message
    assert sorted(file.read_text().splitlines()) == sorted([TABS, LINT, *typed])
    assert (library.memories.get("m1").state, list(shop.iterdir())) == ("active", [file])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows that a file is open for writing")
def test_a_program_that_holds_the_file_open_keeps_writing_to_it(library, shop, write, monkeypatch):
    library.sources.track([file := write(shop / "CLAUDE.md", TABS, LINT)])
    monkeypatch.setattr(atomic, "_PATIENCE_SECONDS", 0.05)
    with file.open("a") as editor:
        with pytest.raises(Refused, match="another program"):
            library.memories.edit("m1", "Indent with spaces.")
        editor.write("- Typed slowly.\n")
    assert file.read_text().splitlines() == [TABS, LINT, "- Typed slowly."]


def test_an_agent_appending_all_the_while_loses_no_line(library, shop, write):
    library.sources.track([file := write(shop / "CLAUDE.md", TABS, LINT)])
    stop, typed = FORK.Event(), FORK.Value("i", 0)

    def append():
        """The pauses grow, or on a starved machine no edit would ever fit into one."""
        while not stop.wait(0.002 if typed.value % 8 else 0.15 + typed.value / 1000):
            with file.open("a") as stream:
                stream.write(f"<!-- note {typed.value} -->\n")
            typed.value += 1

    agent = FORK.Process(target=append)
    agent.start()
    try:
        made = 0
        while made < 10:
            active = library.memories.get("m1").state == "active"
            made += len((library.memories.archive if active else library.memories.unarchive)("m1").changes)
    finally:
        stop.set()
        agent.join()
    wanted = [TABS, LINT, *(f"<!-- note {n} -->" for n in range(typed.value))]
    assert (sorted(file.read_text().splitlines()), list(shop.iterdir())) == (sorted(wanted), [file])
