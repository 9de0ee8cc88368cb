"""The names that findings go by."""

from librarian.sources.agent_files.flaws import FindingKind

ALL_KINDS = frozenset(kind.value for kind in FindingKind)
OF_THE_FILE = frozenset({"unlisted", "too_long"})
