import json
from dataclasses import replace

import pytest

from librarian.library import BadInput, Library, MemoryFilter, Record

COPY = "Invoices are rendered by the pdf-worker service."


def everything(library):
    return [replace(memory, revision=0) for memory in library.memories.find(MemoryFilter(state=None))]


def jsonl(path, *records):
    path.write_text("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in records))
    return path


@pytest.mark.parametrize("format", ["jsonl", "json", "csv"])
@pytest.mark.parametrize("batch", [2, 1000])
@pytest.mark.long
def test_export_then_import_loses_nothing(library, say, clock, tmp_path, monkeypatch, format, batch):
    say(COPY, COPY, use_count=3, tags=("pdf", "a, b"), heading="Billing")
    say("The API listens on port 8080.", "The API listens on port 9090.", scope="project:shop")
    say('=SUM(A1) stays "text",\nover two lines — 日本語', dated=False, confidence=0.5, external_id="x-1")
    library.memories.archive(library.memories.add("Use tabs.", type="preference", pinned=True).id)
    library.queue.accept(library.dream().proposed[0].id)
    path = tmp_path / f"all.{format}"
    with path.open("w", newline="", encoding="utf-8") as stream:
        assert library.export(stream, format=format) == 6

    monkeypatch.setattr("librarian.services.memories.transfer._BATCH_RECORDS", batch)
    other = Library(tmp_path / "other", clock=clock)
    assert other.import_files([path]).skipped == []

    def by_content(store):
        memories = everything(store)
        texts = {memory.id: memory.text for memory in memories}
        named = [replace(m, id="", superseded_by=texts.get(m.superseded_by)) for m in memories]
        return sorted(named, key=lambda m: (m.text, m.state))

    assert by_content(other) == by_content(library)
    assert other.import_files([path]).imported == library.import_files([path]).imported == 0
    assert other.upkeep.verify() == []


def test_importing_again_adds_only_what_is_new_even_after_a_merge(library, tmp_path):
    path = jsonl(tmp_path / "notes.jsonl", {"text": COPY}, {"text": COPY})
    assert library.import_files([path]).imported == 2
    library.dream()
    assert library.import_files([path]).imported == 0
    jsonl(path, {"text": "Use tabs."}, {"text": COPY}, {"text": COPY})
    report = library.import_files([path])
    assert (report.imported, report.known) == (1, 2)


def test_a_bad_record_is_named_and_the_good_ones_go_in(library, tmp_path):
    path = jsonl(
        tmp_path / "notes.jsonl",
        {"content": COPY},
        "{broken",
        {"text": "x" * 70_000},
        {"memory": "Use tabs."},
    )
    report = library.import_files([path, tmp_path / "absent.jsonl"], scope="project:shop")
    assert [skip.where for skip in report.skipped] == [
        f"{path}:2",
        f"{path}:3",
        str(tmp_path / "absent.jsonl"),
    ]
    assert [(m.text, m.scope) for m in everything(library)] == [
        (COPY, "project:shop"),
        ("Use tabs.", "project:shop"),
    ]


def test_an_import_past_the_limit_is_refused_before_anything_is_read(library, tmp_path):
    with (tmp_path / "huge.jsonl").open("wb") as sparse:
        sparse.truncate(1024**3 + 1)
    with pytest.raises(BadInput, match="limit of 1 GB"):
        library.import_files([jsonl(tmp_path / "small.jsonl", {"text": COPY}), tmp_path / "huge.jsonl"])
    assert everything(library) == []


def test_a_programs_records_meet_the_same_rules(library):
    records = [Record(text=" "), Record(text="a\x00b"), Record(text=COPY, confidence=2), Record(text=COPY)]
    report = library.import_records(records, source="script")
    assert (report.imported, [skip.where for skip in report.skipped]) == (
        1,
        ["script:1", "script:2", "script:3"],
    )
