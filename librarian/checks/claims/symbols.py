"""The classes, functions, constants and settings that a passage names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from librarian.checks.claims.drawings import Entry
from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.repository.file_kinds import EXTENSIONS
from librarian.repository.words import parts_of, word_set

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
# `Owner.name`, with whatever may follow a name: arguments, type parameters, an arity, a value.
_IN_CODE = re.compile(
    rf"(?:(?:class|struct|interface|enum|trait|def|func?|fn|new|await) |<\.|[@$.:<&\\]|\$\{{)?"
    rf"(?P<owners>(?:{_NAME}(?:\(\))?(?:\.|::|#|->|\\|(?<=Controller)@))*+)(?P<name>{_NAME})"
    r"(?P<rest>[?!]?(?:<[^()]*>|\[[^()]*\])?(?:\(.*\).*|/\d|\s*=.*|: .*|\s*/?>|\})?;?)",
    re.DOTALL,
)
# Outside a code span, only a shape that no word has: CamelCase, snake_case, or a call.
_IN_PROSE = re.compile(
    r"(?<![\w./@$<{-])(?P<owners>(?:[A-Z]\w*+(?:\.|::)(?=\w))*+)"
    r"(?P<name>(?:[A-Z][a-z0-9]++){2,}+|[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++)++|[A-Za-z]\w++(?=\(\)))"
    r"(?P<rest>\(\))?(?![\w/>}]|\*(?!\*)|\.\w|-(?![a-z]+ed\b))"
)
_MADE_IN_SAMPLE = re.compile(
    r"\b(?:def|fn|func|function|class|struct|interface|type|const|let|var) (\w+)|\b([a-z]\w*+) :?= "
)
_USED_IN_SAMPLE = re.compile(r"(?<![\w/-])(?:[A-Z]\w++(?![/-])|[a-z]\w++(?=\())")
_NO_CODE = frozenset({"", "text", "txt", "markdown", "md", "mermaid", "diff"})
_PLACEHOLDER_PARTS = word_set("foo bar baz my your some xxx xyz example sample something x y")
# Members that a language gives to its types, and that no project writes down.
_EVERY_TYPE_HAS = word_set(
    "new init self class Type prototype name toString hashCode equals copy clone default builder",
    "values valueOf entries cases from tryFrom value allCases rawValue hashValue objectWillChange __struct__",
)


@dataclass(frozen=True, slots=True)
class NamedSymbol:
    mention: Mention  # the name alone, without its owners
    owners: tuple[str, ...]  # outermost first
    is_called: bool
    in_code: bool
    is_sampled: bool = False  # in a fence, where names are freely made up

    @property
    def name(self) -> str:
        return self.mention.text

    @property
    def is_distinctive(self) -> bool:
        """Whether it cannot be taken for a word."""
        return len(parts_of(self.name)) > 1 or self.is_called or bool(self.owners)

    @property
    def is_constant(self) -> bool:
        return self.name.isupper() and "_" in self.name


def symbols_in(passage: Passage, drawing: Sequence[Entry]) -> Iterator[NamedSymbol]:
    for entry in drawing:
        yield from _in_prose(entry.remark, entry.remark.text)
    if passage.form is Form.FENCE:
        if not drawing and passage.language not in _NO_CODE:
            yield from _in_sample(passage)
        return
    for span in passage.code_spans:
        # `src/cli.ts:main()` names a symbol too.
        in_file = re.match(r"[\w./-]+\.\w{1,5}(?:::?|#)(?=[A-Za-z_])(?!L\d)", span.text)
        code = span.part(in_file.end(), len(span.text)) if in_file else span
        if match := _IN_CODE.fullmatch(code.text):
            yield from _symbols(code, match, in_code=True)
    yield from _in_prose(Mention(passage, 0, len(passage.text)), passage.prose)


def _in_sample(passage: Passage) -> Iterator[NamedSymbol]:
    """The first use of each name that a sample of code does not itself define or assign."""
    seen = {match[1] or match[2] for match in _MADE_IN_SAMPLE.finditer(passage.text)}
    for name in passage.find(_USED_IN_SAMPLE):
        if name.text not in seen and len(parts_of(name.text)) > 1:
            seen.add(name.text)
            yield NamedSymbol(name, (), is_called=False, in_code=True, is_sampled=True)


def _in_prose(within: Mention, prose: str) -> Iterator[NamedSymbol]:
    for match in _IN_PROSE.finditer(prose):
        yield from _symbols(within, match, in_code=False)


def _symbols(within: Mention, match: re.Match[str], *, in_code: bool) -> Iterator[NamedSymbol]:
    """The name, and before it each owner that reads as a type."""
    owners = list(re.finditer(_NAME, match["owners"]))
    is_file = owners and not match["rest"] and match["name"].lower() in EXTENSIONS
    parts = {part for name in (*(owner[0] for owner in owners), match["name"]) for part in parts_of(name)}
    if is_file or parts & _PLACEHOLDER_PARTS or match["name"].endswith("_") or len(match[0]) > 300:
        return
    names = tuple(owner[0] for owner in owners)
    for place, owner in enumerate(owners):
        if owner[0][0].isupper():
            start = match.start("owners") + owner.start()
            yield NamedSymbol(within.part(start, start + len(owner[0])), names[:place], False, in_code)
    if owners and match["name"] in _EVERY_TYPE_HAS:
        return
    is_called = bool(re.search(r"^[^=:]*\(|^[?!]?/\d", match["rest"] or ""))
    yield NamedSymbol(within.part(*match.span("name")), names, is_called, in_code)
