"""JSON."""

import json
from typing import Any

from . import DeserializationError, SerializationError


def deserialize(stream_or_string: Any, **options: Any) -> Any:
    try:
        return json.loads(stream_or_string.read() if hasattr(stream_or_string, "read") else stream_or_string, **options)
    except ValueError as error:
        raise DeserializationError(error) from None


def serialize(obj: Any, **options: Any) -> str:
    try:
        return json.dumps(obj, **options)
    except (TypeError, ValueError) as error:
        raise SerializationError(error) from None
