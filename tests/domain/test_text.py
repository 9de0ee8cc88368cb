import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.text.strings import exact_form, one_line, visible


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use tabs.", "use tabs"),
        ("Use  tabs\nin Go files", "Use tabs in Go files."),
        ("Le café ferme à midi", unicodedata.normalize("NFD", "Le café ferme à midi")),
        ("NEVER push to main", "Never push to main."),
        ("ビルドは毎晩走る。", "ビルドは毎晩走る"),
    ],
)
def test_spelling_that_changes_no_meaning_is_exact(first, second):
    assert exact_form(first) == exact_form(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Run `make Build`", "Run `make build`"),
        ("The entry is src/App.tsx", "The entry is src/app.tsx"),
        ("Call getUser first", "Call getuser first"),
        ("Set DEBUG before starting", "Set debug before starting"),
        ("Pass -V for more", "Pass -v for more"),
        ("Stage with git add .", "Stage with git add"),
        ("The limit is 1.5", "The limit is 15"),
        ("Deploy on Fridays?", "Deploy on Fridays"),
        ("The buffer holds 5 MB", "The buffer holds 5 Mb"),
    ],
)
def test_code_paths_identifiers_and_values_are_never_folded(first, second):
    assert exact_form(first) != exact_form(second)


@given(st.text())
def test_no_text_can_command_a_terminal(text):
    shown = visible(text)
    assert not [c for c in shown if unicodedata.category(c) == "Cc" and c not in "\t\n"]
    assert not [
        c for c in shown if unicodedata.bidirectional(c) in ("RLO", "LRO", "RLI", "LRI", "RLE", "LRE")
    ]
    assert len(one_line(text, 20)) <= 20
    assert "\n" not in one_line(text, 20)
