import pytest

from librarian.domain.memory import Record, Skipped
from librarian.formats.read import read_records


@pytest.fixture
def read(tmp_path):
    """Saves a file and reads it: the records, and `{where: why}` for the rest."""

    def read(name, content, format=None):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        items = list(read_records(path, format))
        skipped = {
            item.where.removeprefix(f"{tmp_path}/"): item.why for item in items if isinstance(item, Skipped)
        }
        return [item for item in items if isinstance(item, Record)], skipped

    return read


@pytest.fixture
def clean(read):
    """The records of a file in which nothing may be skipped."""

    def clean(name, content, format=None):
        records, skipped = read(name, content, format)
        assert skipped == {}
        return records

    return clean
