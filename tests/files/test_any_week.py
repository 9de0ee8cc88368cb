"""However nights, decisions and a person's own work interleave, no line of theirs is beyond rollback."""

import random
import subprocess

import pytest

from librarian.library import QueueFilter

SUBJECTS = ["billing API", "admin site", "search index", "mail relay", "job runner", "metrics page"]
NAMES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
MARKS = ("<<<<<<<", "=======", ">>>>>>>")


def says(memory, line):
    return bool(memory) and memory.state == "active" and f"- {memory.text}" == line


class Week:
    """A person, their repository and the librarian. `owed` is what they wrote, and did not delete."""

    def __init__(self, library, clock, git, root, seed):
        self.library, self.clock, self.root, self.random = library, clock, root, random.Random(seed)
        self.git = lambda *arguments: git(root, *arguments, on=clock.now.date().isoformat())
        self.file, self.owed, self.made = root / NAMES[0], set(), []
        self.save(["## Services", *self.new_lines(5), "", "## Notes", *self.new_lines(4)])
        self.git("init")
        self.commit()
        library.sources.track([root])
        self.dream()

    def new_lines(self, count):
        """No two are the same, and many repeat or contradict each other."""
        lines = []
        while len(lines) < count:
            subject, port = self.random.choice(SUBJECTS), self.random.choice([8080, 9090, 7070])
            verb, stop = self.random.choice(["listens", "runs", "is served"]), self.random.choice(["", "."])
            if (line := f"- The {subject} {verb} on port {port}{stop}") not in self.owed:
                self.owed.add(line)
                lines.append(line)
        return lines

    def lines(self):
        return self.file.read_text().splitlines()

    def save(self, lines):
        self.file.write_text("".join(f"{line}\n" for line in lines))

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "notes")

    def by_the_librarian(self, changes):
        self.made += [change.id for change in changes]

    def dream(self):
        self.by_the_librarian(self.library.dream().applied)

    def accept(self):
        waiting = self.library.queue.pending(QueueFilter(tier=None))
        for proposal in self.random.sample(waiting, min(2, len(waiting))):
            keep = proposal.keep or self.random.choice(proposal.memories).id
            self.by_the_librarian(self.library.queue.accept_each([proposal.id], keep=keep).changes)

    def roll_back(self):
        if self.made:
            id = self.random.choice(self.made)
            self.by_the_librarian(self.library.history.rollback_each([id]).changes)

    def add_by_hand(self):
        lines = self.lines()
        at = self.random.randint(1, len(lines))
        self.save([*lines[:at], *self.new_lines(2), *lines[at:]])

    def delete_by_hand(self):
        if own := [line for line in self.lines() if line in self.owed]:
            gone = self.random.choice(own)
            self.owed.remove(gone)
            self.save(line for line in self.lines() if line != gone)

    def reword_by_hand(self):
        if own := [line for line in self.lines() if line in self.owed and "night" not in line]:
            old = self.random.choice(own)
            new = old.replace(" on port", " at night on port")
            self.owed = self.owed - {old} | {new}
            self.save(new if line == old else line for line in self.lines())

    def rename(self):
        name = self.random.choice([name for name in NAMES if name != self.file.name])
        self.file = self.file.rename(self.root / name)

    def merge(self):
        """Both sides add lines. If they clash, a night and a morning pass before both sides are kept."""
        self.commit()
        self.git("switch", "-C", "theirs")
        self.add_by_hand()
        self.commit()
        self.git("switch", "main")
        self.add_by_hand()
        self.commit()
        try:
            self.git("merge", "theirs")
        except subprocess.CalledProcessError:
            in_conflict = self.file.read_bytes()
            for step in (self.dream, self.accept, self.roll_back):
                step()
            assert self.file.read_bytes() == in_conflict
            self.save(line for line in self.lines() if not line.startswith(MARKS))
            self.commit()

    def bring_back(self, line):
        """As its owner would: find it in the history, roll back what took it, and follow any hint."""
        if line in self.lines():
            return
        history = self.library.history
        taken = (
            c
            for c in history.log()
            if any(says(r.before, line) > says(r.after, line) for r in history.revisions(c))
        )
        for error in history.rollback_each([next(taken).id]).refused:
            assert error.hint.startswith("librarian rollback "), error.message
            assert history.rollback_each(error.hint.split()[2:]).refused == []

    def pass_a_day(self):
        steps = [self.dream, self.accept] * 3 + [self.roll_back, self.add_by_hand, self.merge] * 2
        self.random.choice([*steps, self.delete_by_hand, self.reword_by_hand, self.rename])()
        self.clock.advance(days=1)


@pytest.mark.parametrize("seed", [9, 18, *(pytest.param(n, marks=pytest.mark.slow) for n in range(8))])
@pytest.mark.long
def test_rolling_back_what_the_librarian_did_brings_back_every_line(library, clock, git, shop, seed):
    week = Week(library, clock, git, shop, seed)
    for _ in range(25):
        week.pass_a_day()
    week.dream()
    week.accept()
    assert week.made
    for line in sorted(week.owed):
        week.bring_back(line)
        assert line in week.lines()
    assert library.upkeep.verify() == []
