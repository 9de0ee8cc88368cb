from librarian.library import MemoryFilter

COPIES = MemoryFilter(scope="project:copies")


async def test_last_nights_change_shows_and_it_or_its_dream_rolls_back(varied, review):
    async with review(varied) as operator:
        screen = await operator.press("2")
        assert "d1 merge Tags are signed." in screen
        assert "active → merged into" in screen
        await operator.press("r", "enter")
        assert varied.memories.count(COPIES) == 1
        await operator.press("r", "y")
        assert varied.memories.count(COPIES) == 2
        await operator.press("u", "f", "2")
        assert varied.memories.count(COPIES) == 1
        assert "Rolled back d1" in await operator.press("R", "y")
    assert varied.memories.count(COPIES) == 2


async def test_history_shows_before_and_after_and_a_refusal_with_its_hint(varied, review):
    first = varied.memories.edit("m1", "The API listens on port 1111.")
    second = varied.memories.edit("m1", "The API listens on port 2222.")
    async with review(varied) as operator:
        screen = await operator.press("2", "j")
        assert "[-8080-]" in screen
        assert "{+1111+}" in screen
        assert f"hint: librarian rollback {second.id} {first.id}" in await operator.press("r", "y")
    assert "2222" in varied.memories.get("m1").text


async def test_a_memory_is_found_pinned_edited_and_archived_and_all_is_undone(varied, review):
    async with review(varied) as operator:
        await operator.press("3")
        assert "1 memory" in await operator.find("8080")
        assert "edit: reworded" in await operator.press("p", "e", "!", "ctrl+s")
        assert "Nothing matches" in await operator.press("x")
        memory = varied.memories.get("m1")
        assert (memory.pinned, memory.state, memory.text[-1]) == (True, "archived", "!")
        await operator.press(*"uuu")
    memory = varied.memories.get("m1")
    assert (memory.pinned, memory.state, memory.text[-1]) == (False, "active", ".")


async def test_a_retired_memory_shows_its_chain(varied, review):
    varied.queue.accept_each(p.id for p in varied.queue.pending() if p.scope == "project:chain")
    async with review(varied) as operator:
        screen = await operator.press("3", "f", "4", "slash", *"14 days", "enter")
    assert all(part in screen for part in ("superseded by m5", "Chain", "7 days", "30 days"))


async def test_a_refused_edit_keeps_the_typing_and_overwrites_nobody_unasked(varied, review):
    async with review(varied) as operator:
        await operator.press("3", "slash", *"8080", "enter", "e", *" Mine.")
        varied.memories.edit("m1", "Theirs.")
        screen = await operator.press("ctrl+s")
        assert "while you typed" in screen
        assert varied.memories.get("m1").text == "Theirs."
        await operator.press("ctrl+s")
    assert varied.memories.get("m1").text == "The API listens on port 8080. Mine."
