"""Every rule. A new one is a module in `rules/` with a function `check(case)`, and a line here."""

from typing import NamedTuple

from librarian.domain.edits import SHARED_RULE


class Rule(NamedTuple):
    module: str  # in `librarian.checks.rules`; imported only when there is something to check
    kind: str  # what its findings are called
    needs_repository: bool = True
    about_the_file: bool = False  # no edit of one line settles it, so a comment anywhere may silence it

    @property
    def name(self) -> str:
        return self.module.rpartition(".")[2]


# Where two rules fault the same words, the earlier one is heard.
RULES = (
    Rule("notes.index_links", "dead_link", needs_repository=False),
    Rule("notes.index_summaries", "wrong_value", needs_repository=False),
    Rule("notes.unlisted_notes", "unlisted", needs_repository=False, about_the_file=True),
    Rule("notes.load_limits", "too_long", needs_repository=False, about_the_file=True),
    Rule("notes.stranded_memory", "stranded", needs_repository=False, about_the_file=True),
    Rule("notes.imports", "dead_reference", needs_repository=False),
    Rule("files.paths", "dead_reference"),
    Rule("files.globs", "dead_reference"),
    Rule("files.drawn_trees", "dead_reference"),
    Rule("tools.tasks", "dead_reference"),
    Rule("tools.build_targets", "dead_reference"),
    Rule("files.gradle_projects", "dead_reference"),
    Rule("code.modules", "dead_reference"),
    Rule("files.aliased_modules", "dead_reference"),
    Rule("files.line_anchors", "wrong_line"),
    Rule("tools.package_managers", "wrong_tool"),
    Rule("tools.libraries", "dead_dependency"),
    Rule("code.symbols", "dead_symbol"),
    Rule("code.moved_symbols", "moved_symbol"),
    Rule("code.arities", "wrong_value"),
    Rule("tools.flags", "dead_flag"),
    Rule("code.literals", "wrong_value"),
    Rule("tools.versions", "wrong_version"),
    Rule("tools.images", "wrong_version"),
    Rule("code.values", "wrong_value"),
    Rule("tools.code_style", "wrong_value"),
    Rule("code.counts", "wrong_count"),
)
# Raise the first number when a rule or `names_in` changes, so that the next night looks again.
EDITION = f"6.{len(RULES)}"
# The findings that no rule makes, which may be silenced as these are.
PAIR_KINDS = ("conflict", "duplicate", "notice", "finished")
ALL_KINDS = frozenset({*PAIR_KINDS, SHARED_RULE, *(rule.kind for rule in RULES)})
OF_THE_FILE = frozenset(rule.kind for rule in RULES if rule.about_the_file)
