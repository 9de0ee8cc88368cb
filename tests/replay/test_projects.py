from datetime import timedelta

import pytest

from replay.evaluate.history import replay_history
from replay.regression.corpus import load_floors
from replay.regression.projects import Story, grade_story, run_git


def test_every_false_line_of_the_story_reaches_the_queue_with_its_fix(library):
    library.home.mkdir()
    grades = grade_story(Story.named("orchard"), library)
    assert {kind: grade for kind, grade in grades.items() if grade.wrong or grade.missed} == {}
    assert grades.keys() < load_floors().keys()


def test_a_wrong_fix_and_a_line_that_is_not_labelled_are_graded_as_wrong(library):
    library.home.mkdir()
    story = Story.named("demo")
    story.false["CLAUDE.md:3"].fix = "tools/seed.sh"
    del story.false["CLAUDE.md:4"]
    grades = grade_story(story, library)
    assert (grades["dead_reference"].recall, grades["dead_symbol"].precision) == (0, 0)


@pytest.mark.long
def test_a_replayed_history_dates_a_line_from_the_commit_that_broke_it(tmp_path, clock):
    story = Story.named("demo")
    root = story.begin(tmp_path, clock.now)
    story.move_on(root, clock.now)
    (root / "CLAUDE.md").write_text(story.first["CLAUDE.md"].replace("bin/", "scripts/"))
    run_git(root, "commit", "-am", "Mend a line", at=clock.now)
    (mended, left), days = replay_history(root / ".git", "CLAUDE.md", "HEAD", 100)
    assert (mended.claim, mended.fixed_at - mended.at, days) == ("bin/seed.sh", timedelta(days=12), 90)
    assert (left.claim, left.fixed_at, left.withdrawn) == ("round_to_cents", None, False)
