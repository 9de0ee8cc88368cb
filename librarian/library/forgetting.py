"""`library.forgetting`: retire beliefs by hand, reversibly or for good."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.domain.change import Change, ChangeAction
from librarian.domain.errors import Refused
from librarian.domain.fields import check_text
from librarian.domain.memory import Memory, MemoryFilter, State
from librarian.domain.proposal import Action, Operation
from librarian.domain.recalled import Mode
from librarian.library.memories import Memories
from librarian.limits import MAX_RECALL
from librarian.operations import apply_operations
from librarian.services.context import Context
from librarian.services.memories.by_hand import require_active
from librarian.services.purge import receipts
from librarian.services.recall.ask import EVERY_SCOPE, Recaller
from librarian.services.tracking.catch_up import catch_up
from librarian.store.changes import intake
from librarian.store.history import audit
from librarian.store.home.key_files import FOLDER
from librarian.text.strings import exact_form
from librarian.text.terms import query_terms, words_of

if TYPE_CHECKING:
    from librarian.services.purge.erase import PurgePreview
    from librarian.services.purge.finish import PurgeReport

_ABOUT = 0.6  # from this cosine, a memory is about the query even if it lacks the query's words


class Forgetting:
    def __init__(self, context: Context, memories: Memories, recaller: Recaller) -> None:
        self._context = context
        self._memories = memories
        self._recaller = recaller

    def matching(self, query: str, *, scope: str | None = None) -> list[Memory]:
        """The active memories that hold all the query's words or, if none does, are close in meaning."""
        scopes = self._recaller.scopes(scope or EVERY_SCOPE)
        if scope:
            scopes = scopes[:1]  # without `global`
        question = self._recaller.question(query, scopes, MAX_RECALL, None, Mode.HYBRID, False)
        hits = self._recaller.search(replace(question, without=frozenset())).hits
        terms = query_terms(query)
        close = [hit.memory for hit in hits if _holds_all(hit.memory, terms)]
        close = close or [hit.memory for hit in hits if (hit.similarity or 0) >= _ABOUT]
        # A recall serves one of several exact copies, and all of them have to go.
        wordings = {(memory.scope, exact_form(memory.text)): rank for rank, memory in enumerate(close)}
        everything = self._memories.find(MemoryFilter(scope=scopes[0] if scope else None)) if close else []
        copies = [m for m in everything if (m.scope, exact_form(m.text)) in wordings]
        return sorted(copies, key=lambda m: wordings[m.scope, exact_form(m.text)])

    def forget(self, ids: Sequence[str]) -> Change:
        """Archive them all as one change, which one rollback undoes."""
        catch_up(self._context)
        with self._context.write() as (reader, writer):
            found = [require_active(reader.get(id), "forget") for id in ids]
            return writer.change(ChangeAction.ARCHIVE, [replace(m, state=State.ARCHIVED) for m in found])

    def supersede(self, id: str, text: str) -> Change:
        """Replace a belief with a new memory, as one change. A line of a file is reworded where it stands."""
        text, old = check_text(text), require_active(self._memories.get(id), "supersede")
        if exact_form(text) == exact_form(old.text):
            raise Refused(f"{old.id} says that already. Nothing was changed.")
        if old.tracking and (edit := self._memories.edit(id, text)):
            return edit
        with self._context.write() as (reader, writer):
            old = require_active(reader.get(id), "supersede")
            arrival = intake.successor(writer, old, text)
            step = Operation(Action.SUPERSEDE, old.id, arrival.memory.id)
            after = apply_operations([old, arrival.memory], [step], writer.now)
            new = arrival._replace(memory=after[arrival.memory.id])
            return writer.change(ChangeAction.SUPERSEDE, [after[old.id]], arrivals=[new])

    def preview_purge(self, ids: Sequence[str] = (), *, match: str | None = None) -> "PurgePreview":
        from librarian.services.purge import erase

        return erase.preview(self._context, ids, match)

    def purge(self, ids: Sequence[str] = (), *, match: str | None = None) -> "PurgeReport":
        """Erase these memories, or all that hold this exact text, from the whole home, for good."""
        from librarian.services.purge import erase

        return erase.purge(self._context, ids, match)

    def finish_purges(self) -> "list[PurgeReport]":
        """End each purge that erased its text and was then killed, or ran out of disk."""
        from librarian.services.purge import erase

        return erase.finish_interrupted(self._context)

    def check_receipt(self, path: Path | str, *, key: str | None = None) -> receipts.ReceiptCheck:
        """The signature needs the public key alone. If that is this home's, its log is checked too."""
        checked = receipts.check_receipt(Path(path), key)
        ours = self._context.home / FOLDER / receipts.PUBLIC_KEY
        if not (checked.passed and ours.is_file() and ours.read_text().strip() == checked.public_key):
            return checked
        with self._context.database.read() as connection:
            in_log = audit.holds(connection, checked.statement["log_head"])
        lacking = "this store's log lacks the signed entry: it was restored or rewritten since"
        problems = () if in_log else (lacking,)
        return replace(checked, key_is_known=True, in_log=in_log, passed=in_log, problems=problems)


def _holds_all(memory: Memory, terms: Sequence[str]) -> bool:
    words = words_of(memory.text)
    return all(any(word in (term, f"{term}s") for word in words) for term in terms)
