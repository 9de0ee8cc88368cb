"""What the headings above two lines say: "Backend" and "Frontend" qualify whatever stands under them."""

from functools import lru_cache

from librarian.judge.comparison import Comparison, compare


@lru_cache(1_024)
def sections(old: str | None, new: str | None) -> Comparison | None:
    """The two headings side by side, less the parts that they share, if each has a part of its own."""
    if not old or not new:
        return None
    before, after = old.split(" > "), new.split(" > ")
    was, now = [part for part in before if part not in after], [part for part in after if part not in before]
    return compare(", ".join(was), ", ".join(now)) if was and now else None


def other_cases(headings: Comparison) -> bool:
    """Whether the headings name different cases, or one forbids what stands under it and the other does not."""
    return bool(headings.qualifiers or headings.rivals) or (
        bool(headings.old.negations) != bool(headings.new.negations) and len(headings.old.content) <= 1
    )
