import json
import tracemalloc

import pytest

from librarian.domain.memory import Record
from librarian.formats.read import read_records
from librarian.limits import MAX_IMPORT_BYTES, MAX_MEMORY_BYTES, MAX_NESTING

WRITERS = {
    "a.jsonl": lambda texts: "".join(f'{{"text": "{text}"}}\n' for text in texts),
    "a.json": lambda texts: json.dumps({"results": [{"text": text} for text in texts]}, ensure_ascii=False),
    "a.csv": lambda texts: "text\n" + "".join(f"{text}\n" for text in texts),
    "a.md": lambda texts: "".join(f"- {text}\n" for text in texts),
    "a.txt": "\n".join,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("excess", [1, 2 * 1024**2])
def test_a_memory_may_be_64_kb_and_no_more(read, name, excess):
    largest = "é" * (MAX_MEMORY_BYTES // 2)
    records, skipped = read(name, WRITERS[name]([largest, largest + "x" * excess, "after"]))
    assert [r.text for r in records] == [largest, "after"]
    assert ["64 KB" in why for why in skipped.values()] == [True]


def test_a_file_past_a_gigabyte_is_refused_unread(tmp_path):
    with (tmp_path / "a.jsonl").open("wb") as file:
        file.write(b'{"text": "a"}\n')
        file.truncate(MAX_IMPORT_BYTES + 1)
    [skipped] = read_records(tmp_path / "a.jsonl")
    assert "larger than 1 GB" in skipped.why


@pytest.mark.parametrize(("lines", "limit"), [(1024**2 + 1, "4 MB"), (200_001, "200,000 lines")])
def test_markdown_has_limits_of_its_own(read, lines, limit):
    assert read("a.md", "- a\n" * lines) == (
        [],
        {"a.md": f"the limit for a Markdown file is {limit}; split it, or use JSONL"},
    )


@pytest.mark.parametrize("frame", ["{}\n{}\n{}", "[{},\n{},\n{}]"])
@pytest.mark.parametrize("depth", [MAX_NESTING + 1, 5_000])
def test_json_may_nest_to_the_limit_and_no_deeper(read, frame, depth):
    def nested(levels):
        return f'{{"text": "{levels}", "x": {"[" * (levels - 1)}{"]" * (levels - 1)}}}'

    records, skipped = read("a.json", frame.format(nested(MAX_NESTING), nested(depth), nested(2)))
    assert [r.text for r in records] == [str(MAX_NESTING), "2"]
    assert skipped == {"a.json:2": "it is nested more than 64 levels deep"}


def test_wrappers_may_not_nest_without_end(read):
    _, skipped = read("a.json", '{"data":' * 5_000)
    assert "nested more than 64" in skipped["a.json:1"]


def test_markdown_may_nest_to_the_limit_and_says_what_lay_deeper(read):
    records, skipped = read("a.md", "".join(f"{'  ' * n}- level {n + 1}\n" for n in range(70)))
    assert [r.text for r in records] == [f"level {n + 1}" for n in range(MAX_NESTING)]
    assert skipped == {"a.md:65": "it is nested more than 64 levels deep; lines 65 to 70 were skipped"}


def test_lines_after_too_deep_a_list_are_still_read(read):
    deep = "".join(f"{'  ' * n}- level {n + 1}\n" for n in range(70))
    records, _ = read("a.md", deep + "- after\n\nA paragraph.\n")
    assert [r.text for r in records[-2:]] == ["after", "A paragraph."]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.txt"])
@pytest.mark.long
def test_a_large_file_is_never_held_whole(tmp_path, name):
    path = tmp_path / name
    path.write_text(WRITERS[name](["word " * 4_000] * 800))
    tracemalloc.start()
    try:
        count = sum(isinstance(item, Record) for item in read_records(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 800
    assert peak < path.stat().st_size / 4
