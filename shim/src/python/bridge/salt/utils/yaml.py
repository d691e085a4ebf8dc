"""YAML, which brine reads and writes on Python's behalf."""

from typing import Any

from brine_bridge import calls as _calls
from salt.exceptions import CommandExecutionError

# Callers name one, but there is only the safe kind.
SafeLoader = FullLoader = Loader = SaltYamlSafeLoader = SafeDumper = Dumper = None


class YAMLError(Exception):
    pass


def safe_load(stream: Any, Loader: None = None) -> Any:
    text = stream.read() if hasattr(stream, "read") else stream
    try:
        return _calls.current().ask("load_yaml", text=text.decode() if isinstance(text, bytes) else text)
    except CommandExecutionError as error:
        raise YAMLError(error) from None


def safe_dump(data: Any, stream: Any = None, Dumper: None = None, **options: Any) -> Any:
    text = _calls.current().ask("dump_yaml", data=data, options=options)
    if stream is None:
        return text
    stream.write(text)
    return None


load, dump = safe_load, safe_dump
