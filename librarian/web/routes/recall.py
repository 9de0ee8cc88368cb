"""`/api/recall`, `/api/search` and `/api/observations`: an agent at work."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from librarian.library import Holder, Library
from librarian.web.access import Acting, Caller, keep_to
from librarian.web.errors import MAY_REFUSE
from librarian.web.inputs import Question, ToolCalls
from librarian.web.replies import Found, Observations, found, reply

router = APIRouter(tags=["agents"])


@router.post("/recall", response_model=Found, responses=MAY_REFUSE)
def recall(library: Acting, caller: Caller, question: Question) -> Response:
    """The best first. Each memory served counts as used, which slows its decay."""
    return _ask(library, caller, question, use=True)


@router.get("/search", response_model=Found, responses=MAY_REFUSE)
def search(library: Acting, caller: Caller, question: Annotated[Question, Query()]) -> Response:
    """A recall that leaves no trace."""
    return _ask(library, caller, question, use=False)


def _ask(library: Library, caller: Holder, question: Question, *, use: bool) -> Response:
    keep_to(caller, question.given(), Question.model_fields.keys() - {"as_of"})
    return found(library.recall(**question.model_dump(), use=use))


@router.post("/observations", status_code=202, response_model=Observations)
def observe(library: Acting, body: ToolCalls) -> Response:
    """Tool calls for the dream to learn from. They are cut down and redacted as a hook's are."""
    calls = [dict(call) for call in body.calls]
    return reply(Observations(library.agent.observe(calls, cwd=body.cwd, conversation=body.session_id)), 202)
