"""The shell commands that a passage shows, word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.repository.paths import joined
from librarian.repository.words import word_set

_SHELLS = {"", *word_set("bash sh shell zsh fish console terminal powershell pwsh ps1 cmd bat")}
_WORD = re.compile(
    r"""(?P<end>&&|\|\||[;|\n])|(?P<comment>#[^\n]*+)|\\\n|(?:"[^"\n]*+"|'[^'\n]*+'|[^\s;|&\\]|\\(?=\S))++"""
)
_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?.*?(?:\n\s*\1\b|\Z)", re.DOTALL)
_IN_PROSE = re.compile(
    r"\b(?:(?<=[Rr]un )make(?! (?:to|sure|and|in|from|with)\b)|(?:npm|pnpm|yarn|bun) run) [\w:-]*\w"
)
_BEFORE_THE_PROGRAM = re.compile(r"[$>(]|sudo|time|env|bundle|exec|\w+=.*")
ELSEWHERE = ("/", "~", "$", "..", "<", "%", '"')  # how a path starts that may lead out of the repository


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[Mention, ...]  # the program first
    folder: str = ""  # that an earlier `cd` went to

    @property
    def program(self) -> str:
        return self.words[0].text

    def operands(self, take_values: tuple[str, ...] = ()) -> list[Mention]:
        """The words that are no options, no settings, and not the values of these options."""
        found = []
        for before, word in zip(self.words, self.words[1:], strict=False):
            if word.text == "--" or word.text.startswith((">", "2>")):
                break
            is_option = word.text.startswith("-") or "=" in word.text or word.text in take_values
            if not is_option and before.text not in take_values:
                found.append(word)
        return found

    def has(self, *words: str) -> bool:
        return any(word.text.partition("=")[0] in words for word in self.words[1:])

    def value_of(self, *options: str) -> Mention | None:
        pairs = zip(self.words, self.words[1:], strict=False)
        return next((word for before, word in pairs if before.text in options), None)


def commands_in(passage: Passage) -> Iterator[Command]:
    if passage.form is Form.FENCE:
        if passage.language in _SHELLS:
            yield from _commands(Mention(passage, 0, len(passage.text)))
        return
    for span in passage.code_spans:
        if " " in span.text:
            yield from _commands(span)
    for match in _IN_PROSE.finditer(passage.prose):
        yield from _commands(Mention(passage, *match.span()))


def _commands(script: Mention) -> Iterator[Command]:
    text = _HERE_DOCUMENT.sub(lambda document: " " * len(document[0]), script.text)
    if script.passage.form is not Form.FENCE:
        text = text.replace("\n", " ")
    words: list[Mention] = []
    folder: str | None = ""  # None once it has left the repository
    for match in _WORD.finditer(text + "\n"):
        if not match["end"]:
            is_word = not match["comment"] and match[0] != "\\\n"
            if is_word and (words or not _BEFORE_THE_PROGRAM.fullmatch(match[0])):
                words.append(script.part(*match.span()))
            continue
        if len(words) > 1 and words[0].text in ("cd", "pushd", "ssh"):
            folder = None if words[0].text == "ssh" else _after_cd(folder, words[1].text)
        elif words and folder is not None:
            yield Command(tuple(words), folder)
        words = []


def _after_cd(folder: str | None, target: str) -> str | None:
    """None if it is no longer known to be in the repository."""
    if folder is None or (target.startswith(ELSEWHERE) and not target.startswith("..")):
        return None
    return joined(folder, target)
