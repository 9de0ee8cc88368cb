"""One file of code, parsed: what it defines, and which of its text is only commentary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

from librarian.repository.file_kinds import LANGUAGES, suffix_of

_SCRIPT = (
    "comment",
    "class_declaration abstract_class_declaration interface_declaration type_alias_declaration"
    " enum_declaration",
    "function_declaration generator_function_declaration method_definition method_signature"
    " variable_declarator public_field_definition",
)
_C_OTHERS = "function_declarator preproc_def preproc_function_def enumerator"
# Each grammar's names for its comments, its definitions of types, and its other definitions.
_GRAMMARS = {
    "python": ("comment", "class_definition", "function_definition assignment"),
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "go": (
        "comment",
        "type_spec",
        "function_declaration method_declaration const_spec var_spec field_declaration",
    ),
    "rust": (
        "line_comment block_comment",
        "struct_item enum_item trait_item type_item",
        "function_item function_signature_item const_item static_item macro_definition enum_variant",
    ),
    "ruby": ("comment", "class module", "method singleton_method assignment"),
    "java": (
        "line_comment block_comment",
        "class_declaration interface_declaration enum_declaration record_declaration",
        "method_declaration variable_declarator enum_constant",
    ),
    "kotlin": (
        "line_comment multiline_comment",
        "class_declaration object_declaration type_alias",
        "function_declaration variable_declaration enum_entry",
    ),
    "scala": (
        "comment block_comment",
        "class_definition object_definition trait_definition",
        "function_definition val_definition",
    ),
    "csharp": (
        "comment",
        "class_declaration interface_declaration enum_declaration record_declaration struct_declaration",
        "method_declaration property_declaration variable_declarator enum_member_declaration",
    ),
    "swift": (
        "comment multiline_comment",
        "class_declaration protocol_declaration typealias_declaration",
        "function_declaration protocol_function_declaration property_declaration enum_entry",
    ),
    "php": (
        "comment",
        "class_declaration interface_declaration trait_declaration enum_declaration",
        "function_definition method_declaration const_element enum_case property_element",
    ),
    "c": ("comment", "type_definition", _C_OTHERS),
    "cpp": ("comment", "class_specifier struct_specifier type_definition", _C_OTHERS),
    "elixir": ("comment", "", "call"),
    "dart": ("comment", "class_declaration enum_declaration mixin_declaration", "function_signature"),
    "bash": ("comment", "", "function_definition variable_assignment"),
}
_ELIXIR_DEFINITION = re.compile(r"def(module|protocol|p|macrop?|guardp?|delegate|)\s+([\w.]+)")
_NAME = re.compile(r"[\w:.$]*?(\w+)[?!=]?")
_QUOTED = re.compile(r""""(?:[^"\\\n]|\\.)*+"|(?<![\w&<])'(?:[^'\\\n]|\\.)*+'""")
_COMMENT_MARK = re.compile(r"^\s*(?:#(?!define|\[|if|include)|//|/?\*|--\s|;|<!--|<%#|\(\*)|\s(?:#|//)\s")
# What a type may get members from that its own file does not show.
_BORROWS = re.compile(
    r"\A[^{\n]*\b\w+\s*(?:<[^<>\n]*>)?\s*(?:\([^)\n]|:[ \t]*\w|<\s|\bextends\b)"
    r"|^\s*(?:include|extend|use|derive)\b|\bpartial\b",
    re.MULTILINE,
)
# Swift's types conform to these as a matter of course, and get no members from them.
_BARE_PROTOCOL = re.compile(
    r"(?:@unchecked )?Sendable|ObservableObject|Identifiable|Equatable|Hashable|Codable|[DE][en]codable"
)
_SWIFT_BASES = re.compile(r"[^{]*?\b(?:class|struct|actor) \w+: ([^{]*)\{")
# An annotation of Lombok's, which writes members as the code is compiled.
_LOMBOK = re.compile(r"[^{]*@(?:Data|Value|Getter|Setter|\w*Builder)\b")


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    is_type: bool
    line: int
    end_line: int
    inherits: bool = False  # a type that may have members from elsewhere


class Source:
    """Parsed only when a question needs it."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self._language = LANGUAGES.get(suffix_of(path))

    @cached_property
    def _root(self) -> SgNode:
        return SgRoot(self.text, str(self._language)).root()

    def _nodes(self, kinds: str) -> list[SgNode]:
        return self._root.find_all(any=[{"kind": kind} for kind in kinds.split()]) if kinds else []

    @cached_property
    def code(self) -> str:
        """The text with comments and docstrings blanked, every line where it was."""
        if self._language is None:
            lines = self.text.split("\n")
            return "\n".join(
                line[: m.start()] if (m := _COMMENT_MARK.search(line)) else line for line in lines
            )
        nodes = self._nodes(_GRAMMARS[self._language][0])
        if self._language == "python":
            nodes += self._root.find_all(kind="string", inside={"kind": "expression_statement"})
        elif self._language == "elixir":
            nodes += self._root.find_all(kind="unary_operator", regex=r"^@(moduledoc|typedoc|doc)\b")
        pieces, done = [], 0
        for start, end in sorted((node.range().start.index, node.range().end.index) for node in nodes):
            if start >= done:
                pieces += [self.text[done:start], "\n" * self.text.count("\n", start, end)]
                done = end
        return "".join([*pieces, self.text[done:]])

    @cached_property
    def syntax(self) -> str:
        """The code, less the sentences that it only prints or stores."""
        code = self.code
        for node in self._nodes("jsx_text") if self._language == "tsx" else ():
            code = code.replace(node.text(), " ", 1) if " " in node.text().strip() else code
        return _QUOTED.sub(lambda quoted: "" if quoted[0].count(" ") > 2 else quoted[0], code)

    @cached_property
    def definitions(self) -> list[Definition]:
        """In the file's order. None are known in a language that has no grammar here."""
        return sorted(self._definitions(), key=lambda found: found.line) if self._language else []

    def defines(self, name: str) -> bool:
        return any(found.name == name for found in self.definitions)

    def _definitions(self) -> Iterator[Definition]:
        _, types, others = _GRAMMARS[str(self._language)]
        for is_type, kinds in ((True, types), (False, others)):
            for node in self._nodes(kinds):
                lines = node.range().start.line + 1, node.range().end.line + 1
                if self._language == "elixir":
                    if found := _ELIXIR_DEFINITION.match(node.text()):
                        is_module = found[1] in ("module", "protocol")
                        borrows = is_module and bool(_BORROWS.search(node.text()))
                        yield Definition(found[2].rpartition(".")[2], is_module, *lines, borrows)
                elif name := _name_of(node):
                    # Swift's grammar files an extension of anybody's type among the definitions of types.
                    keyword = node.field("declaration_kind") if self._language == "swift" else None
                    if keyword is None or keyword.text() != "extension":
                        yield Definition(name, is_type, *lines, is_type and self._inherits(node.text()))

    def arities(self, name: str) -> set[int]:
        """Of an Elixir function. An argument that has a default may be left out."""
        found: set[int] = set()
        for definition in self._root.find_all(kind="call", regex=rf"^def\w*\s+{re.escape(name)}[\s(,]"):
            head = definition.find(kind="call", regex=rf"^{re.escape(name)}\(")
            is_head = head and head.range().start.line == definition.range().start.line
            listed = head.children()[1].children() if head and is_head else []
            arguments = [each for each in listed if each.is_named() and each.kind() != "comment"]
            optional = sum("\\\\" in each.text() for each in arguments)
            found.update(range(len(arguments) - optional, len(arguments) + 1))
        return found

    def _inherits(self, definition: str) -> bool:
        if self._language == "swift" and (bases := _SWIFT_BASES.match(definition)):
            return not all(_BARE_PROTOCOL.fullmatch(base.strip()) for base in bases[1].split(","))
        return bool(_BORROWS.search(definition) or (self._language == "java" and _LOMBOK.match(definition)))


def _name_of(node: SgNode) -> str | None:
    named = node.field("name") or node.field("declarator") or node.field("left")
    if named is None:
        names = (child for child in node.children() if child.kind().endswith(("identifier", "name")))
        named = next(names, None)
    found = named and _NAME.fullmatch(named.text()[:200])
    return found[1] if found else None
