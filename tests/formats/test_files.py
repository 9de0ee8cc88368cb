import gzip
import os

import pytest

from librarian.domain.errors import BadInput
from librarian.domain.memory import Skipped
from librarian.formats.folders import find_files
from librarian.formats.read import read_records

SAMPLES = {
    "a.jsonl": '{"text": "Café opens at 9"}\n{"text": "It costs 5 €"}\n',
    "a.json": '[\n{"text": "Café opens at 9"},\n{"text": "It costs 5 €"}\n]\n',
    "a.csv": "text,id\nCafé opens at 9,1\nIt costs 5 €,2\n",
    "a.md": "# Rules\n\n- Café opens at 9\n- It costs 5 €\n",
    "a.txt": "Café opens at 9\nIt costs 5 €\n",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_encoding_and_line_endings_change_nothing(clean, name):
    expected = clean(name, SAMPLES[name])
    assert [r.text for r in expected] == ["Café opens at 9", "It costs 5 €"]
    for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        for ending in ("\n", "\r\n", "\r"):
            assert clean(name, SAMPLES[name].replace("\n", ending).encode(codec)) == expected, (codec, ending)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_without_a_suffix_is_known_by_its_content(clean, name):
    assert clean("memories", SAMPLES[name]) == clean(name, SAMPLES[name])


@pytest.mark.parametrize("name", SAMPLES)
def test_bytes_that_are_not_text_cost_only_their_record(read, name):
    records, skipped = read(name, SAMPLES[name].encode().replace("é".encode(), b"\xff"))
    assert [r.text for r in records] == ["It costs 5 €"]
    assert ["save the file as UTF-8" in why for why in skipped.values()] == [True]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("content", ["", "\ufeff", "\n \n"])
def test_an_empty_file_holds_nothing(clean, name, content):
    assert clean(name, content) == []


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_a_code_fence_around_the_data_changes_nothing(clean, name):
    records = clean(name, f"```{name[2:]}\n{SAMPLES[name]}```\n")
    assert [r.text for r in records] == ["Café opens at 9", "It costs 5 €"]


def test_the_format_asked_for_is_believed(clean, read):
    assert [r.text for r in clean("a.md", "# a\n- b\n", "text")] == ["# a", "- b"]
    with pytest.raises(BadInput, match="'xml' is not one of"):
        read("a.md", "a", "xml")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"PK\x03\x04" + bytes(range(256)), "save it as CSV"),
        ("a.jsonl", gzip.compress(b'{"text": "a"}', mtime=0), "compressed"),
        ("a.md", bytes(range(1, 256)) * 4, "not a text file"),
        ("a.db", b"hello", "not a SQLite database"),
        ("a.db", b"SQLite format 3\x00" + b"x" * 200, "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named_for_what_it_is(read, name, content, cause):
    records, skipped = read(name, content)
    assert records == []
    assert cause in skipped[name]


def test_a_pipe_is_read(tmp_path):
    reading, writing = os.pipe()
    os.write(writing, SAMPLES["a.csv"].encode())
    os.close(writing)
    (tmp_path / "pipe").symlink_to(f"/dev/fd/{reading}")
    assert [r.external_id for r in read_records(tmp_path / "pipe")] == ["1", "2"]
    os.close(reading)


def test_a_folder_gives_each_memory_file_once_in_order(tmp_path):
    for name in ("b.md", "A.CSV", ".claude/c.md", "._b.md", "logo.png", "node_modules/x/README.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("a")
    (tmp_path / "link.md").symlink_to("b.md")
    (tmp_path / "loop").symlink_to(".")
    found = find_files([tmp_path, tmp_path / "b.md"])
    assert [str(path.relative_to(tmp_path)) for path in found] == [".claude/c.md", "A.CSV", "b.md"]


def test_a_path_that_gives_nothing_is_reported(tmp_path):
    assert list(find_files([tmp_path / "gone", tmp_path])) == [
        Skipped(str(tmp_path / "gone"), "there is no such file or folder"),
        Skipped(str(tmp_path), "the folder holds no JSONL, JSON, CSV, Markdown or SQLite file"),
    ]


@pytest.mark.parametrize("text", ["Größe: 5 €", "a → b", "It’s “fine”", "Ã© is how é is garbled"])
def test_a_short_file_of_utf_8_is_never_taken_for_another_encoding(clean, text):
    assert [r.text for r in clean("a.txt", f"{text}\n")] == [text]


def test_a_stray_nul_does_not_make_a_short_file_utf_16(read):
    records, skipped = read("a.txt", "- a\0b\n- c\n", "text")
    assert ([r.text for r in records], list(skipped)) == (["- c"], ["a.txt:1"])


def test_windows_1252_is_found_after_a_long_start_in_ascii(clean):
    records = clean("a.txt", (f"{'word ' * 10_000}\n" * 12 + "Café opens at 9\n").encode("cp1252"))
    assert records[-1].text == "Café opens at 9"
