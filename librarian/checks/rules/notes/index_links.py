"""A memory index points to a note that is not there."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from librarian.agent_files.kinds import INSTRUCTIONS, is_index
from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention
from librarian.checks.claims.paths import Shown
from librarian.checks.claims.stance import is_affirmed, may_be_made
from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.paths import loose_stem

_CODE_OR_LINK = re.compile(
    r"`++[^`]*+`*+|\]\(<?(?!\w++:|[/~])([^()<>#]+?\.md)>?(?:[#\s][^()]{0,200}+)?\)", re.I
)


def check(case: Case) -> Iterator[Disproof]:
    if case.page.file is None or not is_index(case.page.file.path):
        return
    folder = case.page.file.path.parent
    notes = defaultdict(list)
    for note in folder.glob("*.md"):
        notes[loose_stem(note.name)].append(note.name)
    for target, verb in _pointers(case):
        paths = [Path(os.path.normpath(folder / name)) for name in (target.text, unquote(target.text))]
        # What a committed index links to outside its repository is on its author's machine.
        is_elsewhere = case.own_path is not None and case.inside(paths[0]) is None
        if not is_elsewhere and not any(map(case.exists, paths)):
            near = the_one(notes[loose_stem(target.text)])
            why = f"the index {verb} to {target.text}, which is not there"
            group = None if near else "notes that are not there"
            yield Disproof(target, why, near and quote(near), group=group)


def _pointers(case: Case) -> Iterator[tuple[Mention, str]]:
    for passage in case.claims.passages:
        for link in _CODE_OR_LINK.finditer(passage.text) if passage.form is not Form.FENCE else ():
            if link[1]:
                yield Mention(passage, *link.span(1)), "links"
        for path in case.claims.paths.get(passage, ()):
            # A project's own documents, such as README.md, have capitals.
            is_note = re.fullmatch(r"[a-z0-9_-]+\.md", path.name) and path.name not in INSTRUCTIONS
            is_in_project = case.has_repository and case.repository.paths.ending(path.name)
            is_bare = path.shown in (Shown.CODE, Shown.PROSE)
            is_claimed = is_note and is_bare and is_affirmed(path.mention) and not may_be_made(path.mention)
            if is_claimed and not is_in_project:
                yield path.mention, "points"
