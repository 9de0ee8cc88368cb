"""What the routes take. Types and sizes are checked here; what a value means is the library's to judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from fastapi import Depends, Query
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    WithJsonSchema,
    model_validator,
)

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_scope, check_storable, check_type
from librarian.domain.memory import GLOBAL
from librarian.domain.proposal import SNOOZE_DAYS
from librarian.domain.times import as_utc, end_of_day
from librarian.library import MemoryType, Mode, Record
from librarian.limits import MAX_RECALL, MAX_SOURCE_CHARS, MAX_TAGS, MAX_USE_COUNT
from librarian.text.strings import one_line
from librarian.web.replies import Page

T = TypeVar("T")

MOST_ITEMS = 1000  # in a page, a batch or a list of ids
_MOST_FIELDS = 100
_LARGEST = 10**9  # fits a 32-bit column
_NUMBER, _SCOPE = "[0-9]{1,9}", "global|(project|client):.+"
_YEARS = range(1900, 9000)  # with room for any time zone


def _placed(check: Any) -> Any:
    """Pydantic adds the place to a ValueError."""

    def checked(value: Any) -> Any:
        try:
            return check(value) if isinstance(value, str) else value
        except BadInput as error:
            raise ValueError(error.message) from None

    return checked


def _moment(value: Any) -> datetime:
    """Pydantic would take "20260314" for seconds since 1970."""
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("it is not an ISO 8601 time, such as 2026-12-01T09:30:00Z") from None
    if moment.year not in _YEARS:
        raise ValueError(f"the year {moment.year} is outside {_YEARS[0]} to {_YEARS[-1]}")
    return as_utc(moment)


def _expiry(value: Any) -> datetime | None:
    """A date alone holds through that day, as in an imported record."""
    if value is None:
        return None
    moment = _moment(value)
    return end_of_day(moment) if len(value) <= len("2026-12-01") else moment


def _each_once(ids: list[str]) -> list[str]:
    """A memory's second rollback would undo its first."""
    if len(set(ids)) < len(ids):
        id, times = Counter(ids).most_common(1)[0]
        raise ValueError(f"'{one_line(id, 40)}' is there {times:,} times")
    return ids


def _like(pattern: str, example: str) -> WithJsonSchema:
    """Described, not enforced: the library takes looser spellings, and words a refusal better."""
    return WithJsonSchema({"type": "string", "pattern": f"^({pattern})$", "examples": [example]})


Text = Annotated[str, AfterValidator(_placed(lambda text: check_storable(text, "it")))]
Phrase = Annotated[Text, Field(max_length=MAX_SOURCE_CHARS)]  # to filter by; SQLite takes no endless pattern
Scope = Annotated[str, AfterValidator(_placed(check_scope)), _like(_SCOPE, "project:shop")]
Type = Annotated[MemoryType, BeforeValidator(_placed(check_type))]
Time = Annotated[datetime, BeforeValidator(_moment)]
Expiry = Annotated[datetime | None, BeforeValidator(_expiry)]
Tags = Annotated[list[Text], Field(max_length=MAX_TAGS)]

MemoryId = Annotated[Text, _like(f"m{_NUMBER}", "m1")]
ProposalId = Annotated[Text, _like(f"p{_NUMBER}", "p1")]
ChangeId = Annotated[Text, _like(f"c{_NUMBER}", "c1")]
DreamId = Annotated[Text, _like(f"d{_NUMBER}", "d1")]
AnyId = Annotated[Text, _like(f"[mpcd]{_NUMBER}", "c1")]
Ids = Annotated[
    list[T],
    Field(min_length=1, max_length=MOST_ITEMS, json_schema_extra={"uniqueItems": True}),
    AfterValidator(_each_once),
]


@dataclass(frozen=True)
class Window:
    limit: int
    offset: int

    def page(self, items: Sequence[T], total: int) -> Page[T]:
        end = self.offset + len(items)
        return Page(items, total, end if items and end < total else None)

    def cut(self, everything: Sequence[T]) -> Page[T]:
        return self.page(everything[self.offset : self.offset + self.limit], len(everything))


async def _window(
    limit: Annotated[int, Query(ge=0, le=MOST_ITEMS)] = 50,
    offset: Annotated[int, Query(ge=0, le=_LARGEST)] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]


class _Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: Any) -> Any:
        """Pydantic would word an error for each, and hold up every other request meanwhile."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"it has {len(given):,} fields, and takes {len(cls.model_fields)}")
        return given

    def given(self) -> set[str]:
        """The fields that are not at their defaults."""
        return set(self.model_dump(exclude_defaults=True))


class NewMemory(_Input):
    """A JSONL record. The fields from `id` on take an operator's token."""

    text: Text = Field(examples=["The API listens on port 8080."])
    scope: Scope = GLOBAL
    type: Type = MemoryType.FACT
    tags: Tags = []
    key: Text | None = None
    source: Text | None = None
    expires_at: Expiry = Field(default=None, description="After this it is not served.")
    id: Text | StrictInt | None = Field(default=None, description="Kept as `external_id`.")
    pinned: bool = False
    confidence: float = Field(default=1, ge=0, le=1, strict=True)
    created_at: Time | None = None
    last_used_at: Time | None = None
    use_count: int = Field(default=0, ge=0, le=MAX_USE_COUNT, strict=True)

    def record(self) -> Record:
        fields = self.model_dump(exclude={"id", "tags"})
        return Record(**fields, tags=tuple(self.tags), external_id=None if self.id is None else str(self.id))


class NewMemories(_Input):
    memories: list[NewMemory] = Field(min_length=1, max_length=MOST_ITEMS, fail_fast=True)


class Edit(_Input):
    """What is left out stays as it is. All but `text` take an operator's token."""

    text: Text | None = None
    scope: Scope | None = None
    type: Type | None = None
    tags: Tags | None = None
    expires_at: Annotated[
        datetime | Literal["never"] | None, BeforeValidator(lambda v: v if v == "never" else _expiry(v))
    ] = None


class Mark(_Input):
    useful: bool


class Question(_Input):
    query: Text = Field(examples=["which port?"])
    scope: Annotated[Text, _like(rf"\*|{_SCOPE}", "project:shop")] = Field(
        default=GLOBAL, description="This scope and `global` are searched. `*` is every scope."
    )
    limit: int = Field(default=10, ge=0, le=MAX_RECALL)
    budget: int | None = Field(default=None, ge=0, le=_LARGEST, description="In tokens.")
    mode: Mode = Mode.HYBRID
    rerank: bool = False
    as_of: Phrase | None = Field(default=None, description="A time, `yesterday`, d3 or c41. For operators.")


class ToolCall(_Input):
    """As an agent gives it to a hook."""

    tool_name: Text = Field(examples=["Bash"])
    tool_input: dict[str, Any] = Field(examples=[{"command": "make test"}])
    tool_response: Any = None
    error: str | None = Field(default=None, description="Given if the call failed.")


class ToolCalls(_Input):
    session_id: Text = Field(description="Tells one conversation from another.")
    cwd: Annotated[Text, _like("/.*", "/home/ana/shop")] = Field(description="Its project is the scope.")
    calls: list[ToolCall] = Field(min_length=1, max_length=MOST_ITEMS, fail_fast=True)


class NewProposal(_Input):
    label: Literal["update", "duplicate", "stale"]
    memories: Ids[MemoryId]
    why: Text = Field(examples=["`config.py:12` sets the port to 9090."])
    fix: Text | None = Field(default=None, description="The outdated memory's text, as it should read.")


class NewProposals(_Input):
    proposals: list[NewProposal] = Field(min_length=1, max_length=MOST_ITEMS, fail_fast=True)


class Choice(_Input):
    keep: MemoryId | Literal["both"] | None = Field(default=None, description="Another survivor, or `both`.")
    drop: list[MemoryId] = Field(
        default=[], max_length=MOST_ITEMS, description="Members to spare: they stay as they are."
    )
    remove: bool = Field(default=False, description="For an edit: take its line out.")


class Acceptance(Choice):
    text: Text | None = Field(default=None, description="Rewords a proposed memory, or the line of an edit.")


class Decisions(_Input):
    decision: Literal["accept", "reject"]
    ids: Ids[ProposalId]
    group: bool = Field(
        default=False, description="Also each proposal that shares a substitution with one of these."
    )


class Snooze(_Input):
    days: float = Field(default=SNOOZE_DAYS, ge=0, description="0 brings it back now.")


class Targets(_Input):
    ids: Ids[AnyId]


class DreamWishes(_Input):
    wait: bool = Field(default=False, description="Answer when it has ended, not when it has started.")
