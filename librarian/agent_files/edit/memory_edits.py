"""Takes a line out of a document, or rewords it, and moves no other byte. Pure."""

import re
from collections.abc import Iterable, Iterator

from librarian.agent_files.parse.document import Document, Line
from librarian.agent_files.parse.text import Text, ending_of
from librarian.domain.files import shared_ends

_CODE_OR_COMMENT = re.compile(r"`++[^`]*+`*+|(<!--(?:(?!<!--).)*?-->)", re.DOTALL)
_MARKERS = re.compile(r"(?:\s*+(?:>|[-*+•◦▪‣●–]\s|\d{1,9}[.)]\s))*+\s*+(?:\[[ xX]\]\s++)?")
_TAG = re.compile(r"</?[A-Za-z][\w-]*+")
# Outside backticks too, a name may end in a mark: `tokio::select!`, or "call valid? before saving".
_CODE = re.compile(
    r"`++[^`]*+`*+|::\w++!|(?<=\w)[!?](?= (?:\(|(?:with|without|in|on|for|to|and|or|before|after|macros?)\b))"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][*_\")]*+\s++|[。！？]")
_WORD = re.compile(r"[\u3040-\u9fff]|\w{3,}|\d+")
_SENTENCE_WORDS = 2  # fewer is an exclamation or a label
_SAID_AGAIN = 0.6  # the share of a sentence's words in the successor, from which the successor speaks for it


def _raw(document: Document, line: Line) -> str:
    return "".join(document.text.lines[line.line - 1 : line.end_line])


def _comments(raw: str) -> list[str]:
    return [match[1] for match in _CODE_OR_COMMENT.finditer(raw) if match[1]]


def without(document: Document, line: Line) -> Text:
    """A comment that shared the line stays behind."""
    raw = _raw(document, line)
    kept = []
    if comments := _comments(raw):
        indent = raw[: len(raw) - len(raw.lstrip(" \t>"))]
        kept = [indent + " ".join(comments) + ending_of(raw)]
    return document.text.spliced(line.line - 1, line.end_line, kept)


def holds_markup(document: Document, line: Line) -> bool:
    """Whether its lines also open or close an HTML element, which would go with them."""
    raw = _CODE_OR_COMMENT.sub("", _raw(document, line))
    return any(tag not in line.text for tag in _TAG.findall(raw))


def rewordings(document: Document, line: Line, text: str) -> Iterator[Text]:
    """Ways to make the line say `text`, the smallest edit first. The caller checks how each one reads."""
    raw = _raw(document, line)
    old, new = line.text.split(" "), text.split(" ")
    lead, tail = shared_ends(old, new)
    # Each side keeps a word at least, so that there is something to find and no space is doubled.
    lead = min(lead, len(old) - 1, len(new) - 1)
    tail = min(tail, len(old) - lead - 1, len(new) - lead - 1)
    changed, replacement = (words[lead : len(words) - tail] for words in (old, new))
    # In a table's row, the last word of a cell reads with a semicolon that the file lacks.
    for end in ("", ";"):
        pattern = r"[\s>]+".join(map(re.escape, " ".join(changed).removesuffix(end).split()))
        if len(found := list(re.finditer(pattern, raw))) == 1:
            edited = raw[: found[0].start()] + " ".join(replacement).removesuffix(end) + raw[found[0].end() :]
            yield document.text.spliced(line.line - 1, line.end_line, [edited])
    whole = markers(raw) + " ".join([text, *_comments(raw)]) + ending_of(raw)
    yield document.text.spliced(line.line - 1, line.end_line, [whole])


def markers(line: str) -> str:
    """Its indent, quotation marks, bullet and task box."""
    found = _MARKERS.match(line)
    return found[0] if found else ""


def appended(document: Document, text: str) -> Text:
    count, ending = len(document.text.lines), document.text.ending
    return document.text.spliced(count, count, ([ending] if count else []) + [f"- {text}{ending}"])


def sentences(text: str) -> list[str]:
    masked = _CODE.sub(lambda code: "x" * len(code[0]), text)
    ends = [end.end() for end in _SENTENCE_END.finditer(masked)]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if part]


def sentence_at_risk(text: str, successors: Iterable[str]) -> str | None:
    """A sentence that may still be true, and that would go with the stale one."""
    known = set(_WORD.findall(" ".join(successors).lower()))
    shares = []
    for sentence in sentences(text):
        if len(words := set(_WORD.findall(sentence.lower()))) >= _SENTENCE_WORDS:
            shares.append((len(words & known) / len(words), sentence))
    others = sorted(shares)[:-1]  # the one most like the successor is the stale one
    return next((sentence for share, sentence in others if share < _SAID_AGAIN), None)
