async def test_an_agents_proposals_say_whose_they_are_and_their_words_stay_text(library, say, review):
    old, new, stale = say("Tests run under Jest.", "Check with vitest.", "Pages are cached for 5 minutes.")
    why = "[bold red]see[/] <accept> `this`"
    update = {"label": "update", "memories": [old, new], "why": why}
    fix = {"label": "stale", "memories": [stale], "why": why, "fix": "Pages are [b]never[/b] cached."}
    library.propose([update, fix], by="claude")
    async with review(library) as operator:
        for screen in (await operator.sees(), await operator.press("a")):
            assert "filed by claude" in screen and why in screen and "% sure" not in screen
        await operator.press("a")
    assert library.memories.get(stale).text == fix["fix"]
