"""Text and bytes."""

import contextlib
import difflib
import fnmatch
import re
import unicodedata
from typing import Any, Optional


def to_bytes(s: Any, encoding: Optional[str] = None, errors: str = "strict") -> bytes:
    if isinstance(s, (bytes, bytearray)):
        return bytes(s)
    return to_str(s).encode(encoding or "utf-8", errors)


def to_str(s: Any, encoding: Optional[str] = None, errors: str = "strict", normalize: bool = False) -> str:
    if not isinstance(s, (str, bytes, bytearray)):
        raise TypeError(f"expected text or bytes, not {type(s).__name__}")
    text = s if isinstance(s, str) else s.decode(encoding or "utf-8", errors)
    return unicodedata.normalize("NFC", text) if normalize else text


to_unicode = to_str


def to_num(text: Any) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return text


def to_none(text: Any) -> Any:
    return text if str(text).strip() else None


def is_quoted(value: Any) -> str:
    """The quote around it, or empty text."""
    return value[0] if isinstance(value, str) and value[:1] in ("'", '"') and value[0] == value[-1] else ""


def dequote(value: Any) -> Any:
    return value[1:-1] if is_quoted(value) else value


def is_hex(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(0[xX])?[0-9a-fA-F]+", value))


def is_binary(data: Any) -> bool:
    if not data or not isinstance(data, (str, bytes)):
        return False
    text = to_str(data, errors="replace")
    return "\0" in text or len(re.findall("[\x01-\x07\x0b\x0e-\x1f\ufffd]", text)) > 0.3 * len(text)


def contains_whitespace(text: str) -> bool:
    return any(character.isspace() for character in text)


def expr_match(line: str, expr: str) -> bool:
    """Whether it matches as a glob or as a regular expression."""
    try:
        return fnmatch.fnmatch(line, expr) or bool(re.fullmatch(expr, line))
    except re.error:
        return False


def get_diff(a: Any, b: Any, *args: Any, **kwargs: Any) -> str:
    old, new = (side.splitlines(True) if isinstance(side, (str, bytes)) else side for side in (a, b))
    return "".join(difflib.unified_diff([to_str(line) for line in old], [to_str(line) for line in new], *args, **kwargs))


def camel_to_snake_case(camel_input: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", camel_input).lower()


def snake_to_camel_case(snake_input: str, uppercamel: bool = False) -> str:
    first, *rest = snake_input.split("_")
    return (first.capitalize() if uppercamel else first) + "".join(word.capitalize() for word in rest)
