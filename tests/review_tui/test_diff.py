import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.text.diff import compare
from librarian.text.strings import visible
from review_tui.widgets.diff import marked


def shown(old, new, room=None):
    before, after = compare(old, new)
    return marked(before, room=room).plain, marked(after, added=True, room=room).plain


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use Node [-18.2.0-] in CI.", "Use Node {+20.1.0+} in CI."),
        ("Deploy on Fridays.", "Deploy on Fridays {+only after lunch+}."),
        ("数据库的端口是[-五-]号。", "数据库的端口是{+六+}号。"),
        ("ポートは[-8080-]です。", "ポートは{+9090+}です。"),
        ("सर्वर [-पुराना-] है", "सर्वर {+नया+} है"),
        ("[-Our old-] laptop [-runs-] Fedora [-39-].", "Fedora {+41 is now on my+} laptop."),
        ("Tests run with Jest", "We moved everything over to Vitest"),
    ],
)
def test_the_diff_reads_without_colour(old, new):
    plain = [text.replace(a, "").replace(b, "") for text, a, b in ((old, "[-", "-]"), (new, "{+", "+}"))]
    assert shown(*plain) == (old, new)


@given(st.text("ab .漢\n\x1b\u0301"), st.text("ab .漢\n\x1b\u0301"))
def test_the_pieces_add_up_to_the_texts(old, new):
    for side, text in zip(compare(old, new), (old, new), strict=True):
        assert "".join(piece.text for piece in side) == visible(text)


@pytest.mark.parametrize("alphabet", [["ab ", "cd ", "efg "], list("漢字仮名文"), list("+*/=")])
def test_one_change_deep_in_a_64_kb_text_stays_in_sight(alphabet):
    filler = "".join(random.Random(1).choices(alphabet, k=32_000)).encode()[:31_998].decode()
    old, new = shown(f"{filler} 8080 {filler}", f"{filler} 9090 {filler}", room=150)
    assert "[-8080-]" in old
    assert "{+9090+}" in new
    assert len(old) < 200


def test_two_64_kb_texts_that_differ_throughout_are_cut_short():
    old, new = ("".join(random.Random(seed).choices("漢字仮名文", k=21_000)) for seed in (1, 2))
    assert all(len(side) < 300 for side in shown(old, new, room=150))
