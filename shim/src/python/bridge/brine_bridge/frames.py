"""brine's frames: two magic bytes, a length, and one value in MessagePack."""

import datetime
import io
import os
import struct
from collections.abc import Iterable, Mapping
from typing import IO, Any, List

MAGIC = b"\xb7\x1e"
MAX_LENGTH = 256 << 20
MAX_DEPTH = 100
BIG_INT = "\0int"

CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
NUMBERS = dict(zip(range(0xCA, 0xD4), (struct.Struct(">" + code) for code in "fdBHIQbhiq")))
# The kind of value, and how many bytes hold its length.
SIZED = {
    0xC4: (bytes, 1), 0xC5: (bytes, 2), 0xC6: (bytes, 4), 0xD9: (str, 1), 0xDA: (str, 2), 0xDB: (str, 4),
    0xDC: (list, 2), 0xDD: (list, 4), 0xDE: (dict, 2), 0xDF: (dict, 4),
}


def encode(message: Any) -> bytes:
    parts: List[bytes] = []
    _pack(message, parts, 0)
    body = b"".join(parts)
    if len(body) > MAX_LENGTH:
        raise ValueError(f"a value of {len(body)} bytes is above brine's limit of {MAX_LENGTH}")
    return MAGIC + struct.pack(">I", len(body)) + body


def read(stream: IO[bytes]) -> Any:
    """The next message, or None at the end of the stream."""
    header = stream.read(6)
    return _unpack(io.BytesIO(stream.read(int.from_bytes(header[2:], "big")))) if header else None


def _pack(value: Any, parts: List[bytes], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"a value nests more than {MAX_DEPTH} deep, or contains itself")
    if value is None or isinstance(value, bool):
        parts.append({None: b"\xc0", False: b"\xc2", True: b"\xc3"}[value])
    elif isinstance(value, int):
        if value.bit_length() < 64:
            parts.append(struct.pack(">Bq", 0xD3, value))
        else:
            _pack({BIG_INT: str(value)} if value.bit_length() < 128 else str(value), parts, depth)
    elif isinstance(value, float):
        parts.append(struct.pack(">Bd", 0xCB, value))
    elif isinstance(value, str):
        data = value.encode("utf-8", "surrogateescape")
        parts += struct.pack(">BI", 0xDB, len(data)), data
    elif isinstance(value, (bytes, bytearray)):
        parts += struct.pack(">BI", 0xC6, len(value)), bytes(value)
    elif isinstance(value, Mapping):
        entries = list(value.items())
        parts.append(struct.pack(">BI", 0xDF, len(entries)))
        for key, item in entries:
            _pack(key, parts, depth + 1)
            _pack(item, parts, depth + 1)
    elif isinstance(value, (datetime.date, datetime.time)):
        _pack(value.isoformat(), parts, depth)
    elif isinstance(value, os.PathLike):
        _pack(os.fspath(value), parts, depth)
    # An IP network can be iterated too, but is meant as text.
    elif isinstance(value, Iterable) and type(value).__str__ is object.__str__:
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else list(value)
        parts.append(struct.pack(">BI", 0xDD, len(items)))
        for item in items:
            _pack(item, parts, depth + 1)
    else:
        _pack(str(value), parts, depth)


def _unpack(body: IO[bytes]) -> Any:
    tag = body.read(1)[0]
    kind: type
    if tag < 0x80 or tag >= 0xE0:
        return tag if tag < 0x80 else tag - 0x100
    if tag in CONSTANTS:
        return CONSTANTS[tag]
    if tag in NUMBERS:
        return NUMBERS[tag].unpack(body.read(NUMBERS[tag].size))[0]
    if tag in SIZED:
        kind, width = SIZED[tag]
        length = int.from_bytes(body.read(width), "big")
    else:
        kind, length = (str, tag & 0x1F) if tag >= 0xA0 else (list if tag >= 0x90 else dict, tag & 0x0F)
    if kind is str:
        return body.read(length).decode()
    if kind is bytes:
        return body.read(length)
    if kind is list:
        return [_unpack(body) for _ in range(length)]
    entries = [(_unpack(body), _unpack(body)) for _ in range(length)]
    mapping = {tuple(key) if isinstance(key, list) else key: item for key, item in entries}
    return int(mapping[BIG_INT]) if BIG_INT in mapping else mapping
