"""What Salt's own code gets when it asks for a file client."""

import functools
import os
import pathlib
from typing import Any, List

from .calls import current


class FileClient:
    def __enter__(self) -> "FileClient":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def destroy(self) -> None:
        pass

    def cache_file(self, path: str, saltenv: str = "base", cachedir: Any = None, source_hash: Any = None, **_: Any) -> Any:
        if current().request["op"] == "render" and path.startswith("salt://"):
            return _in_place(path)
        return _call("cp.cache_file", path, saltenv, source_hash=source_hash)

    def get_file(self, path: str, dest: str = "", makedirs: bool = False, saltenv: str = "base", **_: Any) -> Any:
        return _call("cp.get_file", path, dest, saltenv=saltenv, makedirs=makedirs) if dest else self.cache_file(path, saltenv)

    def cache_dir(self, path: str, saltenv: str = "base", **kwargs: Any) -> Any:
        return _call("cp.cache_dir", path, saltenv, **kwargs)

    def file_list(self, saltenv: str = "base", prefix: str = "") -> List[str]:
        return list(_call("cp.list_master", saltenv, prefix))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"brine's file client lacks {name}")


@functools.lru_cache(maxsize=1)
def cache_folder() -> str:
    """Holds `files/SALTENV/PATH`."""
    return str(pathlib.Path(_call("cp.cache_dest", "salt://any", "base")).parents[2])


def _in_place(url: str) -> Any:
    """A renderer runs on the controller, and reads its imports where they lie. mako then looks for them in the roots."""
    call = current()
    found = call.ask("find_import", url=url)
    if not found:
        return False
    path, name = os.path.abspath(found), url[len("salt://") :].lstrip("/")
    call.opts["file_roots"][call.request["saltenv"]][:] = [path[: -len(name)]]
    return path


def _call(function: str, *args: Any, **kwargs: Any) -> Any:
    value, _ = current().ask("call", function=function, args=args, kwargs=kwargs)
    return value
