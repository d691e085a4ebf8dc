"""The renderers by name, for one that hands its work on to another."""

import functools
import io
from typing import Any, Dict

from .built_in import calling
from .loader import Function, site

BUILT_IN = ("jinja", "yaml", "json", "toml")


class Renderers(Dict[str, Function]):
    def __missing__(self, name: str) -> Function:
        function = functools.partial(_render, name) if name in BUILT_IN else site().find("renderers", f"{name}.render")
        if function is None:
            raise KeyError(name)
        return function


def _render(renderer: str, data: Any, saltenv: str = "base", sls: str = "", **variables: Any) -> Any:
    text = data.read() if hasattr(data, "read") else data
    given = {**(variables.pop("context", None) or {}), **variables, "saltenv": saltenv, "sls": sls}
    for own in ("renderers", "tmplpath", "argline"):
        given.pop(own, None)
    # The line would send the text round the whole pipe again.
    if text.startswith("#!") and not text.startswith("#!/"):
        text = "\n" + text.partition("\n")[2]
    rendered = calling("slsutil.renderer")(string=text or "\n", default_renderer=renderer, **given)
    return io.StringIO(rendered) if renderer == "jinja" else rendered
