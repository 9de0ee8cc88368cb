import sqlite3

from librarian.library import MemoryFilter, QueueFilter, Record, StoreError


def active(library, scope):
    return [memory.text for memory in library.memories.find(MemoryFilter(scope=f"project:{scope}"))]


def proposal(library, scope):
    return library.queue.pending(QueueFilter(scope=f"project:{scope}"))[0]


def states(library, ids):
    return [found.state for found in library.queue.get_many(ids)]


async def test_a_pair_fits_80_by_24_with_its_diff_dates_sources_evidence_and_effect(varied, review):
    pair = proposal(varied, "pair")
    async with review(varied) as operator:
        screen = await operator.find("port")
    assert any("[-8080-]" in line and "{+9090+}" in line for line in screen.splitlines())
    strongest = max(pair.evidence, key=lambda reason: reason.weight).detail[:40]
    for wanted in ("2025-10-2", "2025-11-2", "notes.jsonl", "never used", strongest, "? help"):
        assert wanted in screen
    assert " ".join(varied.queue.preview(pair)) in screen


async def test_keys_typed_in_one_burst_each_hit_the_next_proposal(crowded, review):
    ids = crowded.queue.ids()[:6]
    async with review(crowded) as operator:
        await operator.press("a", "r", "s", "z", "a", "u", "r", "enter", "enter")
        assert operator.app.workspace.summary() == "2 rejected, 1 accepted, 1 snoozed; 56 proposals wait."
    assert states(crowded, ids) == ["accepted", "rejected", "pending", "pending", "rejected", "pending"]
    assert crowded.queue.ids(QueueFilter(snoozed=True)) == [ids[3]]


async def test_a_search_typed_in_one_burst_decides_nothing_until_it_is_done(varied, review):
    before = varied.queue.count()
    async with review(varied) as operator:
        await operator.press("slash", *"are kept for", "enter", "a")
    assert active(varied, "chain") == ["Backups are kept for 30 days."]
    assert varied.queue.count() == before - 1


async def test_undo_goes_back_through_every_kind_of_step(crowded, review):
    ids, memories = crowded.queue.ids(), [(m.id, m.text) for m in crowded.memories.find()]
    async with review(crowded) as operator:
        await operator.press("a", "r", "s", "z", "o", "e", "1", "!", "ctrl+s")
        assert crowded.queue.count() == len(ids) - 5
        assert f"{ids[0]} merge" in await operator.press(*"uuuuuu")
        assert "Nothing is left to undo" in await operator.press("u")
    assert crowded.queue.ids() == ids
    assert [(m.id, m.text) for m in crowded.memories.find()] == memories


async def test_one_key_keeps_the_other_one(varied, review):
    async with review(varied) as operator:
        await operator.find("port")
        await operator.press("o")
    assert active(varied, "pair") == ["The API listens on port 8080."]


async def test_a_contested_pair_asks_which_to_keep_or_both(varied, review):
    contest = proposal(varied, "contest")
    async with review(varied) as operator:
        await operator.find("cache")
        assert "Which one holds?" in await operator.press("a", "a", "enter")
        assert states(varied, [contest.id]) == ["pending"]
        await operator.press("2")
        assert active(varied, "contest") == [contest.memories[1].text]
        await operator.press("u", "a", "b")
    assert len(active(varied, "contest")) == 2
    assert states(varied, [contest.id]) == ["accepted"]


async def test_a_chain_can_lose_a_member_and_change_its_survivor(varied, review):
    first, second, third = proposal(varied, "chain").memories
    async with review(varied) as operator:
        await operator.find("Backups")
        assert "is the survivor" in await operator.press("x", "1")
        screen = await operator.press("x", "3", "o", "down", "enter")
        assert "left out" in screen
        assert f"{third.id} is superseded by {second.id}." in screen
        assert len(active(varied, "chain")) == 3
        await operator.press("a")
    assert active(varied, "chain") == [first.text, second.text]


async def test_a_group_is_decided_and_undone_with_one_key(varied, review):
    ids = varied.queue.group_of(proposal(varied, "group").id)
    async with review(varied) as operator:
        assert "3 share bun → pnpm. A accepts all, R rejects." in await operator.find("bundle")
        await operator.press("R")
        assert states(varied, ids) == ["rejected"] * 3
        await operator.press("u", "A")
    assert ["pnpm" in text for text in active(varied, "group")] == [True] * 3


async def test_accepting_a_set_asks_first_with_no_focused_and_is_undone_with_one_key(crowded, review):
    async with review(crowded) as operator:
        assert "Accept 60 proposals?" in await operator.press("m", "asterisk")
        await operator.press("enter")
        assert crowded.queue.count() == 60
        assert "The queue is clear" in await operator.press("asterisk", "y")
        assert crowded.queue.count() == 0
        await operator.press("u")
    assert crowded.queue.count() == 60


async def test_accepting_a_set_leaves_what_is_contested_or_was_skipped(varied, review):
    async with review(varied) as operator:
        await operator.find("port")
        assert "1 contested proposal left" in await operator.press("s", "escape", "asterisk")
        await operator.press("right", "enter")
    assert {left.scope for left in varied.queue.pending()} == {"project:pair", "project:contest"}


async def test_an_edit_outdates_the_proposal_and_says_what_happens_next(varied, review):
    async with review(varied) as operator:
        await operator.find("port")
        assert "next dream looks again" in await operator.press(
            "e", "2", *" Or 44x", "backspace", *"3.", "ctrl+s"
        )
        assert "is outdated" in await operator.press("a")
    assert active(varied, "pair")[1] == "The API listens on port 9090. Or 443."
    assert len(active(varied, "pair")) == 2


async def test_what_another_process_outdated_is_refused_and_then_shown_so(crowded, review):
    first, second, third = crowded.queue.pending(limit=3)
    async with review(crowded) as operator:
        await operator.sees()
        crowded.memories.archive(first.keep)
        assert f"cannot accept {first.id}: it is outdated" in await operator.press("a")
        crowded.memories.archive(second.keep)
        operator.app.screen.look_again()
        assert (await operator.sees()).count("! outdated") == 2
        await operator.press("s", "a")
    assert states(crowded, [first.id, second.id, third.id]) == ["outdated", "outdated", "accepted"]


async def test_filters_reach_an_action_a_scope_the_doubtful_and_the_snoozed(varied, review):
    with sqlite3.connect(varied.home / "librarian.db") as database:
        database.execute("UPDATE proposals SET tier = 'maybe' WHERE scope = 'project:pair'")
    async with review(varied) as operator:
        assert "8080" not in await operator.sees()
        assert "[-8080-]" in await operator.press("f", "2")
        assert "500" in await operator.press("escape", "f", "6")
        assert "snoozed until 2026-12-" in await operator.press("z", "escape", "f", "3")
        await operator.press("z")
        assert varied.status().snoozed == 0
        await operator.press("u")
        assert varied.status().snoozed == 1
        assert "project:chain  1 left" in await operator.press("escape", "f", "8")


async def test_a_failing_store_is_a_message_and_the_screen_lives_on(crowded, review, monkeypatch):
    def full(*_, **__):
        raise StoreError("the disk is [full]", hint="free some space")

    async with review(crowded) as operator:
        for broken in ("accept", "get_many"):
            with monkeypatch.context() as patch:
                patch.setattr(crowded.queue, broken, full)
                screen = await operator.press("a")
            assert "the disk is [full]" in screen
            assert "hint: free some space" in screen
        assert "Accepted" in await operator.press("a")


async def test_a_faded_memory_is_offered_for_the_archive(library_at, review):
    library = library_at()
    library.import_records([Record(text="Ask about the badge printer.", confidence=0.1)], source="notes")
    library_at(decay="ask").dream()
    async with review(library) as operator:
        screen = await operator.press("o")
        assert "m1 is archived." in screen
        assert "no other one" in screen
        await operator.press("a")
    assert library.memories.get("m1").state == "archived"


async def test_stopping_a_long_accept_keeps_what_was_done_and_can_undo_it(crowded, review, monkeypatch):
    accept_each = crowded.queue.accept_each

    def interrupted(ids, **choice):
        operator.app.call_from_thread(operator.app.simulate_key, "escape")
        operator.app.call_from_thread(operator.pilot.pause)
        return accept_each(ids, **choice)

    monkeypatch.setattr(crowded.queue, "accept_each", interrupted)
    async with review(crowded) as operator:
        assert "Accepted 50 proposals" in await operator.press("m", "asterisk", "y")
        assert crowded.queue.count() == 10
        await operator.press("u")
    assert crowded.queue.count() == 60
