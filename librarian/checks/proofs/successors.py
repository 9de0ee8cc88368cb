"""Finds what took a name's place. Where two things might have, it finds none."""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.definitions import Definition, Source
from librarian.repository.words import fold, parts_of

_LIKE_BODY = 0.6  # the share of two definitions' words that are the same, from which one is the other renamed


def near_name(name: str, candidates: Iterable[str]) -> str | None:
    """The one that is spelt otherwise, has its words in another order, or has one inner word more or less."""
    own, others = parts_of(name), {other: parts_of(other) for other in candidates if other != name}
    respelt = [
        other for other, parts in others.items() if fold(other) == fold(name) or sorted(parts) == sorted(own)
    ]
    return the_one(respelt or (other for other, parts in others.items() if _differ_by_a_word(own, parts)))


def _differ_by_a_word(first: list[str], second: list[str]) -> bool:
    short, long = sorted((first, second), key=len)
    inner = range(1, len(long) - 1)
    return len(long) == len(short) + 1 and any(long[:at] + long[at + 1 :] == short for at in inner)


def renamed_definition(name: str, before: Source, after: Source) -> str | None:
    """The one definition that a commit added to the file in place of this one."""
    old = next((found for found in before.definitions if found.name == name), None)
    if old is None:
        return None
    known, kept = set(re.findall(r"\w+", before.code)), {found.name for found in after.definitions}
    added = [new for new in after.definitions if new.name not in known and new.is_type == old.is_type]
    rivals = [found for found in before.definitions if found.name not in kept and found != old]

    def likeness(was: Definition, new: Definition) -> float:
        return SequenceMatcher(None, _body(before, was), _body(after, new), autojunk=False).ratio()

    def succeeds_it(new: Definition) -> bool:
        own = likeness(old, new)
        return own >= _LIKE_BODY and all(likeness(rival, new) < own for rival in rivals)

    successor = the_one(filter(succeeds_it, added))
    return successor.name if successor else None


def _body(source: Source, definition: Definition) -> list[str]:
    lines = source.code.split("\n")[definition.line - 1 : definition.end_line][:40]
    return [word for word in re.findall(r"\w+", "\n".join(lines)) if word != definition.name][:200]


def replaced_in_place(words: str, before: str, after: str, shape: str) -> str | None:
    """What stands in a file, after a commit, in the lines that are the same but for these words."""
    old_lines = set(before.split("\n"))
    new_lines = [line for line in after.split("\n") if line not in old_lines]
    found = set()
    for line in sorted(line for line in old_lines if words in line and len(line) < 400)[:20]:
        left, _, right = line.partition(words)
        if len(re.findall(r"\w+", left + right)) >= 2:  # or the line says too little to be known again
            pattern = re.compile(f"{re.escape(left)}({shape}){re.escape(right)}")
            found |= {match[1] for new in new_lines if (match := pattern.fullmatch(new))}
    new = the_one(found)
    return new if new and not re.search(rf"(?<!\w){re.escape(new)}(?!\w)", before) else None


def renamed_task(name: str, before: str, after: str, added: Collection[str]) -> str | None:
    """The new task that does what the old one did."""

    def recipe(text: str, task: str) -> str | None:
        found = re.search(rf"""^\W*{re.escape(task)}["']?\s*[:=]\s*+(.+)""", text, re.MULTILINE)
        return found[1].rstrip(", ") if found else None

    def body(text: str, task: str) -> list[str]:
        """Where tasks are written as code: the words from its name to the end of the second line below."""
        found = re.search(rf"""(?<=["':]){re.escape(task)}(?![\w:.-])(.*(?:\n.*){{0,2}})""", text)
        return re.findall(r"\w+", found[1]) if found else []

    if own := recipe(before, name):
        return the_one(task for task in added if recipe(after, task) == own)
    words = body(before, name)
    return the_one(task for task in added if len(words) > 2 and body(after, task) == words)
