"""What a file, and each line of it, is for, and the entry that a line belongs to. Pure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from librarian.agent_files.kinds import INDEX, agent_of, is_auto_memory
from librarian.agent_files.table import MOVED
from librarian.domain.files import LABEL, Entry, Role, label_of
from librarian.formats.markdown.statements import Statement

EDITION = 2  # raise it when lines get other roles or entries, so that tracked files are read again

_DAY = r"(?<!\d)20\d\d[-_]?\d\d[-_]?\d\d(?!\d)"
_LOG_FILE = re.compile(
    rf"{_DAY}|(?:^|/)(?:decisions?|archived?|sessions|logs)(?:/|\.\w+$)"
    r"|(?:^|[/_.-])(?:history|(?:change|work|decision|reflection[_-]|session[_-])log|journal|archive"
    r"|analysis|retro|post-?mortem)\.\w+$",
    re.IGNORECASE,
)
_PLAN_FILE = re.compile(
    r"(?:^|/)(?:(?:todo|plans)(?:/|\.\w+$)|plan[_-][^/]+$)|(?:^|[/_.-])(?:plan|progress|roadmap|handoff)\.\w+$",
    re.IGNORECASE,
)
_STATUS_FILE = re.compile(
    r"(?:^|[/_.-])(?:active[_-]?context|(?:known|open)[_-]?(?:issues|bugs)|next[_-]?steps|todos|backlog"
    r"|(?:current|project)[_-]?(?:state|status|work|focus|tasks?))\.\w+$|(?:^|/)status\.\w+$",
    re.IGNORECASE,
)
_NOTE_FOLDER = re.compile(r"memory|memories|memory[-_]bank|agent-memory(?:-local)?", re.IGNORECASE)
_PROCEDURE_FOLDERS = frozenset({"skills", "commands", "agents", "prompts", "workflows"})

# Tools mark the blocks that they write, and will write again.
_TOOLS_TAG = r"(?:claude-mem-context|[\w-]+-guidelines)>"
_START = re.compile(rf"<{_TOOLS_TAG}|<!--(?![^>]*MANUAL)[^>]{{0,80}}\b(?:BEGIN|START|start)\b[^>]{{0,80}}-->")
_END = re.compile(rf"</{_TOOLS_TAG}|<!--[^>]{{0,80}}\b(?:END|end)\b[^>]{{0,80}}-->")

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*+\.?"
_DATE = rf"20\d\d-\d\d-\d\d|{_MONTH} \d\d?(?:st|nd|rd|th)?,? 20\d\d|\d\d? {_MONTH} 20\d\d"
# A date that follows a title only says when it was last true: "Architecture (reviewed 2026-02-07)".
_DATED_TITLE = re.compile(
    rf"\W*+(?:(?:session|entry|update|log|date|day)\W++)?(?:{_DATE})"
    r"|\W*+(?:(?:last|previous|latest) )?(?:session|cycle|iteration)\W{1,3}\d",
    re.IGNORECASE,
)
_TITLE_ENDS = r"[*_\s]*+(?:$|[(:—–/&-])"
_LOG_TITLE = re.compile(
    r"[\W\d]*+(?:history|change ?log|(?:previous|past|recent) sessions"
    r"|(?:session|work|activity|decision|progress|daily) (?:logs?|history|notes)"
    r"|recent(?:ly)?(?: \w+)? (?:changes|updates|work|activity|fixes|completed)"
    rf"|completed(?: \w+)?|release notes){_TITLE_ENDS}",
    re.IGNORECASE,
)
_STATUS_TITLE = re.compile(
    r"[\W\d]*+(?:(?:immediate |suggested )?next (?:steps?|session|up|actions?|tasks?|priorit\w+|decision)\b"
    r"|(?:known|open|remaining|outstanding|pending|unresolved)(?: \w+)? "
    r"(?:issues?|bugs?|questions?|items?|tasks?|work|problems?|gaps?|decisions?)\b"
    r"|(?:current|active)(?: work)? (?:focus|status|state|work|tasks?|sprint|phase|milestone)\b"
    r"|what['’]?s (?:left|next)|remaining\b"
    r"|(?:to[- ]?dos?|(?:work )?in progress|wip|next|pending|planned|upcoming|blockers|blocked|backlog"
    r"|roadmap|future (?:work|plans|\w+ments)|tech(?:nical)? debt|follow-?ups?|action items"
    rf"|(?:project )?status){_TITLE_ENDS})",
    re.IGNORECASE,
)

_BOLD_TITLE = re.compile(r"\*\*([^*]{1,200})(?<!:)\*\*")
# The parts that say who wrote an entry, when, and how it stands, and not what it is about.
_BOOKKEEPING = re.compile(
    r"(?:owner|authors?|(?:\w+ )?by|who|deciders?|reviewers?|agent|date|when|created|(?:last )?updated"
    r"|status|severity|priority)",
    re.IGNORECASE,
)
_DETAIL_WORDS = 6  # a longer value says something of its own
_POINTER = re.compile(r"[\w-]\.md\b", re.IGNORECASE)


class Standing(NamedTuple):
    role: Role
    entry: Entry | None
    is_detail: bool  # "**Owner:** Neo", which means nothing without its entry


def role_of_file(path: Path, *, is_index: bool = False) -> Role:
    """`is_index`: most of its lines are links to notes."""
    if path.name == INDEX:
        return Role.INDEX if is_index else Role.INSTRUCTIONS
    if path.name.endswith(MOVED):
        return Role.INDEX if is_index else Role.TOPIC
    if (agent_of(path) and not is_auto_memory(path)) or _is_procedure(path):
        return Role.INSTRUCTIONS
    place = "/".join(path.parts[-2:])
    if names_a_log(place):
        return Role.LOG
    if names_a_plan(place) or _STATUS_FILE.search(place):
        return Role.STATUS
    return Role.TOPIC if any(map(_NOTE_FOLDER.fullmatch, path.parts[-3:-1])) else Role.INSTRUCTIONS


def names_a_log(place: str) -> bool:
    """`place` is the end of a path, with forward slashes."""
    return bool(_LOG_FILE.search(place))


def names_a_plan(place: str) -> bool:
    return bool(_PLAN_FILE.search(place))


def _is_procedure(path: Path) -> bool:
    """A skill, a command or a subagent. Its "Next steps" are steps to take, every time."""
    in_its_folder = path.parent.name in _PROCEDURE_FOLDERS and path.parent.parent.name.startswith(".")
    return in_its_folder or path.name == "SKILL.md"


def generated_lines(lines: Sequence[str]) -> set[int]:
    """By number, the lines of the blocks that a tool writes."""
    found: set[int] = set()
    start = None
    for number, line in enumerate(lines, 1):
        if start and _END.search(line):
            found.update(range(start, number + 1))
            start = None
        elif start is None and _START.match(line.lstrip()):
            start = number
    return found


def standings(
    path: Path, role: Role, statements: Sequence[Statement], lines: Sequence[str]
) -> Iterator[Standing]:
    """One for each statement of a file that has this `role` and these `lines`."""
    generated, has_sections = generated_lines(lines), not _is_procedure(path)
    titles = list(_titles(statements))
    labelled = {title for title, each in zip(titles, statements, strict=True) if LABEL.match(each.text)}
    details = [details_in(statement.text) for statement in statements]
    details_under = Counter[Entry | None]()
    for title, count in zip(titles, details, strict=True):
        details_under[title] += count
    for statement, title, count in zip(statements, titles, details, strict=True):
        entry = title if title and (title.is_dated or title in labelled) else None
        day = entry.title if entry and entry.is_dated else ""
        label = label_of(statement.text) or ""
        status = label if _STATUS_TITLE.fullmatch(label) else ""
        context = (day, *statement.headings, *statement.lead_ins, status)
        own = _role_under(context, role) if has_sections else role
        if statement.line in generated:
            own = Role.LOG
        elif own is Role.INDEX and not _POINTER.search(statement.text):
            own = Role.INSTRUCTIONS
        yield Standing(own, entry, bool(count and entry and (own is Role.LOG or details_under[title] > 1)))


def _role_under(context: Sequence[str], role: Role) -> Role:
    """The innermost heading or label that says what stands under it decides."""
    for title in reversed(context):
        if _STATUS_TITLE.match(title):
            return Role.STATUS
        if _LOG_TITLE.match(title) or _DATED_TITLE.match(title):
            return Role.LOG
    return role


def _titles(statements: Sequence[Statement]) -> Iterator[Entry | None]:
    """What each statement stands under: the outermost dated title, or else the nearest title."""
    section: tuple[int, ...] = ()
    bold: Entry | None = None
    for statement in statements:
        if statement.heading_lines != section:
            section, bold = statement.heading_lines, None
        if not statement.lead_ins and not statement.is_item and (title := _as_title(statement.text)):
            bold = _entry(title, statement.line)
        above = [*map(_entry, statement.headings, section), *filter(None, [bold])]
        yield next((entry for entry in above if entry.is_dated), above[-1] if above else None)


def _as_title(text: str) -> str | None:
    """A paragraph that is bold throughout, or that opens a record with "Date: …"."""
    if found := _BOLD_TITLE.fullmatch(text):
        return found[1]
    return text[:200] if text.startswith("Date:") and _DATED_TITLE.match(text) else None


def _entry(title: str, line: int) -> Entry:
    return Entry(title=title, line=line, is_dated=bool(_DATED_TITLE.match(title)))


def details_in(text: str) -> int:
    """How many parts it has, if most are bookkeeping and no part of it says more; otherwise 0."""
    before, *parts = LABEL.split(text)
    labels, values = parts[::2], parts[1::2]
    if before or not labels or any(len(value.split()) > _DETAIL_WORDS for value in values):
        return 0
    known = sum(bool(_BOOKKEEPING.fullmatch(label.strip())) for label in labels)
    return len(labels) if 2 * known > len(labels) else 0
