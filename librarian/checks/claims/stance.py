"""Whether a page says that a thing is so, today and in this repository, or only speaks of it."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from librarian.checks.claims.passages import HIDDEN, Form, Mention, Passage


class Stance(IntEnum):
    SILENT = 0  # gone, forbidden, planned, past or elsewhere: never reported
    HEDGED = 1  # maybe an example, or yet to be made: reported only if the repository once had it
    ASSERTED = 2


def _words(*kinds: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(kinds)})(?![\w-])", re.IGNORECASE)


_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = rf"20\d\d-\d\d(?:-\d\d)?|{_MONTH} \d\d?(?:st|nd|rd|th)?,? 20\d\d|\d\d? {_MONTH} 20\d\d"
_GONE = (
    r"no longer|removed|deleted|dropped|retired|renamed|replace[sd]|supersede[sd]|formerly|former|previously"
    r"|originally|used to (?:be|live|have)|gone|obsolete|defunct|eliminated|abandoned|reverted|rid of|stale"
    r"|(?:was|were|been|got) (?:\w+ ){0,2}(?:\w+ed|split|rewritten|built|in|at)"
    r"|(?:moved|merged|folded|split|extracted|migrated|consolidated|ported|switched) (?:\w+ )?(?:from|into|to|out)"
)
_ABSENT = (
    r"there (?:is|are|was) no|there's no|\w*(?:not|n['’]t|never) (?:yet )?(?:exists?|existed|present|there|have|has)"
    r"|not yet|(?:is|are|'s) (?:missing|absent)|skipped|non-?existent|no such"
    r"|not (?:committed|tracked|checked in|in (?:git|the repo\w*|this repo\w*))|git-?ignored|untracked"
    r"|(?:if|when|unless|whether) .{0,60}?\b(?:exists?|present|missing|absent|available|found)|if any"
    r"|\w*(?:never|not|n['’]t|avoid)\W++(?:re-?)?(?:creat|add|introduc|commit|restor|bring)\w*+"
)
_PLANNED = r"planned|proposed|todo|tbd|to be (?:added|created|implemented|built|written|done)|not implemented|coming soon|wip"
_ELSEWHERE = (
    r"(?:sibling|separate|other|another|external|upstream|downstream|companion|private|consumer|consuming|target"
    r"|host|parent|user['’]?s?['’]?|their)(?: [\w-]+)? (?:repo\w*|checkouts?|projects?|codebases?|machines?|apps?)"
    r"|on the (?:server|device|host|vps|vm|remote)|(?:data|home|working|install|state) (?:directory|folder|dir)"
    r"|on (?:the|a|that) [\w/-]+ branch"
)
_SILENT = _words(_GONE, _ABSENT, _PLANNED, _ELSEWHERE)
# Before a name, these make it an example, or something that might be.
_EXAMPLE = _words(
    r"e\.g|eg|examples?|for instance|such as|like|say|hypothetical|naming|named|conventions?",
    r"will|would|could|might|maybe|worth|suggest\w*|consider|future|later|eventually|upstream|users?['’]s?|their|your",
)
# Near a path, these say that the reader or a program makes it.
_TO_MAKE = _words(
    r"optional\w*|creat(?:es?|ed|ing)|(?:auto-|re)?generat(?:es?|ed|ing)|writ(?:es?|ten|ing)|outputs?|produc(?:es?|ed)"
    r"|saved?|saves|emits?|download(?:s|ed)?|scaffold\w*|new|runtime|cop(?:y|ied|ies)|if"
)
_RULED_OUT = re.compile(
    r"(?:\b(?:not|no|never|avoid|without|instead of|rather than|over|unlike|vs\.?|old|legacy|was|ex-)|n['’]t|❌|~~)"
    rf"(?:[^\w.;|—–]|\b(?:use|run|using|running|call|calling|import|put|the|an?|any|in|or|and|nor)\b|{HIDDEN})*+$",
    re.IGNORECASE,
)
_BECOMES = re.compile(rf"[`*\s]*+(?:→|->|=>)[`*\s]*+{HIDDEN}")
_NEGATED = re.compile(r"\b(?:not|no|never|avoid|without|instead)\b|n['’]t\b|❌", re.IGNORECASE)
# A report of work: "Added …", "✅ Fixed …", "2026-03-04: …".
_REPORT = re.compile(
    rf"\W*+(?:[xX]\] |{_DATE}|v?\d+\.\d+\.\d+\W*[:(—–-]|(?:I |We )?(?:Added|Fixed|Created|Implemented|Updated"
    r"|Changed|Moved|Merged|Refactored|Replaced|Rewrote|Wrote|Built|Made|Ran|Tried|Found|Completed|Shipped"
    r"|Resolved|Converted|Introduced|Bumped|Upgraded|Reviewed|Investigated|Verified)\b(?! (?:by|with|in|on|at)\b))"
)
# What a heading or a lead-in says of all that stands under it.
_SILENT_SECTION = _words(
    _DATE,
    _PLANNED,
    r"future|roadmap|backlog|ideas?|next steps?|plans?|wish ?list|todos|remaining|pending|upcoming",
    r"history|historical|change ?log|recent(?:ly)?(?: \w+)? (?:changes|updates|work|activity|fixes|completed|added)"
    r"|completed|resolved|(?:session|sprint|phase|cycle|iteration) #?\d+|release notes|post-?mortem|archived?",
    r"removed|deleted|retired|obsolete|renamed|no longer|migration from|migrated|superseded|rejected",
    r"anti-?patterns?|don['’]?ts|do not use|never use|forbidden|banned|prohibited|bad|wrong|incorrect|avoid",
    _ELSEWHERE,
)
_HEDGED_SECTION = _words(r"examples?|e\.g|samples?|naming|such as")
_BAD_EXAMPLE = re.compile(
    r"❌|✗|\b(?:bad|wrong|incorrect|don['’]t|do not|never|not|avoid|old|before:)", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_)\"]*+\s")
_NAME_IN_PROSE = re.compile(r"(?<![\w./-])(?!e\.g|i\.e)[\w.-]*+(?<=\w)(?:/[\w.-]*+)++|\b[\w-]++\.\w{2,5}\b")
_LOG_FILE = re.compile(
    r"(?<!\d)20\d\d[-_]?\d\d[-_]?\d\d(?!\d)|(?:^|/)(?:decisions?|todo|archived?|sessions|logs|plans)(?:/|\.\w+$)"
    r"|(?:^|[/_.-])(?:history|(?:change|work|decision|reflection[_-]|session[_-])log|journal|archive|plan|progress"
    r"|roadmap|analysis|handoff|retro|post-?mortem)\.\w+$",
    re.IGNORECASE,
)
# Tools mark the blocks that they write, and will write again.
_GENERATED_START = re.compile(
    r"<(?:claude-mem-context|[\w-]+-guidelines)>|<!--(?![^>]*MANUAL)[^>]{0,80}\b(?:BEGIN|START|start)\b[^>]{0,80}-->"
)
_GENERATED_END = re.compile(
    r"</(?:claude-mem-context|[\w-]+-guidelines)>|<!--[^>]{0,80}\b(?:END|end)\b[^>]{0,80}-->"
)
_REMARK = re.compile(r"\s(?:#|//|←|<-|—|--? |\().*")
_CITATION = re.compile(rf"{_DATE}(?![\w-])|\bPR ?#?\d+|\b(?=[0-9a-f]*\d)(?=\d*[a-f])[0-9a-f]{{7,8}}\b")
_LONGEST_STATEMENT = 800  # characters
_AROUND = 300  # characters of a sentence that are read on each side of a mention


def is_log(path: Path, root: Path | None) -> bool:
    """A file of dated entries or plans is about another time."""
    inside = path.relative_to(root) if root and path.is_relative_to(root) else Path(*path.parts[-2:])
    return bool(_LOG_FILE.search(inside.as_posix()))


def generated_lines(lines: Sequence[str]) -> set[int]:
    found: set[int] = set()
    start = None
    for number, line in enumerate(lines, 1):
        if start and _GENERATED_END.search(line):
            found.update(range(start, number + 1))
            start = None
        elif start is None and _GENERATED_START.match(line.lstrip()):
            start = number
    return found


def stance_of(mention: Mention) -> Stance:
    passage = mention.passage
    own = _in_fence(mention) if passage.form is Form.FENCE else _in_prose(mention)
    return min(own, _of_section(passage))


def may_be_made(mention: Mention) -> bool:
    """Whether the words around a path say that something makes it."""
    passage = mention.passage
    before, after = _remarks(mention) if passage.form is Form.FENCE else sentence_around(mention)
    above = (_plain_words(each)[-80:] for each in (*passage.headings[-1:], *passage.lead_ins[-1:]))
    return bool(_TO_MAKE.search(" ".join((*above, before[-80:], after[:60]))))


def is_negated(mention: Mention) -> bool:
    """Whether any "no" comes before it in its sentence. "Never edit `a.py`" still says that there is one."""
    return mention.passage.form is not Form.FENCE and bool(_NEGATED.search(sentence_around(mention)[0]))


def sentence_around(mention: Mention) -> tuple[str, str]:
    """The prose of its sentence before it, and after."""
    prose = _plain_words(mention.passage)
    before, after = prose[max(0, mention.start - _AROUND) : mention.start], prose[mention.end :][:_AROUND]
    return _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]


@lru_cache(256)
def _plain_words(passage: Passage) -> str:
    """Its prose, in which a file called `old.example.md` says nothing."""
    return _NAME_IN_PROSE.sub(lambda name: HIDDEN * len(name[0]), passage.prose).replace("\n", " ")


def _of_words(before: str, after: str) -> Stance:
    if _SILENT.search(f"{before} {HIDDEN} {after}"):
        return Stance.SILENT
    is_hedged = _EXAMPLE.search(before) or re.match(
        r"(?i)\W*(?:\w+ )?\(?(?:future|will|would|for example)\b", after
    )
    return Stance.HEDGED if is_hedged else Stance.ASSERTED


@lru_cache(256)
def _is_a_record(passage: Passage) -> bool:
    """An agent's account of one day's work runs long, or cites that day, its commits and its pull requests."""
    return len(passage.text) > _LONGEST_STATEMENT or bool(_CITATION.search(passage.text))


def _in_prose(mention: Mention) -> Stance:
    passage = mention.passage
    before, after = sentence_around(mention)
    is_report = (
        _REPORT.match(passage.text, passage.opening) or "❌" in passage.text[:12] or _REPORT.match(before)
    )
    if is_report or _RULED_OUT.search(before[-80:]) or before.count("~~") % 2:
        return Stance.SILENT
    if passage.form is Form.ROW:
        column = passage.column_at(mention.start)
        if _BAD_EXAMPLE.search(column) or re.search(r"(?i)\b(?:before|was|from|instead|date)\b", column):
            return Stance.SILENT
        if _HEDGED_SECTION.search(column):
            return Stance.HEDGED
    stance = _of_words(before, after)
    is_open_task = passage.text[passage.opening :].startswith("] ")
    return (
        min(stance, Stance.HEDGED)
        if is_open_task or _is_a_record(passage) or _BECOMES.match(after)
        else stance
    )


def _remarks(mention: Mention) -> tuple[str, str]:
    """In a fence, the comment above its line since the last empty one, and the remark that ends its line."""
    *above, start = mention.before(_AROUND).split("\n")
    own = _REMARK.search(start + HIDDEN + mention.after(_AROUND).split("\n")[0])
    nearest = next(
        (line for line in reversed(above) if not line.strip() or line.lstrip().startswith(("#", "//"))), ""
    )
    return _NAME_IN_PROSE.sub(HIDDEN, nearest), _NAME_IN_PROSE.sub(HIDDEN, own[0] if own else "")


def _in_fence(mention: Mention) -> Stance:
    above, own = _remarks(mention)
    if _BAD_EXAMPLE.search(above) or re.search(r"❌|✗|(?i:\b(?:bad|wrong|future)\b)", own):
        return Stance.SILENT
    return _of_words(above, own)


@lru_cache(256)
def _of_section(passage: Passage) -> Stance:
    # A page's title names the project, which may be called anything.
    headings = [heading for heading in passage.headings if not heading.text.startswith("# ")]
    headings += [passage] if passage.form is Form.HEADING else []
    stance = Stance.ASSERTED
    for heading in headings:
        words = _plain_words(heading)
        if _SILENT_SECTION.search(words):
            return Stance.SILENT
        if _HEDGED_SECTION.search(words):
            stance = Stance.HEDGED
    for lead_in in passage.lead_ins:
        words = _SENTENCE_END.split(_plain_words(lead_in).rstrip(".*_ "))[-1][-_AROUND:]
        is_label = len(words.split()) <= 8
        introduces = lead_in.form is Form.ITEM or words.endswith(":") or is_label
        if _REPORT.match(lead_in.text, lead_in.opening) or (introduces and _SILENT.search(words)):
            return Stance.SILENT
        if is_label and (
            _SILENT_SECTION.search(words)
            or re.search(r"(?i)❌|\b(?:don['’]t|do not|never|before)\W*$", words)
        ):
            return Stance.SILENT
        if _HEDGED_SECTION.search(re.sub(r"\([^()]*\)", "", words)):
            stance = Stance.HEDGED
    return stance
