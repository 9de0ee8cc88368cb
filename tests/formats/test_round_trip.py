import csv
import io
import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_scope
from librarian.domain.memory import MemoryType, Record, State
from librarian.formats.write import WRITE_FORMATS, write_records

# What a format or a reader might take for its own syntax, or for an empty cell.
AWKWARD = [
    *"=+-@'\"\\,;|#[]{}\t\r\n \x1a\x1b\x85\u2028\ufeff",
    "\r\n",
    "None",
    "null",
    "true",
    "007",
    "text",
    "sep=;",
]
passages = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=6),
    min_size=1,
    max_size=6,
).map("".join)
names = passages.map(str.strip).filter(bool)
times = st.none() | st.datetimes(timezones=st.just(UTC))
counts = st.integers(0, 10**9)
records = st.builds(
    Record,
    text=names,
    scope=st.sampled_from([None, "global"])
    | names.filter(lambda name: "\n" not in name).map(lambda name: check_scope(f"project:{name}")),
    type=st.sampled_from(MemoryType),
    tags=st.lists(names, max_size=3, unique=True).map(tuple),
    pinned=st.booleans(),
    confidence=st.floats(0, 1),
    created_at=times,
    last_used_at=times,
    use_count=counts,
    external_id=st.none() | names,
    heading=st.none() | passages.filter(bool),
    line=st.none() | counts,
    end_line=st.none() | counts,
    uid=st.none() | st.uuids().map(lambda uid: uid.hex),
    state=st.sampled_from(State),
    successor_uid=st.none() | st.uuids().map(lambda uid: uid.hex),
    merged=st.booleans(),
    inherited_uses=counts,
    valid_from=times,
    deprecated_at=times,
    recorded_at=times,
    source=st.none() | passages.filter(bool),
)


def written(records, format):
    stream = io.StringIO(newline="")
    assert write_records(records, stream, format) == len(records)
    return stream.getvalue()


@pytest.mark.parametrize("format", WRITE_FORMATS)
@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(records=st.lists(records, max_size=3))
@pytest.mark.long
def test_writing_then_reading_loses_nothing(clean, format, records):
    assert clean(f"export.{format}", written(records, format)) == records


@pytest.mark.parametrize("format", WRITE_FORMATS)
@pytest.mark.parametrize("name", ["export", "export.txt", "export.json"])
def test_an_export_is_recognised_under_another_name(clean, format, name):
    kept = [Record(text="Use pnpm.", uid="a"), Record(text="Deploy on Fridays.", uid="b")]
    assert clean(name, written(kept, format)) == kept


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_the_largest_memory_survives_its_escapes(clean, format):
    kept = [Record(text="a" + '\x01"' * (32 * 1024 - 1) + "z", uid="a")]
    assert clean(f"export.{format}", written(kept, format)) == kept


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "＝", "\t=", "\r=", "\n=", " =", "\u00a0="])
def test_no_cell_of_a_csv_is_a_formula(clean, start):
    formula = f"{start}SUM(A1:A9)"
    kept = Record(
        text=formula.strip(),
        tags=(formula.strip(),),
        external_id=formula.strip(),
        heading=formula,
        source=formula,
        created_at=datetime(2026, 1, 2, tzinfo=UTC),
    )
    text = written([kept], "csv")
    _, row = csv.reader(io.StringIO(text, newline=""))
    assert [cell[0] for cell in row if "SUM" in cell] == ["'", "'", "'", "'", "'"]
    assert clean("export.csv", text) == [kept]


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="needs Gnumeric's ssconvert, a real spreadsheet")
def test_a_spreadsheet_opens_and_saves_a_csv_without_changing_a_memory(clean, tmp_path):
    texts = [
        "=1+1",
        "+1+2",
        "-2+3",
        "@SUM(1,2)",
        "'quoted",
        "007",
        "1/2",
        "1e5",
        "50%",
        "true",
        "é 部署",
        "a\nb",
    ]
    said = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)
    kept = [
        Record(text=t, external_id=t, tags=(t,), created_at=said, confidence=0.5, uid="12e4") for t in texts
    ]
    (tmp_path / "export.csv").write_bytes(written(kept, "csv").encode())
    environment = {**os.environ, "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
    subprocess.run(["ssconvert", "export.csv", "saved.csv"], cwd=tmp_path, env=environment, check=True)
    assert clean("saved.csv", (tmp_path / "saved.csv").read_bytes()) == kept


def test_an_apostrophe_in_someone_elses_csv_is_kept(clean):
    assert clean("a.csv", "text\n'=' compares in SQL\n")[0].text == "'=' compares in SQL"


@pytest.mark.parametrize("format", ["jsonl", "json"])
def test_json_holds_nothing_that_a_terminal_obeys(format):
    text = written([Record(text="a\x1b[2J\x9b\u202e\u2028é")], format)
    assert r"a\u001b[2J\u009b\u202e\u2028é" in text


def test_an_unknown_format_is_refused_before_anything_is_written():
    stream = io.StringIO()
    with pytest.raises(BadInput, match="'xml' is not one of jsonl, json, csv"):
        write_records([Record(text="a")], stream, "xml")
    assert stream.getvalue() == ""
