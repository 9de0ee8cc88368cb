import pytest


def flaws(project, summary, *note):
    top = ["---", "name: Kiln", f"description: {summary}", "type: project", "---"]
    project.commit(
        {"memory/MEMORY.md": f"- [Kiln 2](kiln.md) — {summary}", "memory/kiln.md": "\n".join([*top, *note])}
    )
    return project.flaws("memory/MEMORY.md")


@pytest.mark.parametrize(
    ("summary", "note", "fixed"),
    [
        ("a firing lasts 9 hours", "A firing lasts 11 hours.", "a firing lasts 11 hours"),
        (
            "ask Ines first; the till listens on port 7000",
            "Ask Ines before a restart. Since May the till listens on port 7100.",
            "ask Ines first; the till listens on port 7100",
        ),
        (
            "till tests run with Jest",
            "The till tests moved from Jest to Vitest.",
            "till tests run with Vitest",
        ),
    ],
)
def test_a_summary_takes_its_notes_value(project, summary, note, fixed):
    (flaw,) = flaws(project, summary, note)
    assert flaw.fix == f"- [Kiln 2](kiln.md) — {fixed}"
    assert "kiln.md:6" in flaw.why


@pytest.mark.parametrize(
    "note",
    [
        ["A firing lasts 9 hours."],
        ["A firing lasts 540 minutes."],
        ["A glaze firing lasts 11 hours.", "", "A bisque takes 9 hours."],
        ["A long firing lasts 11 hours.", "", "A short firing lasts 7 hours."],
        ["The shop is open for 8 hours."],
        ["We suggested that a firing lasts 11 hours."],
    ],
)
def test_a_note_that_agrees_or_leaves_doubt_disproves_nothing(project, note):
    assert flaws(project, "a firing lasts 9 hours", *note) == []
