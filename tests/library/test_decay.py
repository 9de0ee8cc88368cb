import math

import pytest

from librarian.library import Library, Settings

TASK = "Finish the migration of the billing tables."
DAYS_TO_FADE = 33  # 14 × log2(5) is 32.5


@pytest.fixture
def work(library, clock):
    """Spends active days in a scope, by using a pinned memory there."""
    anchors = {}

    def spend(days, scope="global", each_night=lambda: None):
        if scope not in anchors:
            anchors[scope] = library.memories.add("Greet the user by name.", scope=scope, pinned=True).id
            for key in "abcd":  # so that one memory is not over a fifth of the scope
                library.memories.add("set", key=key, scope=scope, pinned=True)
        for _ in range(days):
            clock.advance(days=1)
            library.memories.note_use(anchors[scope])
            each_night()

    return spend


def test_a_task_fades_on_the_day_that_the_formula_says(library, work):
    task = library.memories.add(TASK, type="task")
    work(DAYS_TO_FADE - 1)
    assert library.dream().applied == ()
    work(1)
    (change,) = library.dream().applied
    assert (change.action, change.memories) == ("decay", (task.id,))
    assert library.memories.get(task.id).state == "archived"


def test_use_slows_the_fade_and_restarts_it(library, work):
    task = library.memories.add(TASK, type="task")
    work(5)
    library.memories.note_use(task.id)
    work(10)
    assert library.memories.get(task.id).strength == pytest.approx(0.5 ** (10 / (14 * (1 + math.log(2)))))


def test_dreaming_every_night_fades_no_faster(library, work):
    task = library.memories.add(TASK, type="task")
    work(14, each_night=library.dream)
    assert library.memories.get(task.id).strength == pytest.approx(0.5)


def test_a_holiday_a_shelved_project_and_an_old_import_wipe_nothing(library, work, say, clock):
    shelved = library.memories.add(TASK, type="task", scope="project:shelved")
    work(DAYS_TO_FADE, scope="project:busy")
    (old,) = say("Rotate the staging certificates.", type="task")
    clock.advance(days=900)
    assert library.dream().applied == ()
    assert library.memories.get(shelved.id).strength == library.memories.get(old).strength == 1


def test_work_in_any_project_ages_a_global_memory(library, work):
    task = library.memories.add(TASK, type="task")
    work(14, scope="project:busy")
    assert library.memories.get(task.id).strength == pytest.approx(0.5)


def test_lessons_pins_and_queued_memories_never_fade(library, work, say):
    say("Floats caused a one-cent mismatch in payouts.", type="lesson", confidence=0.1)
    say(TASK, type="task", pinned=True)
    say("The API listens on port 8080.", "The API listens on port 9090.", type="task")
    work(DAYS_TO_FADE)
    report = library.dream()
    assert (report.applied, len(report.proposed)) == ((), 1)


def test_decay_can_be_made_to_ask(library, work, clock):
    task = library.memories.add(TASK, type="task")
    work(DAYS_TO_FADE)
    asking = Library(library.home, clock=clock, settings=Settings(dream={"decay": "ask"}))
    report = asking.dream()
    (proposal,) = report.proposed
    assert (report.applied, proposal.action, proposal.label) == ((), "archive", None)
    assert asking.dream().proposed == ()
    asking.queue.accept(proposal.id)
    assert library.memories.get(task.id).state == "archived"


def test_a_rolled_back_decay_is_not_made_again_unasked(library, work):
    task = library.memories.add(TASK, type="task")
    work(DAYS_TO_FADE)
    library.history.rollback(library.dream().id)
    assert library.memories.get(task.id).strength == 1
    work(DAYS_TO_FADE)
    report = library.dream()
    assert (report.applied, [proposal.action for proposal in report.proposed]) == ((), ["archive"])


def test_an_unarchived_memory_is_not_taken_again_that_night(library, say):
    (weak,) = say(TASK, confidence=0.1)
    library.memories.archive(weak)
    library.memories.unarchive(weak)
    assert library.dream().applied == ()
