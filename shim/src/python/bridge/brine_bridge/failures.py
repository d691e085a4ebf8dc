"""How a fault in a module's code is told."""

import os
import traceback
from typing import Dict

# Holds the bridge, and the site's `_modules` and the like.
FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
BRIDGE = os.path.join(FOLDER, "brine_bridge", "")

# How messages name the files and folders of this machine.
labels: Dict[str, str] = {}
# Why a package that `python_packages` has cannot be imported here.
unusable: Dict[str, str] = {}
# Why the package in a folder may fail here.
doubts: Dict[str, str] = {}


class Failure(Exception):
    """Its message says all, and needs no traceback."""


class BadArguments(Failure):
    pass


class Declined(Failure):
    """A module's `__virtual__` said that it is not for this host."""


def explain(error: BaseException, quote: bool = True) -> str:
    """The exception, then the traceback without the bridge's frames. Without `quote` it shows no source text."""
    if isinstance(error, Failure):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename:
        lines = [f"{type(error).__name__}: {error.msg}", f'  File "{error.filename}", line {error.lineno}']
    else:
        lines = [f"{type(error).__name__}: {error}"]
    if isinstance(error, ImportError) and str(error.name).partition(".")[0] in unusable:
        lines[0] += f" ({unusable[str(error.name).partition('.')[0]]})"
    frames = traceback.extract_tb(error.__traceback__)
    places = [frame.filename for frame in frames] + [str(getattr(error, "filename", ""))]
    lines[0] += "".join(f" ({doubt})" for folder, doubt in doubts.items() if any(place.startswith(folder) for place in places))
    own = [frame for frame in frames if not frame.filename.startswith((BRIDGE, "<frozen "))]
    if own:
        lines.append("Traceback (most recent call last):")
    for frame in own[-30:]:
        lines.append(f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}')
        if quote and frame.line:
            lines.append(f"    {frame.line}")
    text = "\n".join(lines)
    for path, label in list(labels.items()):
        text = text.replace(path, label)
    return text.replace(os.path.join(FOLDER, "_"), "salt://_")
