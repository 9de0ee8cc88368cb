"""What the judge makes of two lines of files. None of these was fitted on."""

import pytest

from librarian.domain.pairs import Label, Tier

RULE = "- Wax the foot of each pot before glazing."


@pytest.fixture
def queue(library, shop, write):
    """What a first night queues for these files, once `check` is seen to find the same."""

    def night(files):
        paths = [write(shop / name, *lines) for name, lines in files.items()]
        findings = library.check(paths).findings
        library.sources.track(paths)
        proposed = library.dream().proposed

        def shapes(found):
            return sorted((each.action, sorted(m.text for m in each.memories)) for each in found)

        assert shapes(findings) == shapes(proposed)
        return list(proposed)

    return night


def going(proposal):
    return [(m.source.rpartition("/")[2], m.line) for m in proposal.memories if m.id != proposal.keep]


def test_one_rule_under_two_headings_is_asked_about_and_not_applied(queue, library):
    (proposal,) = queue({"CLAUDE.md": ["## Studio", RULE, "## Reminders", RULE]})
    assert (proposal.label, library.memories.count()) == (Label.DUPLICATE, 2)


def test_one_rule_in_two_files_that_load_together_is_a_duplicate(queue):
    (proposal,) = queue({"CLAUDE.md": ["## Studio", RULE], "CLAUDE.local.md": ["## Mine", RULE]})
    assert going(proposal) == [("CLAUDE.local.md", 2)]


@pytest.mark.parametrize("headings", [("Staging", "Production"), ("Python", "Rust"), ("Do", "Don't")])
def test_headings_that_qualify_a_rule_keep_its_copies_apart(queue, headings):
    assert queue({"CLAUDE.md": [f"## {headings[0]}", RULE, f"## {headings[1]}", RULE]}) == []


def test_a_step_is_not_merged_out_of_its_procedure(queue):
    steps = ["1. Sand the rim.", f"2. {RULE[2:]}", "3. Load the kiln."]
    fuller = RULE.replace("Wax", "Carefully wax")
    assert queue({"CLAUDE.md": ["## Firing", *steps, "## Studio", fuller]}) == []


def test_the_same_line_in_a_plain_list_is(queue):
    (proposal,) = queue({"CLAUDE.md": ["## Firing", RULE, "## Studio", RULE.replace("Wax", "Carefully wax")]})
    assert going(proposal) == [("CLAUDE.md", 2)]


@pytest.mark.parametrize(
    ("one", "other", "sides", "subject"),
    [
        ("A firing lasts 9 hours.", "A firing lasts 11 hours.", ("9 hours", "11 hours"), "firing"),
        ("Test the till with Jest.", "Test the till with Vitest.", ("Jest", "Vitest"), "till"),
        ("Use standard cones.", "Use non-standard cones.", ("standard", "non-standard"), "cones"),
        ("All pupils may fire pots.", "A few pupils may fire pots.", ("All", "few"), "pupils"),
    ],
)
def test_a_conflict_names_its_subject_and_the_two_things_said(queue, one, other, sides, subject):
    (proposal,) = queue({"CLAUDE.md": ["## Studio", f"- {one}", "## Reminders", f"- {other}"]})
    said = {evidence.signal: evidence.detail for evidence in proposal.evidence}
    assert proposal.label is Label.CONTESTED
    assert all(side in said["value_changed"] for side in sides) and subject in said["same_subject"]


@pytest.mark.parametrize(
    "lines",
    [
        ["| Kiln | Cone | Hours |", "|-|-|-|", "| Small | 6 | 9 hours |", "| Large | 6 | 11 hours |"],
        ["- `--hours`: defaults to 9 hours", "- `--cooling`: defaults to 11 hours"],
        ["- Never fire wet pots.", "- Never fire cracked pots."],
        ["- The till was tested with Node 18.", "- The till was tested with Node 20."],
    ],
)
def test_siblings_and_lines_that_both_hold_are_no_conflict(queue, lines):
    assert queue({"CLAUDE.md": ["## Studio", "", *lines]}) == []


def test_a_log_is_never_made_false_and_its_bookkeeping_is_no_memory(queue, library):
    def day(date, hours):
        return [
            f"## {date}: Firing",
            "**Owner:** Ines",
            "",
            f"**Learning:** A firing lasts {hours} hours.",
            "",
        ]

    assert queue({"memory/history.md": [*day("2026-03-01", 9), *day("2026-04-01", 11)]}) == []
    assert ["Learning" in memory.text for memory in library.memories.find()] == [True, True]


def test_a_log_that_repeats_a_rule_is_not_the_survivor(library, shop, write):
    path = write(shop / "CLAUDE.md", "## Studio", RULE, "## 2026-11-02", "### Learnt", RULE)
    assert list(map(going, library.check([path], maybe=True).findings)) == [[("CLAUDE.md", 5)]]


def test_the_day_of_tracking_wins_no_conflict_but_a_line_added_since_does(library, shop, write, clock):
    def firing(hours):
        return f"- A firing lasts {hours} hours."

    library.sources.track([write(shop / "CLAUDE.md", "## Studio", firing(9))])
    clock.advance(days=30)
    library.sources.track([write(shop / "CLAUDE.local.md", "## Mine", firing(11))])
    assert [proposal.keep for proposal in library.dream().proposed] == [None]

    clock.advance(days=30)
    write(shop / "CLAUDE.md", "## Studio", firing(9), "## Lately", firing(12))
    proposed = library.dream().proposed
    assert {m.text for p in proposed for m in p.memories if m.id == p.keep} == {firing(12)[2:]}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("All pupils may fire their pots on Fridays.", "A few pupils may fire their pots on Fridays."),
        ("Teachers may open the kiln after a firing.", "Only teachers may open the kiln after a firing."),
        ("Stack glazed pots on the top shelf.", "Stack unglazed pots on the top shelf."),
        ("The till shall print the receipt after a sale.", "The till shall shred the receipt after a sale."),
    ],
)
def test_a_merge_loses_no_difference(queue, library, one, other):
    (verdict,) = library.classify([(one, other)])
    assert (verdict.label, verdict.tier) != (Label.DUPLICATE, Tier.LIKELY)
    proposed = queue({"CLAUDE.md": ["## Studio", f"- {one}", "## Reminders", f"- {other}"]})
    assert Label.DUPLICATE not in [proposal.label for proposal in proposed]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_wordings_the_one_that_says_all_stays(queue, order):
    one, other = ["- Label all finished pots with their glaze.", "- Label finished pots with their glaze."][
        ::order
    ]
    (proposal,) = queue({"CLAUDE.md": ["## Firing", one, "## Studio", other]})
    assert [" all " in m.text for m in proposal.memories if m.id == proposal.keep] == [True]


def test_a_part_of_a_known_issue_is_not_merged_out_of_it(queue):
    issues = ["## Known issues", "### Stuck pots", "- **Issue**: Pots stick to the shelf."]
    issues += [f"- **Workaround**: {RULE[2:]}", "### Cracks", "- **Issue**: Handles crack overnight."]
    issues += ["- **Workaround**: Dry mugs under plastic."]
    topic = ["## Glazing", "- Workaround: wax the foot of each pot before glazing, with a sponge."]
    assert queue({"memory-bank/knownIssues.md": issues, "memory-bank/techContext.md": topic}) == []
