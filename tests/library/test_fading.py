"""The figures behind the charts of strength and decay."""

import pytest

from librarian.library import BadInput, Record


def filled(fading):
    return {band.low: (band.fading, band.lasting) for band in fading.bands if band.fading or band.lasting}


def test_each_active_memory_is_in_the_band_of_its_strength(library, say):
    say("Full.")
    (half,) = say("Half.", confidence=0.52)
    (weak,) = say("Weak.", confidence=0.26)
    say("Pinned.", pinned=True)
    say("Learnt.", type="lesson")
    library.memories.archive(*say("Gone.", confidence=0.1))
    fading = library.insight.fading()
    assert (fading.active, fading.sampled) == (5, 5)
    assert filled(fading) == {0.25: (1, 0), 0.5: (1, 0), 0.95: (1, 2)}
    assert [memory.id for memory in fading.weakest] == [weak, half, "m1"]


def test_the_forecast_names_the_day_on_which_a_dream_archives(library, say, clock):
    (task,) = say("Renew the certificate.", type="task")
    pin, *_ = say(*(f"Rule {name}." for name in "ABCDE"), pinned=True)  # a dream archives at most a fifth
    fading = library.insight.fading()
    left = dict(zip(fading.days, fading.remaining, strict=True))
    assert (left[0], left[30], left[40], left[730]) == (6, 6, 5, 5)
    for days, state in ((30, "active"), (10, "archived")):
        for _ in range(days):
            clock.advance(days=1)
            library.memories.note_use(pin)
        library.dream()
        assert library.memories.get(task).state == state


def test_a_curve_halves_at_the_half_life_and_use_slows_it(library):
    fading = library.insight.fading()
    facts = {c.uses: c.strengths[fading.days.index(180)] for c in fading.curves if c.type == "fact"}
    assert facts[0] == 0.5 < facts[3] < facts[20] < 1
    assert "lesson" not in {curve.type for curve in fading.curves}
    assert (fading.active, filled(fading), set(fading.remaining)) == (0, {}, {0})


def test_a_scope_is_charted_alone(library, say):
    say("Everywhere.")
    (own,) = say("Here.", scope="project:shop")
    assert [memory.id for memory in library.insight.fading("project:shop").weakest] == [own]
    with pytest.raises(BadInput):
        library.insight.fading("shop")


def test_a_sample_is_scaled_up_and_is_not_fooled_by_kinds_that_take_turns(library):
    library.import_records([Record(text=f"Note {n}.", pinned=n % 2 == 0) for n in range(400)], source="notes")
    fading = library.insight.fading(sample=100)
    ((mortal, lasting),) = filled(fading).values()
    assert (fading.active, fading.sampled, mortal + lasting) == (400, 100, 400)
    assert 150 < lasting < 250
    assert library.insight.fading(sample=100) == fading
