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
# Bytes that Windows-1252 lacks or text hardly uses, and runs that mean another script's code page.
_NOT_WESTERN = re.compile(rb"[\x81\x8d\x8f\x90\x9d\xff]|[\xc0-\xfe]{4}|[\x80-\xfe]{6}")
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
    return Encoding(_wide_codec(sample[:4096]) or _narrow_codec(sample))


def _wide_codec(sample: bytes) -> str | None:
    """Without a mark, UTF-16 and UTF-32 show by where the zero bytes of their ASCII characters fall."""
    zeros = [sample[offset::4].count(0) / max(1, len(sample[offset::4])) for offset in range(4)]
    if zeros[3] == 1 and zeros[2] > 0.5 > zeros[0]:
        return "utf-32-le"
    if zeros[0] == 1 and zeros[1] > 0.5 > zeros[3]:
        return "utf-32-be"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if max(even, odd) > max(0.1, 4 * min(even, odd)):
        codec = "utf-16-le" if odd > even else "utf-16-be"
        # A stray NUL in a short UTF-8 file leans one way too, but makes no wide ASCII characters.
        if len(re.findall("[\n -~]", sample.decode(codec, "replace"))) >= max(2, len(sample) // 40):
            return codec
    return None


def _narrow_codec(sample: bytes) -> str:
    text = sample.decode("utf-8", "surrogateescape")
    # Windows-1252 text is almost never valid UTF-8 by chance, so a few valid characters settle it.
    mostly_invalid = len(_UNDECODED.findall(text)) > 20 * len(_DECODED.findall(text))
    return "cp1252" if mostly_invalid and not _NOT_WESTERN.search(sample) else "utf-8"


def decode(blocks: Iterable[bytes]) -> Iterator[str]:
    """The text of a stream. Bytes that do not decode become marks that `is_damaged` finds."""
    blocks = iter(blocks)
    block = next(blocks, b"")
    codec, bom = detect_encoding(block)
    if codec == "utf-8" and not bom:
        # ASCII reads alike in both narrow encodings, so the first other bytes decide.
        while block and block.isascii():
            yield block.decode()
            block = next(blocks, b"")
        block += next(blocks, b"")
        codec = _narrow_codec(block)
    decoder = codecs.getincrementaldecoder(codec)(_MARK_DAMAGE)
    yield from filter(None, map(decoder.decode, chain([block[len(bom) :]], blocks)))
    if rest := decoder.decode(b"", final=True):
        yield rest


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
