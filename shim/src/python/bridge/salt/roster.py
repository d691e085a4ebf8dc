"""What a roster module needs of Salt's own rosters."""

import os
from typing import Any, Mapping


def get_roster_file(options: Mapping[str, Any]) -> str:
    path = str(options["roster_file"])
    if not os.path.isfile(path):
        raise OSError(f"the roster file {path} does not exist")
    return path
