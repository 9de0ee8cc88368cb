from contextlib import contextmanager
from dataclasses import replace
from datetime import date

import pytest

from librarian.library import Settings
from librarian.settings import HalfLives
from librarian.store.queue.reader import QueueReader
from replay import replaying
from replay.regression.corpus import Case, Floor, load_cases
from replay.regression.days import Decisions, Proposed
from replay.regression.grade import grade
from replay.replaying import run_replay
from replay.scratch import defaults_with, scratch_library

QUICK = defaults_with(nli="off")
CLASSES = ("exact", "decay", "duplicate", "update", "contested", "substitution", "lookalike", "rejection")
PERFECT = {name: Floor(precision=1, recall=1) for name in CLASSES}
DAY = date(2026, 1, 5)


def case(name, label, *memories, **fields):
    """Each memory is a text and the day of January on which it is said, and may have more fields."""
    listed = [
        {"text": text, "said": f"2026-01-{day:02}T08:00:00Z", "day": f"2026-01-{day:02}"} | dict(*more)
        for text, day, *more in memories
    ]
    return Case(name=name, label=label, memories=listed, **{"kind": "test", "scope": "global"} | fields)


SMALL = [
    case("copy", "exact", ("Sign every release.", 5), ("sign every release", 7)),
    case(
        "port",
        "update",
        ("The preview server listens on port 8080.", 5),
        ("The preview server listens on port 9090.", 7),
    ),
    case(
        "no",
        "rejection",
        ("Nightly build logs are kept for 14 days.", 5),
        ("Nightly build logs are kept for 30 days.", 7),
        ("Nightly build logs are kept for 14 days.", 9, {"repeats": 1}),
        rejected="2026-01-08",
        scope="project:logs",
    ),
    # 0.21 falls under 0.2 on a task's first idle day.
    case(
        "chore",
        "decay",
        ("Water the office fern.", 5, {"confidence": 0.21, "fades": "2026-01-07"}),
        type="task",
        scope="project:office",
    ),
    case("rent", "ordinary", ("Rent is paid quarterly by bank transfer.", 7), scope="project:office"),
    # With these, the chore is no more than a fifth of its scope, and so fades unasked.
    case("bikes", "ordinary", ("Bicycles go in the basement.", 7), scope="project:office"),
    case("post", "ordinary", ("Parcels arrive before noon.", 7), scope="project:office"),
    case("wifi", "ordinary", ("Guests have their own wireless network.", 7), scope="project:office"),
]


def small_replay(settings=QUICK, **options):
    return run_replay(settings, **{"cases": SMALL, "floors": PERFECT} | options)


def tampering(tamper):
    """A factory that hands each library, and the number of its run, to `tamper`."""
    opened = []

    @contextmanager
    def open_library(settings, clock):
        with scratch_library(settings, clock) as library:
            opened.append(library)
            tamper(library, len(opened))
            yield library

    return open_library


@pytest.fixture
def small_corpus(monkeypatch):
    monkeypatch.setattr(replaying, "load_cases", lambda: SMALL)
    monkeypatch.setattr(replaying, "load_floors", lambda: PERFECT)
    monkeypatch.setattr(Settings, "defaults", lambda: QUICK)


def test_the_users_home_and_settings_do_not_reach_a_replay(cli, home, small_corpus, monkeypatch):
    home.mkdir()
    (home / "config.toml").write_text("this is not TOML")
    for name, value in {
        "REASONER__ENABLED": "true",
        "MODELS__EMBEDDER": str(home / "absent"),
        "DREAM__DUPLICATES": "ask",
        "HALF_LIFE__TASK": "900",
        "NOW": "1999-01-01",
    }.items():
        monkeypatch.setenv(f"LIBRARIAN_{name}", value)
    run = cli("replay", "--json")
    assert (run.code, run.json["passed"], run.json["llm_calls"]) == (0, True, 0), run.err
    assert run.json["classes"]["exact"] == {"precision": 1.0, "recall": 1.0, "support": 2}
    assert all(run.json["classes"][name]["support"] == 1 for name in ("decay", "update", "rejection"))
    assert [path.name for path in home.iterdir()] == ["config.toml"]


def test_on_postgresql_it_uses_a_schema_of_its_own_and_agrees_with_sqlite(
    cli, small_corpus, postgres_url, monkeypatch
):
    import psycopg

    monkeypatch.setenv("LIBRARIAN_DATABASE_URL", postgres_url)
    cli("add", "Sign every release.")
    databases, days = [], replaying.Days

    def noted(cases, library, *rest, **options):
        databases.append(library.settings.database_url)
        return days(cases, library, *rest, **options)

    monkeypatch.setattr(replaying, "Days", noted)
    run = cli("replay", "--json")
    assert (run.code, run.json["passed"], [url is not None for url in databases]) == (0, True, [True, False])
    assert [(memory["text"], memory["state"]) for memory in cli("list", "--all", "--json").json] == [
        ("Sign every release.", "active")
    ]
    with psycopg.connect(postgres_url) as sql:
        assert not sql.execute("SELECT 1 FROM pg_namespace WHERE nspname LIKE 'librarian%'").fetchall()


def test_a_class_under_its_floor_exits_1_and_says_what_was_missed(cli, small_corpus, monkeypatch):
    beyond_any_judge = case(
        "odd", "update", ("Lunch is at noon.", 5), ("Vim has modes.", 7, {"scope": "client:x"})
    )
    monkeypatch.setattr(replaying, "load_cases", lambda: [*SMALL, beyond_any_judge])
    run = cli("replay", "--errors")
    assert run.code == 1
    assert "update: recall is 0.500, under its floor of 1.00" in run.err
    assert "update, missed: Lunch is at noon. | Vim has modes." in run.out


def test_decay_on_another_night_fails():
    report = small_replay(QUICK.model_copy(update={"half_life": HalfLives(task=900)}))
    assert report.failures == ("decay: recall is 0.000, under its floor of 1.00",)


def test_a_forgotten_rejection_fails(monkeypatch):
    monkeypatch.setattr(QueueReader, "refusals", lambda self: set())
    assert "rejection: precision is 0.000, under its floor of 1.00" in small_replay().failures


def test_an_llm_call_fails():
    def chatty(library, run):
        dream = library.dream
        library.dream = lambda **options: replace(dream(**options), llm_calls=1)

    report = small_replay(open_library=tampering(chatty))
    assert report.llm_calls > 0
    assert report.failures == (f"the dream made {report.llm_calls} LLM calls, and must make none",)


def test_a_dream_that_depends_on_the_order_of_import_fails():
    def loses_the_first_record(library, run):
        take = library.import_records
        library.import_records = lambda records, source: take(
            [replace(records[0], scope="client:lost"), *records[1:]], source=source
        )

    report = small_replay(open_library=tampering(loses_the_first_record), floors={})
    (failure,) = report.failures
    assert failure.startswith("two runs differ")


@pytest.mark.parametrize("model", ["embedder", "nli"])
def test_a_missing_model_fails(model, tmp_path):
    doubtful = [case for case in load_cases() if case.kind in ("implicit", "loose", "multi")]
    report = small_replay(defaults_with(**{"nli": "off", model: str(tmp_path / "absent")}), cases=doubtful)
    assert not report.passed
    assert "absent' cannot be loaded" in report.failures[0]


def queued(*ids, label="update", keep="", group=""):
    return Proposed(tuple(sorted(ids)), label, keep, "likely", 0.9, group)


def figures(name, cases, **outcome):
    found = grade(cases, Decisions(**{part: frozenset(some) for part, some in outcome.items()}))[name]
    return found.precision, found.recall


CHAIN = case("c", "update", ("A", 5), ("B", 6), ("C", 7))
THERE_AND_BACK = case("r", "update", ("A", 5), ("B", 6), ("A", 7, {"repeats": 1}))
LOOKALIKE = case("l", "conditional", ("In staging", 5), ("In production", 6))


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        (queued("c.1", "c.2", "c.3", keep="c.3"), (1, 1)),
        (queued("c.1", "c.2", keep="c.2"), (1, 0.5)),
        (queued("c.1", "c.2", "c.3", keep="c.1"), (0, 0)),
        (queued("c.1", "c.2", "l.2", keep="c.2"), (0, 0)),
        (queued("c.1", "c.2", "c.3", keep="c.3", label="duplicate"), (1, 0)),
    ],
    ids=["whole", "half", "backwards", "with a stranger", "called a duplicate"],
)
def test_an_update_counts_only_with_its_label_its_direction_and_its_own_memories(proposal, expected):
    assert figures("update", [CHAIN, LOOKALIKE], queue=[proposal]) == expected


def test_a_b_a_must_end_at_a():
    assert figures("update", [THERE_AND_BACK], queue=[queued("r.1", "r.2", keep="r.1")]) == (1, 1)
    assert figures("update", [THERE_AND_BACK], queue=[queued("r.1", "r.2", keep="r.2")]) == (0, 0)


def test_touching_a_lookalike_counts_against_it():
    assert figures("lookalike", [LOOKALIKE]) == (1, 1)
    assert figures("lookalike", [LOOKALIKE], queue=[queued("l.1", "l.2")])[1] == 0
    assert figures("exact", [LOOKALIKE], merged=[(DAY, ("l.1", "l.2"))])[0] == 0


def test_a_memory_that_fades_early_or_while_it_waits_in_the_queue_is_wrong():
    assert figures("decay", SMALL, faded=[(DAY, "chore.1")]) == (0, 0)
    waiting = [(DAY, queued("chore.1", "rent.1"))]
    assert figures("decay", SMALL, filed=waiting) == (1, 1)
    assert figures("decay", SMALL, filed=waiting, faded=[(date(2026, 1, 7), "chore.1")])[0] == 0


def test_the_updates_of_one_event_must_share_a_group():
    cases = [case(name, "update", ("old", 5), ("new", 6), event="switch") for name in "xy"]

    def grouped(*groups):
        queue = [queued(*c.ids, group=group) for c, group in zip(cases, groups, strict=True)]
        return figures("substitution", cases, queue=queue)[1]

    assert (grouped("a → b", "a → b"), grouped("a → b", "a → c")) == (1, 0)
