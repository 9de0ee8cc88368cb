"""Works out how tracked files must change for their memories to change. It writes nothing."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from librarian.agent_files.edit import atomic, leftovers, line_edits, memory_edits, moves
from librarian.agent_files.edit.carry_over import carried_over
from librarian.agent_files.edit.put_back import Lineage
from librarian.agent_files.kinds import INDEX
from librarian.agent_files.parse.document import Document, Line
from librarian.agent_files.parse.text import Text
from librarian.domain.edits import LineEdit
from librarian.domain.errors import BadInput, NeedsEdit, Refused
from librarian.domain.files import Patch, shared_ends
from librarian.domain.flaws import Move
from librarian.domain.ids import number, optional_id
from librarian.domain.memory import Memory, State
from librarian.domain.ports import Arrival
from librarian.services.write_back import rearrange
from librarian.services.write_back.draft import Draft
from librarian.store.files import patches, tracked
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import flaws
from librarian.text.strings import exact_form, one_line

_SAFE = "Nothing was changed."
_IF_MISSING = "if it was renamed, `librarian dream` finds it; or else put it back, or `librarian untrack` it"
_NO_MEMORY = "line"


class Redraft:
    """One change's edits, on top of `earlier` drafts. Raises `Refused` if a file cannot take them."""

    def __init__(self, reader: MemoryReader, earlier: Mapping[str, Draft]) -> None:
        self._reader = reader
        self._earlier = earlier
        self._returned: set[str] = set()
        self._followers: dict[str, Memory] = {}  # what the edit of one line made of the file's memories
        self.drafts: dict[str, Draft] = {}
        self.patches: list[Patch] = []
        self.arrivals: list[Arrival] = []
        self.rearranged: list[str] = []  # the files that have other memories than they had

    def make(self, after: Sequence[Memory], undoes: Collection[int] = ()) -> None:
        if made := patches.of_lines(self._reader.connection, undoes):
            (filed,) = flaws.decided_by(self._reader.connection, min(undoes))  # no dream edits a line
            if not filed.flaw.addition:  # the flaw has followed its file through any rename
                made[-1] = replace(made[-1], path=filed.flaw.source)
            with _editing(made[-1].path):
                if len(made) > 1 or (filed.flaw.addition and filed.flaw.addition.heading):
                    self._rearrange_back(made, after)
                    return
                if self._take_back(made[0], after):
                    return
        current = self._reader.by_number(number(memory.id, "m") for memory in after if memory.tracking)
        undone = patches.of_changes(self._reader.connection, undoes) if current else []
        made_at = {patch.memory: position for position, patch in enumerate(undone)}
        successors = [memory.text for memory in after if memory.state is State.ACTIVE]
        for new in sorted(after, key=lambda memory: (-made_at.get(memory.id, -1), number(memory.id, "m"))):
            if (old := current.get(number(new.id, "m"))) and old.tracking:
                with _editing(str(old.source)):
                    own = [patch for patch in undone if patch.memory == old.id]
                    self._follow(old, new, own, [] if undoes else successors)

    def clear_away(self, after: Sequence[Memory]) -> None:
        """Archives lines as a section: the lead-ins, labels and headings that they leave empty go too."""
        current = self._reader.by_number(number(memory.id, "m") for memory in after if memory.tracking)
        for path in sorted({str(memory.source) for memory in current.values()}):
            with _editing(path):
                draft = self._draft(path)
                going = {memory.id for memory in current.values()}
                lines = list(zip(draft.order, draft.document.lines, strict=True))
                for id, was in reversed(lines):  # so that what is nested goes before what it hangs from
                    if id in going:
                        self._remove(self._draft(path), current[number(id, "m")], [], tidy=True)
                    elif was.has_children and was.text.rstrip("*_ ").endswith(":"):
                        self._remove_if_bare(self._draft(path), id)

    def _remove_if_bare(self, draft: Draft, lead_in: str) -> None:
        if not (self._line(draft, lead_in).has_children or (memory := self._reader.get(lead_in)).pinned):
            self._remove(draft, memory, [], tidy=True)
            self._followers[lead_in] = replace(memory, state=State.ARCHIVED)

    def edit_line(self, edit: LineEdit) -> None:
        with _editing(edit.path):
            draft = self._draft(edit.path)
            if edit.heading:
                self._add_rule(draft, edit)
                return
            if draft.data is None:
                raise Refused(f"{edit.path} is missing. {_SAFE}")
            if edit.move:
                self._move(draft, edit.line or 0, edit.move)
                return
            data = line_edits.applied(draft.document, edit).encoded()
            # Typed words that close a fence, say, may turn code into a memory and a memory into code.
            reshapes = edit.typed and draft.file and replace(draft, data=data).starts != draft.starts
            if not reshapes and self._adopt_line(draft, data, said_now=edit.typed):
                return
            if edit.new is not None:
                raise Refused(
                    f"that text would add a memory to {edit.path}, or take one from it. {_SAFE}",
                    hint="edit the file yourself; the next dream reads it",
                )
            self._remove_whole(draft, edit)

    def _add_rule(self, draft: Draft, edit: LineEdit) -> None:
        new = replace(draft, data=line_edits.applied(draft.document, edit).encoded())
        if new.texts[:-1] != draft.texts or not new.texts:
            raise Refused(f"at the end of {draft.path}, that line would not read as one memory. {_SAFE}")
        if exact_form(new.texts[-1]) in map(exact_form, draft.texts):
            raise Refused(f"{draft.path} has that line already. {_SAFE}", hint="librarian dream")
        self._take(rearrange.rearranged(self._reader, [new]), [draft])

    def _move(self, source: Draft, line: int, move: Move) -> None:
        topic = self._draft(move.path)
        if topic.data is not None or topic.path.is_symlink():
            raise Refused(f"{move.path} exists already. {_SAFE}", hint="`librarian dream` picks another name")
        topic = rearrange.as_topic_of(source, topic, self._reader)
        rest, part = moves.moved(source.document, line, move)
        new = [replace(topic, data=part.encoded()), replace(source, data=rest.encoded())]
        self._take(rearrange.rearranged(self._reader, new), [topic, source])

    def _rearrange_back(self, made: Sequence[Patch], after: Sequence[Memory]) -> None:
        old = [self._draft(patch.path) for patch in made]
        new = list(filter(None, map(rearrange.undone, made, old)))
        if len(new) < len(old):
            changed = next(draft.path for draft in old if draft.path not in [each.path for each in new])
            raise Refused(
                f"{changed} has changed since, so its lines cannot be put back. {_SAFE}",
                hint="roll back the later change to it first, or edit the files yourself",
            )
        present = {id for draft in old for id in draft.order}
        returning = [memory for memory in after if memory.state is State.ACTIVE and memory.id not in present]
        self._take(rearrange.rearranged(self._reader, new, returning, made), old)

    def _take(self, result: rearrange.Rearranged | None, old: Sequence[Draft]) -> None:
        if result is None:
            raise Refused(f"editing {old[-1].path} would change its other lines. {_SAFE}")
        for before, draft in zip(old, result.drafts, strict=True):
            self._record(before, None, draft)
            self.rearranged.append(str(draft.path))
        self._followers |= {memory.id: memory for memory in result.changed}
        self.arrivals += result.arrivals

    def _remove_whole(self, draft: Draft, edit: LineEdit) -> None:
        """The line was all of a memory, which is archived."""
        lines = zip(draft.order, draft.document.lines, strict=True)
        id = next((id for id, line in lines if line.line <= (edit.line or 0) <= line.end_line), None)
        with suppress(NeedsEdit):
            if id:
                self._remove(draft, memory := self._reader.get(id), [])
                self._followers[id] = replace(memory, state=State.ARCHIVED)
                return
        raise line_edits.cannot_remove(edit, "the shape of the lines around it")

    def _take_back(self, patch: Patch, after: Sequence[Memory]) -> bool:
        """False where the line has changed but is still one memory, which can be reworded like any."""
        draft = self._draft(patch.path)
        data = None
        if draft.data is not None:
            data = line_edits.taken_back(patch.before or b"", patch.after or b"", draft.data)
        if isinstance(data, bytes) and self._adopt_line(draft, data, said_now=False):
            return True
        if len(after) == 1 and after[0].tracking and after[0].text != self._reader.get(after[0].id).text:
            return False
        raise Refused(
            f"the line of {patch.path} has changed since, so it cannot be put back. {_SAFE}",
            hint="roll back the later change to that line first, or edit the file yourself",
        )

    def _adopt_line(self, draft: Draft, data: bytes, *, said_now: bool) -> bool:
        """Take the data if it holds the same memories. A heading's edit reaches all that are under it."""
        new = replace(draft, data=data)
        if draft.file:
            if len(new.texts) != len(draft.texts):
                return False
            before, after = (zip(each.texts, each.document.headings, strict=True) for each in (draft, new))
            for id, was, (text, heading) in zip(draft.order, before, after, strict=True):
                if was != (text, heading):
                    memory = self._reader.get(id)
                    said = self._reader.now if said_now and was[0] != text else memory.created_at
                    self._followers[id] = replace(memory, text=text, heading=heading, created_at=said)
        self._record(draft, None, new)
        return True

    def as_written(self, after: Sequence[Memory]) -> list[Memory]:
        """The memories as their files will have them, with any others that the edit of a line has changed."""
        given = {memory.id: self._as_written(memory) for memory in after}
        return list((self._followers | given).values())

    def _as_written(self, memory: Memory) -> Memory:
        """A line that was put back may now stand under another heading."""
        if follower := self._followers.get(memory.id):
            return replace(memory, text=follower.text, heading=follower.heading)
        draft = self.drafts.get(str(memory.source))
        if memory.tracking and draft and memory.id in self._returned:
            return replace(memory, heading=self._line(draft, memory.id).heading)
        return memory

    def _follow(self, old: Memory, new: Memory, undone: Sequence[Patch], successors: Sequence[str]) -> None:
        was, now = (memory.text if memory.state is State.ACTIVE else None for memory in (old, new))
        if old.scope != new.scope:
            raise Refused(f"{old.id} is a line of {old.source}, and has that file's scope. {_SAFE}")
        if was == now:
            return
        draft = self._draft(str(old.source))
        if was is None:
            self._returned.add(old.id)
            undone = undone or patches.last_of(self._reader.connection, old.id)
            # Its own file is the first that a change edits for it, and may have been renamed since.
            undone = [replace(p, path=str(draft.path)) if p.path == undone[0].path else p for p in undone]
        if self._undo(draft, old.id, now, undone):
            return
        if now is None:
            self._remove(draft, old, successors if new.state is State.SUPERSEDED else [])
            return
        ways: Iterable[Text]
        if was is None:
            ways = [memory_edits.appended(draft.document, now)]
        else:
            ways = memory_edits.rewordings(draft.document, self._line(draft, old.id), now)
        if draft.data is None or not self._adopt(draft, old.id, now, (way.encoded() for way in ways)):
            raise Refused(
                f"in {draft.path}, that text would not read back as the one memory {old.id}. {_SAFE}",
                hint="edit the file yourself; the next dream reads it",
            )

    def _undo(self, draft: Draft, memory: str, text: str | None, undone: Sequence[Patch]) -> bool:
        """Reverse the memory's patches, around whatever has been written since."""
        own = next((patch for patch in undone if patch.path == str(draft.path)), None)
        if own is None or not self._adopt(draft, memory, text, self._reversals(own, draft.data), own.mode):
            return False
        for patch in undone:
            if patch is not own and (index := self._draft(patch.path)).data is not None:
                self._record(index, memory, replace(index, data=next(self._reversals(patch, index.data))))
        return True

    def _reversals(self, patch: Patch, current: bytes | None) -> Iterator[bytes | None]:
        """The file without the patch, the most exact way first."""
        if current == patch.after:
            yield patch.before
        elif not (patch.before is None or patch.after is None or current is None):
            lineage = self._lineage(patch.path)
            if lineage.content() == current != lineage.content(patch.memory):
                yield lineage.content(patch.memory)
            for spaced in (False, True):
                yield carried_over(patch.after, patch.before, current, spaced=spaced)

    def _lineage(self, path: str) -> Lineage:
        """Our own edits of the file, since anyone else last touched it."""
        connection, lineage = self._reader.connection, Lineage(b"")
        for step in patches.steps_on(connection, path):
            if patches.content_digest(lineage.content()) != step.content:
                lineage = Lineage(patches.read_content(connection, step.content) or b"")
            owner = optional_id("m", step.memory_id) or _NO_MEMORY
            lineage.edit(owner, step.start, step.stop, step.replacement or b"")
        for patch in self.patches:
            if patch.path == path and patch.before == lineage.content():
                lineage.edit(patch.memory or _NO_MEMORY, patch.start, patch.end, patch.replacement or b"")
        return lineage

    def _remove(self, draft: Draft, memory: Memory, successors: Sequence[str], *, tidy: bool = False) -> None:
        document, line = draft.document, self._line(draft, memory.id)
        if tidy and not (document.topic or memory_edits.holds_markup(document, line)):
            tidied = leftovers.without(document, line, _details(document))
            if self._adopt(draft, memory.id, None, [tidied.encoded()]):
                return
        copied = any(exact_form(text) == exact_form(memory.text) for text in successors)
        if line.has_children:
            loss = "what is nested under it"
        elif memory_edits.holds_markup(document, line):
            loss = "an HTML tag"
        elif successors and not copied and (sentence := memory_edits.sentence_at_risk(line.text, successors)):
            loss = f'a sentence that may still be true: "{one_line(sentence)}"'
        else:
            rest = None if document.topic else memory_edits.without(document, line).encoded()
            if self._adopt(draft, memory.id, None, [rest]):
                if document.topic:
                    self._unlist(draft.path, memory.id)
                return
            loss = "the shape of the lines around it"
        raise NeedsEdit(
            f"{memory.id} needs an edit instead: removing {draft.path}:{line.line} "
            f"would take with it {loss}. {_SAFE}",
            memory=memory.id,
        )

    def _unlist(self, topic: Path, memory: str) -> None:
        if not topic.with_name(INDEX).is_file():
            return
        index = self._draft(str(topic.with_name(INDEX).resolve()))
        text = index.document.text
        for entry in reversed(index.document.index):
            if str(topic) in (os.path.normpath(topic.parent / target) for target in entry.targets):
                if len(entry.targets) > 1 or entry.has_children:
                    raise Refused(
                        f"{index.path}:{entry.line} lists more than {topic.name}. {_SAFE}",
                        hint="take that link out yourself, and try again",
                    )
                text = text.spliced(entry.line - 1, entry.end_line, [])
        if text.encoded() != index.data:
            self._record(index, memory, replace(index, data=text.encoded()))

    def _adopt(
        self,
        draft: Draft,
        memory: str,
        text: str | None,
        ways: Iterable[bytes | None],
        mode: int | None = None,
    ) -> bool:
        """Take the first way after which the memory reads as `text`, and every other line as it did."""
        others = [(id, said) for id, said in zip(draft.order, draft.texts, strict=True) if id != memory]
        ids, texts = [id for id, _ in others], [said for _, said in others]
        for data in ways:
            new = replace(draft, data=data, mode=mode if mode and draft.data is None else draft.mode)
            with suppress(BadInput):
                at = draft.order.index(memory) if memory in draft.order else shared_ends(texts, new.texts)[0]
                if new.texts == [*texts[:at], *filter(None, [text]), *texts[at:]]:
                    order = (*ids[:at], *([memory] if text else []), *ids[at:])
                    self._record(draft, memory, replace(new, order=order, read_as=new.document))
                    return True
        return False

    def _record(self, old: Draft, memory: str | None, new: Draft) -> None:
        if len(new.order) != len(new.texts) and new.file:
            raise Refused(f"editing {old.path} would change its other lines. {_SAFE}")
        self.drafts[str(old.path)] = new
        self.patches.append(Patch.between(memory, str(old.path), old.data, new.data, new.mode))

    @staticmethod
    def _line(draft: Draft, memory: str) -> Line:
        return draft.document.line_at(draft.order.index(memory))

    def _draft(self, name: str) -> Draft:
        if draft := self.drafts.get(name) or self._earlier.get(name):
            return draft
        path = Path(name)
        file = tracked.known_files(self._reader.connection, name).get(name)
        file = file if file and file.root else None
        memories = tracked.present(self._reader, file) if file else []
        data = atomic.read(path)
        if data is None and (memories or not path.parent.is_dir()):
            raise Refused(f"{path} is missing. {_SAFE}", hint=_IF_MISSING)
        draft = Draft(path, data, data, _writable_mode(path), file, tuple(memory.id for memory in memories))
        if file and data is not None:
            texts = [memory.text for memory in memories]
            if patches.content_digest(data) != file.content or draft.texts != texts:
                hint = "`librarian dream` says why"
                raise Refused(f"{path} has changes that could not be read. {_SAFE}", hint=hint)
        return draft


def _details(document: Document) -> set[int]:
    """The numbers of the lines that are an entry's details, and no memories."""
    whole = Document(document.path, document.data, keeps_details=True)
    held = {line.line for line in document.lines}
    details = (line for line in whole.lines if line.line not in held)
    return {number for line in details for number in range(line.line, line.end_line + 1)}


@contextmanager
def _editing(path: str) -> Iterator[None]:
    try:
        yield
    except (BadInput, OSError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise Refused(f"cannot edit {path}: {why}. {_SAFE}") from None


def _writable_mode(path: Path) -> int:
    if not path.exists():
        return 0o644
    if path.resolve() != path:
        raise BadInput("it has become a link, which the next dream will follow")
    status = path.stat()
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise BadInput("it is read-only")
    if status.st_nlink > 1:
        raise BadInput("it has other names (hard links), which would keep the old text")
    return stat.S_IMODE(status.st_mode)
