"""YAML."""

from typing import Any

from salt.utils import yaml

from . import DeserializationError


def deserialize(stream_or_string: Any) -> Any:
    try:
        return yaml.safe_load(stream_or_string)
    except yaml.YAMLError as error:
        raise DeserializationError(error) from None


def serialize(obj: Any, **options: Any) -> str:
    text = yaml.safe_dump(obj, **{"allow_unicode": False, "sort_keys": True, **options})
    return text[: -len("\n...\n") if text.endswith("\n...\n") else -1]
