import pytest

from librarian.judge.text.stems import stem


@pytest.mark.parametrize(
    "forms",
    ["cache caches cached caching", "write wrote written", "customer customers", "dependency dependencies"],
)
def test_the_forms_of_a_word_meet(forms):
    assert len({stem(word) for word in forms.split()}) == 1


@pytest.mark.parametrize(
    ("word", "root"),
    [("production", "product"), ("fastly", "fast"), ("optional", "options"), ("important", "import")],
)
def test_a_word_that_the_judge_knows_stays_apart_from_its_root(word, root):
    assert stem(word) != stem(root)
