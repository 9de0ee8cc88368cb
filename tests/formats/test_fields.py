import json
from datetime import UTC, datetime

import pytest

from librarian.domain.memory import MemoryType, Record, State

NOON = datetime(2026, 3, 14, 12, 30, tzinfo=UTC)


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_every_field_of_a_record_is_read(clean):
    row = {
        "text": " Use pnpm. ",
        "id": 7,
        "scope": "Project: shop",
        "type": "Feedback",
        "tags": ["js", "js", "tools"],
        "created_at": "2026-03-14T13:30:00+01:00",
        "last_used_at": "2026-03-14T12:30:00",
        "use_count": 3,
        "confidence": 0.5,
        "pinned": True,
    }
    assert clean("a.jsonl", jsonl(row)) == [
        Record(
            text="Use pnpm.",
            external_id="7",
            scope="project:shop",
            type=MemoryType.PREFERENCE,
            tags=("js", "tools"),
            created_at=NOON,
            last_used_at=NOON,
            use_count=3,
            confidence=0.5,
            pinned=True,
            line=1,
        )
    ]


@pytest.mark.parametrize(
    ("text", "time"), [("content", "timestamp"), ("memory", "createdAt"), ("Text", "Created At")]
)
def test_the_usual_other_names_are_understood(clean, text, time):
    [record] = clean("a.jsonl", jsonl({text: "Use pnpm.", time: "2026-03-14T12:30Z"}))
    assert (record.text, record.created_at) == ("Use pnpm.", NOON)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14 12:30",
        "14/03/2026 12:30",
        "3/14/26 12:30 PM",
        "14.03.2026, 12:30",
        "2026/3/14 12:30",
        "2026年3月14日 12:30",
        "Sat, 14 Mar 2026 07:30:00 EST",
        "March 14, 2026 14:30 GMT+2",
        "20260314123000",
        "46095.520833",
        NOON.timestamp(),
        int(NOON.timestamp() * 1000),
    ],
)
def test_a_time_is_one_instant_however_it_is_spelt(clean, spelling):
    assert clean("a.jsonl", jsonl({"text": "a", "created_at": spelling}))[0].created_at == NOON


@pytest.mark.parametrize(("later", "month"), [("25/12/2026", 2), ("12/25/2026", 1)])
def test_a_later_date_settles_the_order_of_day_and_month(clean, later, month):
    records = clean("a.csv", f"text,date\na,01/02/2026\nb,{later}\n")
    assert [(r.text, r.created_at.month) for r in records] == [("a", month), ("b", 12)]


def test_an_ambiguous_date_is_never_guessed(read):
    records, skipped = read("a.csv", "text,date\na,01/02/2026\nb,2026-01-02\n")
    assert [r.text for r in records] == ["b"]
    assert "ambiguous: '01/02/2026'" in skipped["a.csv:2"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " "}, "the text is empty"),
        ({"text": 5}, "not a string"),
        ({"text": "a\x00"}, "NUL"),
        ({"text": "a\ud800"}, "not valid Unicode"),
        ({"scope": "shop"}, "scope 'shop'"),
        ({"type": "rumour"}, "type 'rumour'"),
        ({"created_at": "March 2026"}, "not a time"),
        ({"created_at": "2026-02-30"}, "not a time"),
        ({"created_at": "0001-01-01T00:00+05:00"}, "not a time"),
        ({"created_at": "14 Mar 2026 12:30 IST"}, "not a time"),
        ({"created_at": {"seconds": 1}}, "not a time"),
        ({"confidence": 1.5}, "from 0 to 1"),
        ({"use_count": -1}, "whole number"),
        ({"use_count": 1e400}, "whole number"),
        ({"use_count": "1.000"}, "units or thousands"),
        ({"pinned": "perhaps"}, "neither true nor false"),
        ({"tags": [{"a": 1}]}, "not text"),
        ({"tags": list(range(101))}, "limit is 100"),
        ({"id": "x" * 257}, "longer than 256"),
    ],
)
def test_a_bad_record_is_reported_with_its_line_and_the_good_ones_are_read(read, fields, cause):
    records, skipped = read("a.jsonl", jsonl({"text": "a"}, {"text": "b", **fields}, {"text": "c"}))
    assert [r.text for r in records] == ["a", "c"]
    assert list(skipped) == ["a.jsonl:2"]
    assert cause in skipped["a.jsonl:2"]


def test_a_message_shows_a_value_harmlessly(read):
    _, skipped = read("a.jsonl", jsonl({"text": "a", "type": "\x1b[2J" + "x" * 200}))
    assert "'\\x1b[2J" in skipped["a.jsonl:1"]
    assert "x" * 50 not in skipped["a.jsonl:1"]


def test_a_spreadsheets_spellings_are_understood(clean):
    [record] = clean("a.csv", "text;pinned;confidence;uses;tags;id\nNone;WAHR;0,5;1.234;a|b;N/A\n")
    assert record == Record(text="None", pinned=True, confidence=0.5, use_count=1234, tags=("a", "b"), line=2)


def test_what_was_retired_stays_retired(clean):
    records = clean("a.jsonl", jsonl({"text": "a", "status": "Deleted"}, {"text": "b", "status": "open"}))
    assert [r.state for r in records] == [State.ARCHIVED, State.ACTIVE]


def test_only_an_export_is_believed_about_bookkeeping(clean):
    row = {"text": "a", "uid": "x", "successor_uid": "y", "source": "chat", "line": 9, "merged": True}
    assert clean("a.jsonl", jsonl(row)) == [Record(text="a", line=1)]
