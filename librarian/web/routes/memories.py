"""`/api/memories`."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from librarian.library import Change, Feedback, Holder, Library, Memory, MemoryFilter, Revision, State
from librarian.library.memories import only
from librarian.web.access import Acting, Caller, is_operator, keep_to
from librarian.web.errors import MAY_REFUSE
from librarian.web.inputs import Edit, Mark, MemoryId, NewMemories, NewMemory, Paging, Phrase, Scope, Type
from librarian.web.replies import Batch, Found, Page, found, reply

router = APIRouter(prefix="/memories", tags=["memories"])

_AGENT_FIELDS = ("text", "scope", "type", "tags", "key", "source", "expires_at")


@router.post("", status_code=201, response_model=Memory, responses=MAY_REFUSE)
def create_memory(library: Acting, caller: Caller, body: NewMemory) -> Response:
    """An agent's text is redacted, and reinforces a memory that already says the same."""
    (memory,) = _store(library, caller, [body])
    return reply(memory, 201, {"Location": f"/api/memories/{memory.id}"})


@router.post("/batch", status_code=201, response_model=Batch, responses=MAY_REFUSE)
def create_memories(library: Acting, caller: Caller, body: NewMemories) -> Response:
    """All or none."""
    return reply(Batch(_store(library, caller, body.memories)), 201)


def _store(library: Library, caller: Holder, given: Sequence[NewMemory]) -> list[Memory]:
    keep_to(caller, {name for each in given for name in each.given()}, _AGENT_FIELDS)
    records = [each.record() for each in given]
    return library.memories.add_records(records) if is_operator(caller) else library.agent.remember(records)


@router.get("", response_model=Page[Memory])
def list_memories(
    library: Acting,
    window: Paging,
    state: Literal["active", "superseded", "archived", "all"] = "active",
    scope: Scope | None = None,
    type: Type | None = None,
    tag: Phrase | None = None,
    text: Annotated[Phrase | None, Query(description="Contained, in any letter case.")] = None,
    source: Phrase | None = None,
    pinned: bool | None = None,
    about: Annotated[Phrase | None, Query(description="A file or symbol that they name.")] = None,
    words: Annotated[Phrase | None, Query(description="Each is contained, in any order; or an id.")] = None,
    order: Literal["oldest", "newest"] = "oldest",
) -> Response:
    wanted = None if state == "all" else State(state)
    where = MemoryFilter(
        state=wanted,
        scope=scope,
        type=type,
        tag=tag,
        text=text,
        source=source,
        pinned=pinned,
        about=about,
        words=words,
    )
    items = library.memories.find(
        where, limit=window.limit, offset=window.offset, newest_first=order == "newest"
    )
    return reply(window.page(items, library.memories.count(where)))


@router.get("/{id}", response_model=Memory)
def get_memory(library: Acting, id: MemoryId) -> Response:
    return reply(library.memories.get(id))


@router.patch("/{id}", response_model=Memory, responses=MAY_REFUSE)
def update_memory(library: Acting, caller: Caller, id: MemoryId, body: Edit) -> Response:
    """A line of a tracked file is changed in its file too, and so is refused to an agent."""
    keep_to(caller, body.given(), ["text"])
    if is_operator(caller):
        library.memories.edit(
            id, body.text, scope=body.scope, type=body.type, tags=body.tags, expires_at=body.expires_at
        )
    elif body.text is not None:
        library.agent.reword(id, body.text)
    return reply(library.memories.get(id))


@router.post("/{id}/archive", response_model=Change | None, responses=MAY_REFUSE)
def archive_memory(library: Acting, caller: Caller, id: MemoryId) -> Response:
    """Null if it was archived already. A line of a tracked file is refused to an agent."""
    return reply(only(library.memories.archive(id)) if is_operator(caller) else library.agent.archive(id))


@router.post("/{id}/unarchive", response_model=Change | None, responses=MAY_REFUSE)
def unarchive_memory(library: Acting, id: MemoryId) -> Response:
    return reply(only(library.memories.unarchive(id)))


@router.post("/{id}/pin", response_model=Change | None, responses=MAY_REFUSE)
def pin_memory(library: Acting, id: MemoryId) -> Response:
    return reply(only(library.memories.pin(id)))


@router.post("/{id}/unpin", response_model=Change | None, responses=MAY_REFUSE)
def unpin_memory(library: Acting, id: MemoryId) -> Response:
    return reply(only(library.memories.unpin(id)))


@router.post("/{id}/feedback", response_model=Feedback, responses=MAY_REFUSE)
def give_feedback(library: Acting, id: MemoryId, body: Mark) -> Response:
    return reply(library.memories.feedback(id, useful=body.useful))


@router.get("/{id}/related", response_model=Found)
def related_memories(
    library: Acting, id: MemoryId, limit: Annotated[int, Query(ge=0, le=200)] = 5
) -> Response:
    return found(library.related(id, limit=limit))


@router.get("/{id}/revisions", response_model=Page[Revision])
def list_revisions(library: Acting, id: MemoryId, window: Paging) -> Response:
    """From its arrival on."""
    return reply(window.cut(library.history.revisions_of(id)))
