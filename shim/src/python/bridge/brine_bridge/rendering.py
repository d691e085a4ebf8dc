"""Runs one renderer of a pipe, or the template of a managed file.

A request names the `renderer`, with its `argline`, and gives the `data` so far, the file's `path`, and the
template's `variables`.
"""

import ast
import importlib
import io
import keyword
import sys
from types import ModuleType
from typing import Any, Dict

from . import dunders
from .calls import Call
from .catalog import catalog
from .failures import Failure, explain
from .link import Message
from .loader import site, why_absent

CONTEXT = ("salt", "grains", "pillar", "opts")


def render(call: Call) -> Any:
    request = call.request
    call.opts["file_roots"] = {request["saltenv"]: []}
    variables = {key: value for key, value in request["variables"].items() if not str(key).startswith("__")}
    variables.pop("saltenv", None)
    try:
        if request["renderer"] == "py":
            return _run_file(request, variables)
        return _borrowed_template(request, variables) if request["is_template"] else _renderer(request, variables)
    except (Exception, SystemExit) as error:
        raise Failure(explain(error, quote=not request["holds_secrets"])) from None


def _context() -> Message:
    return {name: dunders.ON_CONTROLLER[f"__{name}__"] for name in CONTEXT}


def _run_file(request: Message, variables: Message) -> Any:
    tree = ast.parse(request["data"], request["path"])
    # A script that is named by mistake is thus not run.
    if request["is_template"] and not any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in tree.body):
        raise Failure("a py template must define run(), which returns its text")
    names = vars(ModuleType("salt.loaded.ext.rendered"))
    names.update(variables, **dunders.ON_CONTROLLER)
    names.update(_context(), __env__=request["saltenv"], saltenv=request["saltenv"], __file__=request["path"])
    names.update(__sls__=names.get("sls", ""))
    if request["is_template"]:
        names.setdefault("context", variables)
    exec(compile(tree, request["path"], "exec"), names)
    if not callable(names.get("run")):
        raise Failure("a #!py file must define run(), which returns its data")
    return names["run"]()


def _borrowed_template(request: Message, variables: Message) -> Any:
    engine = importlib.import_module("salt.utils.templates").TEMPLATE_REGISTRY[request["renderer"]]
    given = {**variables, **_context(), "saltenv": request["saltenv"]}
    rendered = engine(io.StringIO(request["data"]), to_str=True, tmplpath=request["path"], **given)
    if not rendered["result"]:
        raise Failure(rendered["data"])
    return rendered["data"]


def _renderer(request: Message, variables: Message) -> Any:
    name = request["renderer"] + ".render"
    function = site().find("renderers", name)
    if function is None:
        raise Failure(f"the {request['renderer']} renderer is not available: {why_absent('renderers', name)}")
    if request["renderer"] == "pyobjects":
        # It would otherwise start Salt's own loader, and offer the states that load on the controller.
        site().context.setdefault("pyobjects_states", _states_by_module())
    if request["argline"]:
        variables["argline"] = request["argline"]
    data = io.StringIO(request["data"]) if isinstance(request["data"], str) else request["data"]
    sls = variables.pop("sls", "")
    try:
        rendered = function(data, request["saltenv"], sls, renderers=dunders.RENDERERS, tmplpath=request["path"], **variables)
    except BaseException:
        _forget_pyobjects()
        raise
    return rendered.getvalue() if isinstance(rendered, io.StringIO) else rendered


def _forget_pyobjects() -> None:
    """It gathers a file's states in a global, and would add those of a file that failed to the next host's."""
    if "salt.utils.pyobjects" in sys.modules:
        registry = sys.modules["salt.utils.pyobjects"].Registry
        registry.empty()
        registry.enabled = True


def _states_by_module() -> Dict[str, Dict[str, None]]:
    modules: Dict[str, Dict[str, None]] = {}
    for name in catalog.names("states"):
        module, _, function = name.partition(".")
        # Each becomes a variable, with a capital.
        if module.isidentifier() and not keyword.iskeyword(module.capitalize()):
            modules.setdefault(module, {})[function] = None
    return modules
