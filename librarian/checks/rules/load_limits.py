"""A file is longer than its agent loads."""

from collections.abc import Iterator

from librarian.checks.case import Case, Disproof


def check(case: Case) -> Iterator[Disproof]:
    for allowance in case.page.allowances:
        if line := allowance.cut(case.page.document.text.lines):
            loss = "nothing is read" if allowance.limit.head == 1 else "only the file's end is read"
            limit = allowance.in_words(case.page.document.path.name)
            yield Disproof(case.words(line, 0, 0), f"{limit}: from this line on, {loss}")
