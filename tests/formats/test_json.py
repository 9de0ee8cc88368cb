import json
import re
from itertools import chain, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.formats import json_document

ROWS = [{"text": 'a "quoted" ] }\\'}, {"text": "b", "more": {"x": [1, "]"]}}]
TEXTS = [row["text"] for row in ROWS]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        ROWS,
        TEXTS,
        {"memories": ROWS},
        {"count": 2, "next": None, "results": ROWS},
        {"data": {"items": ROWS}},
        {"learnings": ROWS},
    ],
)
def test_a_list_is_found_bare_or_wrapped(clean, document, indent):
    assert [r.text for r in clean("a.json", json.dumps(document, indent=indent))] == TEXTS


def test_one_object_is_one_memory(clean):
    assert [r.text for r in clean("a.json", json.dumps({"items": [], **ROWS[1]}, indent=2))] == ["b"]


def test_json_and_jsonl_are_read_under_each_others_suffix(clean):
    assert [r.text for r in clean("a.json", "\n".join(map(json.dumps, ROWS)))] == TEXTS
    assert [r.text for r in clean("a.jsonl", json.dumps(ROWS, indent=2))] == TEXTS


def test_where_a_block_ends_changes_nothing():
    text = json.dumps({"memories": ROWS}, indent=2).replace("\n", "\r\n")
    whole = list(json_document.read([text]))
    assert [row.line for row in whole] == [3, 6]
    assert list(json_document.read(iter(text))) == whole


def test_an_item_that_is_no_record_loses_no_other(read):
    records, skipped = read("a.json", '[\n{"text": "a"},\n{"text": 7},\n5,\n{"text": "c"},\n]')
    assert [(r.text, r.line) for r in records] == [("a", 2), ("c", 5)]
    assert "not a string" in skipped["a.json:3"]
    assert "must be a JSON object" in skipped["a.json:4"]


@pytest.mark.parametrize("broken", ['{"text": oops}', "{'text': 'b'}", '{"text": "b}', '{"text": "b\\q"}'])
def test_a_syntax_error_keeps_what_came_before_and_says_that_the_rest_was_not_read(read, broken):
    records, skipped = read("a.json", f'[\n{{"text": "a"}},\n{broken}, {{"text": "c"}}\n]')
    assert [r.text for r in records] == ["a"]
    assert re.fullmatch("it is not valid JSON: .+; nothing from here on was read", skipped["a.json:3"])


def test_comment_lines_a_last_comma_and_nan_change_nothing(clean):
    document = '// mine, from March\n[\n  # one\n  {"text": "a", "confidence": NaN, "score": -Infinity},\n]'
    assert [(r.text, r.confidence, r.line) for r in clean("a.json", document)] == [("a", 1.0, 4)]


@pytest.mark.parametrize(
    "document",
    [
        '[{"text": "a", "embedding": [0.1, NaN, Infinity]}, {"text": "b"}]',
        '[{"text": "a", "score (%)": NaN, "huge": 1e999}, {"text": "b"}]',
        '[{"text": "a",}, {"text": "b"},]\x1a',
        '[\n{"text": "a"}, // the "first, of two\n{"text": "b"},\n# no more\n]',
    ],
)
def test_those_additions_may_stand_anywhere_between_values_and_across_blocks(document):
    for chunks in ([document], iter(document)):
        assert [row.fields["text"] for row in json_document.read(chunks)] == ["a", "b"]


def test_a_typed_tab_is_part_of_the_text(clean):
    assert [r.text for r in clean("a.json", '[\n"a\tb"\n]')] == ["a\tb"]


def test_a_quote_that_was_not_escaped_starts_no_comment(read):
    records, skipped = read("a.json", '[{\n"text": "Paint it "#fff" at night"\n}]')
    assert (records, list(skipped)) == ([], ["a.json:2"])


PIECES = [*'a",]}\\\n\r#/` :', "\ufeff", "NaN", "-Infinity", 'a": NaN']


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join)), st.data())
def test_texts_that_look_like_those_additions_are_left_alone(texts, data):
    document = json.dumps(texts, indent=data.draw(st.sampled_from([None, 0])), ensure_ascii=False)
    cut = data.draw(st.integers(0, len(document)))
    assert [row.fields["text"] for row in json_document.read([document[:cut], document[cut:]])] == texts


def test_half_of_an_emoji_is_reported_and_not_stored_as_something_else(read):
    records, skipped = read("a.json", '["cut \\ud83d here",\n"b"]')
    assert ([r.text for r in records], list(skipped)) == (["b"], ["a.json:1"])


@pytest.mark.filterwarnings("error")  # a parser left open prints a traceback
def test_a_string_without_an_end_is_refused_before_it_fills_the_memory():
    [problem] = json_document.read(chain(['["'], repeat("x" * 1024**2)))
    assert "longer than 2 MB" in problem.why


def test_a_document_that_was_cut_short_says_so(read):
    records, skipped = read("a.json", '[\n{"text": "a"},\n')
    assert [r.text for r in records] == ["a"]
    assert "cut short" in skipped["a.json:3"]


@pytest.mark.parametrize(
    "broken", ['{"text": "b', "oops", '{"title": "b"}', '{"text": "b", "n": ' + "9" * 5000 + "}"], ids=len
)
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_broken_line_loses_no_other(read, broken, line):
    lines = ['{"text": "a"}', '{"text": "c"}']
    lines.insert(line - 1, broken)
    records, skipped = read("a.jsonl", "\n".join(lines))
    assert [r.text for r in records] == ["a", "c"]
    assert list(skipped) == [f"a.jsonl:{line}"]


def test_blank_lines_and_comments_count_but_are_no_records(clean):
    records = clean("a.jsonl", '# mine\n\n{"text": "a\u2028b"},\n\ufeff{"text": "c"}\n\x1a')
    assert [(r.text, r.line) for r in records] == [("a\u2028b", 3), ("c", 4)]


def test_the_mcp_reference_servers_graph_becomes_statements(clean):
    graph = [
        {"type": "entity", "name": "shop", "entityType": "service", "observations": ["Uses bun", "Port 80"]},
        {"type": "relation", "from": "shop", "to": "ledger", "relationType": "depends_on"},
    ]
    records = clean("memory.jsonl", "\n".join(map(json.dumps, graph)))
    assert [(r.text, r.tags, r.line) for r in records] == [
        ("shop: Uses bun", ("service",), 1),
        ("shop: Port 80", ("service",), 1),
        ("shop depends on ledger", (), 2),
    ]


def test_a_mem0_export_keeps_its_times_types_and_owners(clean):
    item = {
        "id": "9f",
        "memory": "Prefers tabs",
        "hash": "00",
        "metadata": {"type": "preference", "pinned": True},
        "categories": ["style"],
        "created_at": "2026-03-14T05:30:00-07:00",
        "updated_at": None,
        "user_id": "u1",
    }
    [record] = clean("mem0.json", json.dumps({"results": [item]}))
    assert (record.text, record.external_id, record.type) == ("Prefers tabs", "9f", "preference")
    assert (record.pinned, record.tags) == (True, ("user:u1", "style"))
    assert record.created_at.isoformat() == "2026-03-14T12:30:00+00:00"


@pytest.mark.parametrize(
    "names", ["user_id agent_id created_at updated_at", "userId agentId createdAt updatedAt"]
)
@pytest.mark.parametrize(
    ("updated", "month"), [("2026-09-01T00:00:00Z", 9), ("2026-01-01", 3), (None, 3), ("soon", 3)]
)
def test_a_text_that_mem0_rewrote_was_said_then(clean, names, updated, month):
    item = dict(zip(names.split(), ["u1", "a1", "2026-03-01T00:00:00Z", updated], strict=True))
    [record] = clean("mem0.json", json.dumps([{"memory": "Lives in Oslo", **item}]))
    assert (record.tags, record.created_at.month) == (("user:u1", "agent:a1"), month)


def test_the_rewritten_text_wins_and_a_touch_adds_no_copy(library, tmp_path):
    rewritten = {
        "id": "a",
        "memory": "The API listens on port 9090.",
        "hash": "0",
        "created_at": "2026-11-01",
    }
    stale = {"id": "b", "memory": "The API listens on port 8080.", "hash": "1", "created_at": "2026-11-10"}
    file = tmp_path / "mem0.json"
    for updated, imported in [("2026-11-20", 2), ("2026-11-21", 0), (None, 0)]:
        file.write_text(json.dumps([rewritten | {"updated_at": updated}, stale]))
        assert library.import_files([file]).imported == imported
    assert [proposal.keep for proposal in library.dream().proposed] == ["m1"]
