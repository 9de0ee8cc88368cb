"""Bytes to text, in whichever encoding an editor or a spreadsheet saved them."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

# One record as written. A 64 KB text can grow sixfold when escaped, and may come with its vectors.
MAX_RECORD_CHARS = 2 * 1024**2
TOO_LONG = f"the record is longer than {MAX_RECORD_CHARS // 1024**2} MB; the limit for a memory is 64 KB"

_BOMS = (  # UTF-32 first, since its little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")
_UNMARKED = ["utf_8", "cp1252", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_LINE = re.compile(r"[^\r\n]*+(?:\r\r?\n|\n|\r)|[^\r\n]++")
_MARK_DAMAGE = "librarian.mark_damage"


class Encoding(NamedTuple):
    """`bom + text.encode(codec)` gives a file's bytes back."""

    codec: str
    bom: bytes = b""


def detect_encoding(sample: bytes) -> Encoding:
    """The encoding of a file that is, or starts with, these bytes."""
    for bom, codec in _BOMS:
        if sample.startswith(bom):
            return Encoding(codec, bom)
    # Asked about UTF-8, charset-normalizer often says Windows-1252: for a short text, or after one bad byte.
    text = sample.decode("utf-8", "surrogateescape")
    is_narrow = text.count("\0") <= 1 + len(text) // 40
    if is_narrow and len(_UNDECODED.findall(text)) <= 20 * len(_DECODED.findall(text)):
        return Encoding("utf-8")
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_UNMARKED, preemptive_behaviour=False).best()
    return Encoding(codecs.lookup(match.encoding).name if match else "utf-8")


def decode(blocks: Iterable[bytes]) -> Iterator[str]:
    """The text of a stream. Bytes that do not decode become marks that `is_damaged` finds."""
    blocks = iter(blocks)
    block = next(blocks, b"")
    # ASCII reads alike in UTF-8 and Windows-1252, so the first other bytes decide.
    while block and block.isascii() and b"\0" not in block:
        yield block.decode()
        block = next(blocks, b"")
    block += next(blocks, b"")
    codec, bom = detect_encoding(block)
    yield from codecs.iterdecode(chain([block[len(bom) :]], blocks), codec, _MARK_DAMAGE)


def is_damaged(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Lines with their endings. One past `MAX_RECORD_CHARS` is cut short, but is still past it."""
    rest = ""
    for chunk in chunks:
        *lines, rest = _LINE.findall(rest + chunk) or [""]
        yield from lines
        if len(rest) > MAX_RECORD_CHARS + 2:
            rest = rest[: MAX_RECORD_CHARS + 1] + rest[-1]
    if rest:
        yield rest


def _mark_damage(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\udcff", error.end


codecs.register_error(_MARK_DAMAGE, _mark_damage)
