"""Vectors as pgvector sends and takes them: a header, then big-endian floats."""

import struct
import sys
from array import array

_HEADER = struct.Struct(">HH")  # the dimensions, and a word that is unused


class Packed(bytes):
    """A parameter in pgvector's binary form."""


def pack(vector: bytes) -> Packed:
    return Packed(_HEADER.pack(len(vector) // 4, 0) + _swapped(vector))


def unpack(sent: bytes) -> bytes:
    """From what `vector_send` gives."""
    return _swapped(sent[_HEADER.size :])


def _swapped(data: bytes) -> bytes:
    floats = array("f", data)
    if sys.byteorder == "little":
        floats.byteswap()
    return floats.tobytes()
