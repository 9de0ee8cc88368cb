import pytest


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "Our memories\n\n", "sep={0}\n", "Notes{0}\n{0}\n"])
def test_the_header_is_found_under_a_title_with_any_separator(clean, separator, above):
    table = above + 'ID{0}Text\n1{0}"a, b; c"\n{0}\n\n2{0}"two\r\nlines"\n3{0}d\n'
    records = clean("a.csv", table.format(separator))
    top = above.count("\n")
    assert [(r.external_id, r.text, r.line - top) for r in records] == [
        ("1", "a, b; c", 2),
        ("2", "two\nlines", 5),
        ("3", "d", 7),
    ]


def test_a_title_as_wide_as_the_header_does_not_hide_it(clean):
    assert [r.text for r in clean("a.csv", "Memories, March\ntext,author\na,b\n")] == ["a"]


def test_files_joined_end_to_end_keep_no_header_as_a_memory(clean):
    assert [r.text for r in clean("a.csv", "\ufefftext,id\na,1\n" * 2)] == ["a", "a"]


def test_rows_typed_by_hand_are_read(clean):
    records = clean("a.csv", 'text, type\n"a, b" , task\n"main" is protected,fact\nshort\n')
    assert [r.text for r in records] == ["a, b", '"main" is protected', "short"]


def test_an_unquoted_separator_is_reported_and_not_cut_at(read):
    records, skipped = read("a.csv", "id,text\n1,Use pnpm, never npm\n2,b\n")
    assert [r.text for r in records] == ["b"]
    assert "put quotes around" in skipped["a.csv:2"]


def test_an_unclosed_quote_swallows_no_other_row(read):
    records, skipped = read("a.csv", 'id,text\n1,a\n2,"b\n3,c\n4,d\n')
    assert [(r.text, r.line) for r in records] == [("a", 2), ("c", 4), ("d", 5)]
    assert "quote is not closed" in skipped["a.csv:3"]


def test_an_unclosed_quote_early_in_a_large_file_swallows_no_other_row(read):
    records, skipped = read("a.csv", 'id,text\n1,"a\n' + f"2,{'b' * 10_000}\n" * 300)
    assert len(records) == 300
    assert "quote is not closed" in skipped["a.csv:2"]


def test_the_lines_of_a_huge_cell_are_not_taken_for_rows(read):
    records, skipped = read("a.csv", 'text,id\na,1\n"' + f"{'b' * 10_000}\n" * 300 + '",2\n')
    assert [r.text for r in records] == ["a"]
    assert "nothing after this line was read" in skipped["a.csv:3"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,value\na,b\n", "no header row names a text column"),
        ("id,type\n1,task\n2,fact\n3,task\n", "no header row names a text column"),
        ("rule,sort\nUse bun,note\nUse tabs,note\n", "no header row names a text column"),
        ("text,Text\na,b\n", "more than one column"),
    ],
)
def test_a_header_that_cannot_be_used_is_named_as_the_cause(read, table, cause):
    records, skipped = read("a.csv", table)
    assert records == []
    assert cause in skipped["a.csv:1"]
