import json

import pytest

from librarian.sources import json_document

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


def test_a_broken_item_loses_no_other(read):
    records, skipped = read("a.json", '[\n{"text": "a"},\n{"text": oops},\n5,\n{"text": "c"},\n]')
    assert [(r.text, r.line) for r in records] == [("a", 2), ("c", 5)]
    assert "not valid JSON" in skipped["a.json:3"]
    assert "must be a JSON object" in skipped["a.json:4"]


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
