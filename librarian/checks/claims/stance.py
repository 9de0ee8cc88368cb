"""Whether a page says that a thing is so, today and in this repository, or only speaks of it."""

import re
from enum import IntEnum

from librarian.checks.claims import cues
from librarian.checks.claims.passages import HIDDEN, NAME_IN_PROSE, Form, Mention, Passage

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_)\"]*+\s")
_REMARK = re.compile(r"\s(?:#|//|←|<-|—|--? |\().*")
_AROUND = 300  # characters of a sentence that are read on each side of a mention
_LONGEST_STATEMENT = 800  # characters
_LONGEST_LABEL = 8  # words


class Stance(IntEnum):
    SILENT = 0  # gone, forbidden, planned, past or elsewhere: never reported
    HEDGED = 1  # maybe an example: reported only if the repository once had it
    ASSERTED = 2


def stance_of(mention: Mention) -> Stance:
    passage = mention.passage
    own = _in_fence(mention) if passage.form is Form.FENCE else _in_prose(mention)
    return min([own, *map(_of_heading, _headings(passage)), *map(_of_lead_in, passage.lead_ins)])


def is_negated(mention: Mention) -> bool:
    """Whether any "no" comes before it in its sentence. "Never edit `a.py`" still says that there is one."""
    return mention.passage.form is not Form.FENCE and bool(cues.NEGATED.search(sentence_around(mention)[0]))


def is_affirmed(mention: Mention) -> bool:
    """Whether it is asserted, with no "no" before it."""
    return stance_of(mention) is Stance.ASSERTED and not is_negated(mention)


def may_be_made(mention: Mention) -> bool:
    """Whether the words around a path say that something makes it."""
    passage = mention.passage
    before, after = _remarks(mention) if passage.form is Form.FENCE else sentence_around(mention)
    above = (each.wording[-80:] for each in (*passage.headings[-1:], *passage.lead_ins[-1:]))
    return bool(cues.MADE.search(" ".join((*above, before[-80:], after[:60]))))


def sentence_around(mention: Mention) -> tuple[str, str]:
    """The wording of its sentence before it, and after."""
    wording = mention.passage.wording
    before = wording[max(0, mention.start - _AROUND) : mention.start]
    after = wording[mention.end : mention.end + _AROUND]
    return _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]


def _of_words(before: str, after: str) -> Stance:
    if cues.NOT_HERE.search(f"{before} {HIDDEN} {after}"):
        return Stance.SILENT
    is_example = cues.EXAMPLE.search(before) or cues.EXAMPLE_AFTER.match(after)
    return Stance.HEDGED if is_example else Stance.ASSERTED


def _in_prose(mention: Mention) -> Stance:
    passage = mention.passage
    before, after = sentence_around(mention)
    column = passage.column_at(mention.start) if passage.form is Form.ROW else ""
    is_report = cues.REPORT.match(passage.text, passage.opening) or cues.REPORT.match(before)
    is_struck_out = before.count("~~") % 2 or "❌" in passage.text[:12]
    if is_report or is_struck_out or cues.RULED_OUT.search(before[-80:]):
        return Stance.SILENT
    if cues.BAD_EXAMPLE.search(column) or cues.COLUMN_OF_THE_PAST.search(column):
        return Stance.SILENT
    is_open_task = passage.text.startswith("] ", passage.opening)
    # An agent's account of one day's work runs long, or cites that day, its commits and its pull requests.
    is_a_record = len(passage.text) > _LONGEST_STATEMENT or cues.CITATION.search(passage.text)
    is_hedged = (
        is_open_task or is_a_record or cues.BECOMES.match(after) or cues.SECTION_OF_EXAMPLES.search(column)
    )
    return min(_of_words(before, after), Stance.HEDGED if is_hedged else Stance.ASSERTED)


def _remarks(mention: Mention) -> tuple[str, str]:
    """In a fence, the comment above its line since the last empty one, and the remark that ends its line."""
    *above, start = mention.before(_AROUND).split("\n")
    own = _REMARK.search(start + HIDDEN + mention.after(_AROUND).split("\n")[0])
    breaks = (line for line in reversed(above) if not line.strip() or line.lstrip().startswith(("#", "//")))
    return NAME_IN_PROSE.sub(HIDDEN, next(breaks, "")), NAME_IN_PROSE.sub(HIDDEN, own[0] if own else "")


def _in_fence(mention: Mention) -> Stance:
    above, own = _remarks(mention)
    if cues.BAD_EXAMPLE.search(above) or cues.BAD_IN_A_REMARK.search(own):
        return Stance.SILENT
    return _of_words(above, own)


def _headings(passage: Passage) -> list[Passage]:
    """Less the page's title, which names the project, and a project may be called anything."""
    above = [heading for heading in passage.headings if not heading.text.startswith("# ")]
    return [*above, passage] if passage.form is Form.HEADING else above


def _of_heading(heading: Passage) -> Stance:
    words = heading.wording[:_AROUND]
    if cues.SECTION_NOT_HERE.search(words):
        return Stance.SILENT
    return Stance.HEDGED if cues.SECTION_OF_EXAMPLES.search(words) else Stance.ASSERTED


def _of_lead_in(lead_in: Passage) -> Stance:
    words = _SENTENCE_END.split(lead_in.wording[-_AROUND:].rstrip(".*_ "))[-1]
    is_label = len(words.split()) <= _LONGEST_LABEL
    introduces = lead_in.form is Form.ITEM or words.endswith(":") or is_label
    if cues.REPORT.match(lead_in.text, lead_in.opening) or (introduces and cues.NOT_HERE.search(words)):
        return Stance.SILENT
    if is_label and (cues.SECTION_NOT_HERE.search(words) or cues.LABEL_FORBIDS.search(words)):
        return Stance.SILENT
    without_asides = re.sub(r"\([^()]*\)", "", words)
    return Stance.HEDGED if cues.SECTION_OF_EXAMPLES.search(without_asides) else Stance.ASSERTED
