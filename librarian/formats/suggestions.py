"""The file that `propose` takes: a JSON object on each line, or one list of them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from librarian.domain.errors import BadInput
from librarian.formats.charset import decode, split_lines
from librarian.formats.folders import why_unreadable
from librarian.formats.json_values import parse_json
from librarian.limits import MAX_SUGGESTION_BYTES


def read_suggestions(path: Path) -> Iterator[tuple[str, object]]:
    """Each value with its place. A line that is not JSON gives its `BadInput` as the value."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_SUGGESTION_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {why_unreadable(error)}") from None
    if len(data) > MAX_SUGGESTION_BYTES:
        raise BadInput(f"{path} is larger than {MAX_SUGGESTION_BYTES // 1024**2} MB, the limit for proposals")
    text = "".join(decode([data]))
    lines = [(number, line.strip().strip("\ufeff")) for number, line in enumerate(split_lines([text]), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("```")]
    with suppress(BadInput):
        whole = parse_json("\n".join(line for _, line in lines))
        if isinstance(whole, list):
            yield from ((f"{path}, item {position}", item) for position, item in enumerate(whole, 1))
        else:
            yield f"{path}:{lines[0][0]}", whole
        return
    for number, line in lines:
        try:
            value = parse_json(line.removesuffix(","))
        except BadInput as error:
            value = error
        yield f"{path}:{number}", value
