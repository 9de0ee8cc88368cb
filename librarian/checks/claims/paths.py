"""The paths that a passage names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from librarian.checks.claims.commands import Command
from librarian.checks.claims.passages import CODE_SPAN, HIDDEN, Form, Mention, Passage
from librarian.repository.file_kinds import BUNDLES, DOCUMENTS, PROGRAMS, SETTINGS, suffix_of
from librarian.repository.words import word_set

WRITTEN = PROGRAMS | DOCUMENTS | SETTINGS  # the extensions of files that people write and commit
_OF_PATHS = WRITTEN | BUNDLES
_LONGEST_PATH = 300
_PATH = re.compile(r"(?:\.{1,2}/|/)*+\.?[\w*][\w.+*-]*+(?:/\.?[\w@*(\[][\w.+@*()\[\]-]*+)*+/?")
_SPACED = re.compile(r"[A-Z][a-z][\w.+-]*+(?:[ /]\w[\w.+-]*+)++")  # `Shop App/Views/Cart.swift`
_PLACE_IN_FILE = re.compile(r"(?:#|::|:(?=\w)).*", re.DOTALL)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|sh|app|co|in|rs|cloud|local)/|localhost\b")
_LINK = re.compile(r"\[[^\[\]]*+\]\((?:<([^<>]++)>|(?:mdc:)?([^()\s]++))[^()]*+\)")
_WORD = re.compile(rf"(?:\{{[^{{}}\s]*+\}}|[^\s\"'“”‘’(),;|{HIDDEN}])++")
_BRACES = re.compile(r"([^{}]*+)\{([\w.,/ -]++)\}([^{}]*+)")
_PLACEHOLDER = re.compile(
    r"(?i:(?:^|[/_.-])(?:foo|bar|baz|my|your|some|xxx+|xyz|name|filename|slug|path/to|whatever)(?:[/_.-]|$))"
    r"|(?:^|/)(?:[Mm]y|[Yy]our|[Nn]ew|Foo|Some|Example)[A-Z]|[a-z]Name\b|name\]|YYYY|NNN|XX|X\.Y|\.\.\.|(?:^|/)[XYZNxyz](?:[/.]|$)"
    r"|(?:^|/)(?:new[-_]|(?:test[-_])?(?:file|example|specific\w*)(?:[-_]test)?\.)"
)
# Programs whose operands must be there already.
_READERS = re.compile(
    r"python[\d.]*|node|bun|deno|tsx|ts-node|ruby|php|perl|bash|sh|zsh|pwsh|source|\.|pytest|vitest|jest|rspec"
    r"|cat|less|head|tail|ls|open|code|vim|chmod|dotnet|go|cargo|swift|mix|uv|poetry|npx|pip3?|mypy|ruff"
)
_NEED_NO_FILE_HERE = word_set("rm mv mkdir touch echo curl wget docker scp GET POST")
_OUTPUT = re.compile(r"\d?>+|-o|--out\S*|--dest\S*|tee")


class Shown(Enum):
    """How a path stands in its passage."""

    CODE = auto()  # alone in a code span
    PROSE = auto()
    LINK = auto()
    INPUT = auto()  # a program that is run, or what one reads
    ARGUMENT = auto()  # any other word of a command


@dataclass(frozen=True, slots=True)
class NamedPath:
    mention: Mention
    name: str  # the mention's text, unless that holds braces
    shown: Shown
    command: Command | None = None

    @property
    def is_from_root(self) -> bool:
        """As Cursor's links are."""
        return self.mention.before(4) == "mdc:"


def is_path(word: str) -> bool:
    """Addresses, variables and placeholders all fail this."""
    is_shaped = len(word) <= _LONGEST_PATH and _PATH.fullmatch(word) and re.search(r"\w", word)
    is_a_choice = re.search(r"\.(?:md|json|ya?ml|toml|tsx?|py|go|rs)/\w+\.", word)  # `a.md/b.md`
    return bool(is_shaped) and not is_a_choice and not _HOST.match(word) and not _PLACEHOLDER.search(word)


def paths_in(passage: Passage, commands: Sequence[Command]) -> Iterator[NamedPath]:
    for command in commands:
        yield from _in_command(command)
    if passage.form is Form.FENCE:
        if passage.language in ("", "text", "txt", "plaintext"):
            yield from (path for word in passage.find(_WORD) if "/" in word.text for path in _in_prose(word))
        return
    uncoded = CODE_SPAN.sub(lambda code: HIDDEN * len(code[0]), passage.text)
    for link in _LINK.finditer(uncoded):
        target = Mention(passage, *link.span(1 if link[1] else 2))
        target = target.part(0, len(re.split("[#?]", target.text)[0]))
        if is_path(re.sub(r" |%\w\w", "_", target.text)) and re.search(r"[./]", target.text):
            yield NamedPath(target, target.text, Shown.LINK)
    for span in passage.code_spans:
        is_label = span.after(3).startswith("`](")
        if not is_label and (" " not in _PLACE_IN_FILE.sub("", span.text) or "{" in span.text):
            yield from _named(span.stripped("@" if "." in span.text else ""), Shown.CODE)
        elif _SPACED.fullmatch(span.text) and "/" in span.text and suffix_of(span.text) in WRITTEN:
            yield NamedPath(span, span.text, Shown.ARGUMENT)  # it may be a command, so only history can tell
    for word in _WORD.finditer(_LINK.sub(lambda link: HIDDEN * len(link[0]), uncoded)):
        if "://" not in word[0] and ("/" in word[0] or "." in word[0].rstrip(".")):
            yield from _in_prose(Mention(passage, *word.span()))


def _in_prose(word: Mention) -> Iterator[NamedPath]:
    is_bold = word.text.startswith("**") and word.text.rstrip(".:!?").endswith("**")
    word = word.stripped("*" if word.text.startswith("**") else "", ".:!?*")
    name = _PLACE_IN_FILE.sub("", word.text)
    is_product = re.fullmatch(r"(?:[A-Z][\w-]*\.js/?)+|.*\.js/[A-Z].*|.*\.NET.*", name)  # Node.js, ASP.NET
    is_folder = name.endswith("/") and (is_bold or name.count("/") > 1)
    if not is_product and (is_folder or suffix_of(name) in WRITTEN):
        yield from _named(word, Shown.PROSE)


def _in_command(command: Command) -> Iterator[NamedPath]:
    reads = _READERS.fullmatch(command.program)
    if command.program in _NEED_NO_FILE_HERE:
        return
    for before, word in zip((None, *command.words), command.words, strict=False):
        word = word.stripped("\"'", "\"'")
        if suffix_of(word.text) in BUNDLES and command.program in ("xcodebuild", "open", "xed"):
            yield from _named(word, Shown.INPUT, command)
        elif "/" in word.text or (reads and suffix_of(word.text) in PROGRAMS):
            is_output = before is not None and _OUTPUT.fullmatch(before.text)
            is_input = before is None or (reads and not (before.text.startswith("--") or command.has("init")))
            if not is_output:
                yield from _named(word, Shown.INPUT if is_input else Shown.ARGUMENT, command)


def _named(mention: Mention, shown: Shown, command: Command | None = None) -> Iterator[NamedPath]:
    mention = mention.part(0, len(_PLACE_IN_FILE.sub("", mention.text)))
    names = [mention.text]
    if (braces := _BRACES.fullmatch(mention.text)) and "," in braces[2] and "*" not in mention.text:
        names = [f"{braces[1]}{choice.strip()}{braces[3]}" for choice in braces[2].split(",")]
    for name in names:
        if is_path(name) and ("/" in name or suffix_of(name) in _OF_PATHS or name.endswith("file")):
            yield NamedPath(mention, name, shown, command)
