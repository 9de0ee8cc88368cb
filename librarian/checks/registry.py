"""Every rule. A new one is a module in `rules/` with a function `check(case)`, and a line here."""

from typing import NamedTuple

from librarian.domain.edits import SHARED_RULE


class Rule(NamedTuple):
    module: str  # in `librarian.checks.rules`; imported only when there is something to check
    kind: str  # what its findings are called
    needs_repository: bool = True
    about_the_file: bool = False  # no edit of one line settles it, so a comment anywhere may silence it


# Where two rules fault the same words, the earlier one is heard.
RULES = (
    Rule("index_links", "dead_link", needs_repository=False),
    Rule("index_summaries", "wrong_value", needs_repository=False),
    Rule("unlisted_notes", "unlisted", needs_repository=False, about_the_file=True),
    Rule("load_limits", "too_long", needs_repository=False, about_the_file=True),
    Rule("stranded_memory", "stranded", needs_repository=False, about_the_file=True),
    Rule("imports", "dead_reference", needs_repository=False),
    Rule("paths", "dead_reference"),
    Rule("globs", "dead_reference"),
    Rule("drawn_trees", "dead_reference"),
    Rule("tasks", "dead_reference"),
    Rule("build_targets", "dead_reference"),
    Rule("gradle_projects", "dead_reference"),
    Rule("modules", "dead_reference"),
    Rule("aliased_modules", "dead_reference"),
    Rule("line_anchors", "wrong_line"),
    Rule("package_managers", "wrong_tool"),
    Rule("libraries", "dead_dependency"),
    Rule("symbols", "dead_symbol"),
    Rule("moved_symbols", "moved_symbol"),
    Rule("arities", "wrong_value"),
    Rule("flags", "dead_flag"),
    Rule("literals", "wrong_value"),
    Rule("versions", "wrong_version"),
    Rule("images", "wrong_version"),
    Rule("values", "wrong_value"),
    Rule("code_style", "wrong_value"),
    Rule("counts", "wrong_count"),
)
# The findings that no rule makes, which may be silenced as these are.
PAIR_KINDS = ("conflict", "duplicate", "notice", "finished")
ALL_KINDS = frozenset({*PAIR_KINDS, SHARED_RULE, *(rule.kind for rule in RULES)})
OF_THE_FILE = frozenset(rule.kind for rule in RULES if rule.about_the_file)
