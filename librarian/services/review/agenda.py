"""The queue as a whole: its order, its filters, and what to say at its end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from librarian.domain.pairs import Tier
from librarian.domain.proposal import Action, QueueFilter
from librarian.phrases import minute
from librarian.text.strings import counted, one_line

if TYPE_CHECKING:  # `--help` imports this module, and must not load the store
    from librarian.services.insight.status import Status

T = TypeVar("T")
BEST = 20  # a morning's worth
MORNING = QueueFilter()
LIKELY_DONE = "The likely ones are done"
FIRST_STEPS = [
    "`librarian check .` looks at a project's instruction files, and changes nothing.",
    "`librarian init` finds and tracks your agents' memory; `librarian import PATH` brings in a file.",
    "To look around first: `librarian demo`.",
]
_RARE = (Action.ADD, Action.NOTICE, Action.EDIT)  # offered as filters only when there are any
_MOST_COUNTED = 60  # a count is a query, and the menu should open at once


@dataclass(frozen=True, kw_only=True)
class Listing:
    """Both lists take one project at a time."""

    name: str  # of the opening list
    whole_name: str
    opening: list[str]  # of the morning's queue the best; of a filtered one, all
    ids: list[str]


@dataclass(frozen=True)
class Narrowing:
    label: str
    where: QueueFilter
    count: int | None


@dataclass(frozen=True)
class NextStep:
    command: str
    label: str


@dataclass(frozen=True, kw_only=True)
class Ending:
    """What stands in place of a proposal, after the last."""

    title: str
    steps: list[NextStep]
    advice: list[str]


def by_project(items: Iterable[T], scope: Callable[[T], str]) -> list[T]:
    """The projects in the order of their first item, and each project's items in their own order."""
    projects = defaultdict(list)
    for item in items:
        projects[scope(item)].append(item)
    return [item for own in projects.values() for item in own]


def listing(where: QueueFilter, ranked: Sequence[tuple[str, str]]) -> Listing:
    """`ranked` has each proposal's id and scope, the most useful first."""
    best = ranked[:BEST] if where == MORNING else ranked
    opening, ids = ([id for id, _ in by_project(each, lambda pair: pair[1])] for each in (best, ranked))
    parts = (
        "maybe" if where.tier is Tier.MAYBE else "",
        "snoozed" if where.snoozed else "",
        where.action,
        where.scope and one_line(where.scope, 60),
        where.text and f"“{one_line(where.text, 20)}”",
    )
    name = " · ".join(filter(None, parts)) or "Project by project"
    if not name.startswith(("project:", "client:")):
        name = name[0].upper() + name[1:]
    first = f"The best {BEST}" if len(opening) < len(ids) else name
    return Listing(name=first, whole_name=name, opening=opening, ids=ids)


def narrowings(
    where: QueueFilter, scopes: Sequence[str], count: Callable[[QueueFilter], int]
) -> list[Narrowing]:
    """All but the first narrow `where`."""
    always = [
        ("The morning's queue", MORNING),
        ("Maybe: the doubtful ones", replace(where, tier=Tier.MAYBE, snoozed=False)),
        ("Snoozed", replace(where, tier=None, snoozed=True)),
        *((action.capitalize(), replace(where, action=action)) for action in Action if action not in _RARE),
    ]
    if_any = [(action.capitalize(), replace(where, action=action)) for action in _RARE]
    if_any += [(scope, replace(where, scope=scope)) for scope in scopes]
    return [Narrowing(*entry) for entry in counted_menu(always, if_any, count)]


def counted_menu(
    always: Sequence[tuple[str, T]], if_any: Sequence[tuple[str, T]], count: Callable[[T], int]
) -> Iterator[tuple[str, T, int | None]]:
    """The first kind keep their numbers from day to day. The second are left out when empty."""
    for at, (label, where) in enumerate([*always, *if_any]):
        found = count(where) if at < _MOST_COUNTED else None
        if found != 0 or at < len(always):
            yield label, where, found


def ending(
    status: "Status", now: datetime, where: QueueFilter, listed: int, waiting: int, unlisted: int
) -> Ending:
    filtered = where != MORNING
    title = "The queue is clear" if status.last_dream else "No dream yet"
    if filtered and not listed:
        title = "Nothing matches"
    elif waiting or unlisted or filtered:
        title = "The end of this list"
    elif status.doubtful:
        title = LIKELY_DONE
    applied = status.last_dream.applied if status.last_dream else 0
    aside = [(status.doubtful, "doubtful proposal"), (status.snoozed, "snoozed proposal")]
    named = " or ".join(counted(count, name) for count, name in aside if count)
    steps = [
        (waiting, "relist", f"List the {counted(waiting, 'proposal')} that you passed over"),
        (unlisted, "more", f"Show {counted(unlisted, 'more proposal')}"),
        (filtered, "clear", "Clear the filter"),
        (named, "filter", f"Show {named}"),
        (applied, "history", f"See the {counted(applied, 'change')} that the last dream made"),
    ]
    due = f"The next dream is due at {minute(status.next_dream)}. `librarian dream` runs one now."
    if status.next_dream <= now:
        due = "A dream is due: run `librarian dream`, or set up `librarian schedule`."
    return Ending(title=title, steps=[NextStep(*step) for applies, *step in steps if applies], advice=[due])
