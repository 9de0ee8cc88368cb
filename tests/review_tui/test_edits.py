TEXT = "# Shop\n\n- Seed with `scripts/seed.sh`.\n- Ship with `scripts/deploy.sh` on Mondays.\n"


async def test_one_key_fixes_a_line_and_one_undoes_that(drifted, library, review):
    drifted.dream(f"{TEXT}\n```sh\n./scripts/seed.sh [bold]\n```\n")
    async with review(library) as operator:
        screen = await operator.sees()
        parts = (
            "shop/CLAUDE.md:3  dead reference · p1 edit",
            "`[-scripts/seed.sh-]`",
            "`{+tools/seed.sh+}`",
            "renamed to `tools/seed.sh`",
            "3 [+] - Seed",
        )
        assert [part for part in parts if part not in screen] == []
        assert "removing is not offered" in await operator.press("d")
        screen = await operator.press("a")
        assert "Fixed shop/CLAUDE.md:3" in screen and "seed.sh-] [bold]" in screen
        await operator.press("a")
        assert drifted.notes.read_text().count("tools/seed.sh") == 2
        assert "7 [+] ./tools/seed.sh" in await operator.press("2")
        await operator.press("u", "u")
    assert "tools/" not in drifted.notes.read_text() and library.queue.count() == 3


async def test_with_no_fix_the_line_is_rewritten_or_removed_but_never_by_accepting_all(
    drifted, library, review
):
    drifted.dream(TEXT)
    async with review(library) as operator:
        assert "1 unfixed proposal left for you" in await operator.press("asterisk")
        screen = await operator.press("y")
        assert "There is no sure fix" in screen and "4 [-] - Ship with" in screen
        await operator.press("a")
        await operator.press(*"ship")
        await operator.press("ctrl+s")
        assert drifted.notes.read_text().endswith("- Ship with `ship` on Mondays.\n")
        assert "Removed shop/CLAUDE.md:4" in await operator.press("u", "d")
    assert drifted.notes.read_text() == "# Shop\n\n- Seed with `tools/seed.sh`.\n"


async def test_a_group_with_no_fix_offers_no_accepting(drifted, library, review):
    drifted.dream(f"{TEXT}- Roll back by running `scripts/deploy.sh` again.\n")
    async with review(library) as operator:
        screen = await operator.find("Ship with")
        assert "R rejects all." in screen and "accepts all" not in screen


async def test_a_skills_row_names_the_skill(drifted, library, review):
    (skill := drifted.root / ".claude/skills/seeding/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("- Seed with `scripts/seed.sh`.\n")
    drifted.dream("# Shop\n")
    async with review(library) as operator:
        assert "shop seeding/SKILL.md:1 scripts/seed.sh" in await operator.sees()
