import json
import math
from collections import defaultdict
from itertools import pairwise

import pytest

from librarian.domain.errors import BadInput
from librarian.text.strings import exact_form
from replay.regression.corpus import NIGHTS, load_cases, load_floors, statements
from replay.regression.days import Decisions
from replay.regression.grade import grade
from replay.regression.projects import Story

CASES = load_cases()
HALF_LIVES = {"task": 14, "discovery": 30, "reference": 90, "fact": 180, "procedure": 270, "preference": 365}


def test_names_are_unique():
    assert len({case.name for case in CASES}) == len(CASES)


def test_every_class_has_support_and_floors_that_can_be_missed():
    classes, floors = grade(CASES, Decisions()), load_floors()
    kinds = {line.kind for line in Story.named("orchard").false.values()}
    assert classes.keys() | kinds == floors.keys()
    assert all(grade.support for grade in classes.values())
    assert all(floor.precision > 0 and floor.recall > 0 for floor in floors.values())


def test_each_case_lists_its_memories_in_the_order_said_and_none_arrives_before_it_is_said():
    for case in CASES:
        dated = [memory for memory in case.memories if memory.said]
        assert all(a.said <= b.said for a, b in pairwise(dated)), case.name
        assert all(memory.said.date() <= memory.day for memory in dated), case.name


def test_a_conflict_is_contested_only_where_times_cannot_decide_it():
    for case in CASES:
        times = {memory.said for memory in case.memories}
        undecided = None in times or len(times) < len(case.memories)
        if case.label in ("update", "contested") and case.kind != "wording":
            assert undecided == (case.label == "contested"), case.name


def test_no_text_is_in_the_stores_that_the_judge_is_fitted_on():
    fitted = {
        exact_form(json.loads(line).get("text", ""))
        for path in (NIGHTS.parent / "stores").glob("*.jsonl")
        for line in path.read_text(encoding="utf-8").splitlines()
    }
    assert len(fitted) > 1000
    assert [m.text for m in statements(CASES).values() if exact_form(m.text) in fitted] == []


def test_the_days_on_which_memories_fade_follow_from_the_documented_formula():
    active = defaultdict(set)
    for case in CASES:
        for memory in case.memories:
            for scope in (memory.scope or case.scope, "global"):
                active[scope].update((memory.day, *memory.used))

    def fades(case, memory):
        if memory.pinned or case.type not in HALF_LIVES or case.kind == "pending":
            return None
        days = sorted(active[memory.scope or case.scope])
        for today in days:
            uses = [day for day in memory.used if day <= today]
            idle = sum(max([memory.day, *uses]) < day <= today for day in days)
            half_life = HALF_LIVES[case.type] * (1 + math.log(1 + len(uses)))
            if memory.confidence * 0.5 ** (idle / half_life) < 0.2:
                return today
        return None

    assert [c.name for c in CASES for memory in c.memories if memory.fades != fades(c, memory)] == []


def test_a_bad_line_is_named(tmp_path):
    good = CASES[0].model_dump_json()
    bad = json.dumps(json.loads(good) | {"label": "newer"})
    (tmp_path / "cases.jsonl").write_text(f"{good}\n{bad}\n")
    with pytest.raises(BadInput, match=r"cases\.jsonl:2: label"):
        load_cases(tmp_path)
