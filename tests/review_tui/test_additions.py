import json

import pytest

RULE = "Never push to main."


@pytest.fixture
def proposing(library, tmp_path):
    said = {"type": "user", "message": {"role": "user", "content": RULE}}
    (transcript := tmp_path / "talk.jsonl").write_text(json.dumps(said))
    library.reflect(transcript)
    return library


async def test_a_proposed_memory_shows_its_evidence_and_is_added_by_one_key(proposing, review):
    async with review(proposing) as operator:
        screen = await operator.sees()
        assert RULE in screen and "stated a preference" in screen and "by hand" not in screen
        await operator.press("enter")
        await operator.press("escape")
        assert "Added m1" in await operator.press("a")
    assert proposing.memories.get("m1").text == RULE


async def test_rewording_accepts_and_cancelling_or_undoing_leaves_the_proposal(proposing, review):
    async with review(proposing) as operator:
        assert "Reword p1" in await operator.press("e")
        assert "the text is empty" in await operator.press(*["backspace"] * len(RULE), "ctrl+s")
        assert "Discard what you typed?" in await operator.press("escape")
        await operator.press("escape")
        assert proposing.queue.ids() == ["p1"]
        await operator.press("e")
        assert "Added m1" in await operator.press("backspace", *"line", "ctrl+s")
        assert proposing.memories.get("m1").text == "Never push to mainline"
        await operator.press("u")
        assert proposing.queue.ids() == ["p1"]
        await operator.press("r")
    assert proposing.queue.ids() == [] and proposing.memories.get("m1").state == "archived"
