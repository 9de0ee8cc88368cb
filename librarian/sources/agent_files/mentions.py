"""The paths, `make` targets and package scripts that a document's prose names. Pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from librarian.sources.agent_files.commands import commands_in
from librarian.sources.agent_files.document import Document
from librarian.sources.statements import Statement, parse_statements

Kind = Literal["path", "link", "target", "script"]

# A line of nothing but imports is no statement, so it is given a word.
_IMPORT_LINE = re.compile(r"^([ \t]*+(?:[-*+] )?)(?=@)", re.MULTILINE)
_CODE = re.compile(r"(`++)([^`]*+)`*+")
_LINK = re.compile(r"\[[^\[\]]*+\]\((?:<([^<>]++)>|([^()\s]++))[^()]*+\)")
_WORD = re.compile(r"[^\s\"'“”‘’(),;|]++")
_PATH = re.compile(r"(?:\.{1,2}/)*+\.?\w[\w.+-]*+(?:/\.?[\w@][\w.+@-]*+)*+/?")
_PLACE_IN_FILE = re.compile(r"(?:#|::|:(?=\w)).*")
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|sh|app|co|in|rs|cloud|local)/|localhost\b")
_ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b|(?i:\b(?:route|endpoint|url|branch)(?:e?s)?\b)")
_PLACEHOLDER = re.compile(
    r"(?i:(?:^|[/_.-])(?:foo|bar|baz|my|your|some|xxx+|name|filename|slug|path/to)(?:[/_.-]|$))"
    r"|(?:^|/)(?:[Mm]y|[Yy]our)[A-Z]|YYYY|NNN|X\.Y|\.\.\.|(?:^|/)[XYZNxyz](?:[/.]|$)"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?][*_]*+\s")
# The sentence knows that the thing is not there.
_ABSENT = re.compile(
    r"\b(?:no longer|removed|deleted|dropped|retired|renamed|replace[sd]|formerly|previously|used to|gone"
    r"|there (?:is|are) no|(?:not|n't) exist|if (?:present|missing|any)|if .{0,60}\b(?:exists?|has|have)"
    r"|(?:never|not|n['’]t|avoid)\W++(?:re-?)?(?:creat|add|introduc|commit|restor|bring)\w*+)\b",
    re.IGNORECASE,
)
_RULED_OUT = re.compile(
    r"(?:\b(?:not|no|never|avoid|instead of|rather than|(?:moved|migrated|switched) from|old|was)|n['’]t)"
    r"\W*+(?:(?:use|run|using|running|call|the|an?|in)\W++){0,2}$",
    re.IGNORECASE,
)
# The thing may be an example, somebody else's, or yet to be made.
_HEDGED = re.compile(
    r"\b(?:e\.g|examples?|for instance|such as|like|optional\w*|creat\w+|generat\w+|writ(?:es?|ten)|outputs?"
    r"|produc\w+|saved?|saves|emits?|add|new|will|would|planned|todo|upstream|users?['’]s?|their|runtime"
    r"|repo(?:sitory)?|templates?|cop(?:y|ied))\b",
    re.IGNORECASE,
)
_AROUND = 300  # characters of a sentence that are read on each side of a name
_LONGEST_PATH = 300


@dataclass(frozen=True, slots=True)
class Mention:
    kind: Kind
    name: str
    statement: Statement
    line: int
    plain: bool  # nothing suggests that it is an example, or anything but this repository's own


def mentions(document: Document) -> Iterator[Mention]:
    """Code fences, comments and front matter are no statements, so nothing comes from them."""
    for statement in parse_statements(_IMPORT_LINE.sub(r"\1Import ", "".join(document.text.lines))):
        text, seen = statement.text, set()
        prose = _LINK.sub(_blank, _CODE.sub(_blank, text))
        context = " ".join((*statement.headings[-1:], *statement.lead_ins[-1:]))
        for kind, name, at, plain in _named(text, prose):
            before = _SENTENCE_END.split(prose[max(0, at - _AROUND) : at])[-1]
            sentence = before + _SENTENCE_END.split(prose[at : at + _AROUND])[0]
            if (kind, name) in seen or _PLACEHOLDER.search(name):
                continue
            if kind != "link":
                if _ABSENT.search(f"{context}. {sentence}") or _RULED_OUT.search(before):
                    continue
                routed = kind == "path" and _ROUTE.search(sentence) and "." not in name
                plain = plain and not (routed or _HEDGED.search(f"{context}. {sentence}"))
            seen.add((kind, name))
            yield Mention(kind, name, statement, _line_of(name, statement, document), plain)


def _blank(match: re.Match[str]) -> str:
    return "¤" * len(match[0])


def _named(text: str, prose: str) -> Iterator[tuple[Kind, str, int, bool]]:
    for link in _LINK.finditer(_CODE.sub(_blank, text)):
        target = unquote((link[1] or link[2]).partition("#")[0].partition("?")[0])
        if _is_path(target.replace(" ", "_")) and re.search(r"[./]", target):
            yield "link", target, link.start(), True
    for code in _CODE.finditer(text):
        if text[code.end() : code.end() + 2] == "](":  # a link's label
            continue
        for kind, name, plain in commands_in(code[2]):
            yield kind, name, code.start(), plain
        words = code[2].split()
        for word in () if _ROUTE.match(code[2]) else words:
            if _is_path(name := _PLACE_IN_FILE.sub("", word).removeprefix("@" * ("." in word))):
                # In a command, any path but the program's may be an example or an output.
                run = word in words[:2] and name.endswith((".sh", ".py", ".js", ".mjs", ".ts"))
                if "/" in name or ("." in name and len(words) == 1):
                    yield "path", name, code.start(), len(words) == 1 or run
    for found in _WORD.finditer(prose):
        word = found[0].strip("*").rstrip(".:!?*")
        name = _PLACE_IN_FILE.sub("", word).removeprefix("@")
        if ("/" in name or word.startswith("@")) and re.search(r"\.\w+$", name) and _is_path(name):
            yield "path", name, found.start(), True
    for found in re.finditer(r"\b(?:(?<=[Rr]un )make|(?:npm|pnpm|yarn|bun) run) [\w:-]*\w", prose):
        for kind, name, plain in commands_in(found[0]):
            # "Run make to build it" names no target.
            yield kind, name, found.start(), plain and (kind == "script" or "-" in name)


def _is_path(word: str) -> bool:
    """Absolute paths, routes, addresses, globs and variables all fail this."""
    return len(word) <= _LONGEST_PATH and bool(_PATH.fullmatch(word)) and not _HOST.match(word)


def _line_of(name: str, statement: Statement, document: Document) -> int:
    numbers = range(statement.line, min(statement.end_line, statement.line + 50) + 1)
    return next((n for n in numbers if name in document.text.lines[n - 1]), statement.line)
