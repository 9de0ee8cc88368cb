"""Auto memory is filed under a project's folder that is gone, so no session loads it."""

from collections.abc import Iterator

from librarian.agent_files.kinds import INDEX, is_auto_memory
from librarian.agent_files.stranded import stranded
from librarian.checks.case import Case, Disproof


def check(case: Case) -> Iterator[Disproof]:
    """One finding for a folder, on its index. With no likely new place, the project may just be deleted."""
    file = case.page.file
    if file is None or file.path.name != INDEX or not is_auto_memory(file.path):
        return
    if found := stranded(folder := file.path.parent):
        why = f"no session loads this memory, since {found.old or 'the folder that it is for'} is gone"
        if new := found.memory_folder(folder):
            guess = "probably" if found.is_likely else "perhaps"
            why += f". The project is {guess} {found.new} now: {found.why}. Its notes belong in {new}"
        yield Disproof(case.words(1, 0, 0), why, sure=found.is_likely)
