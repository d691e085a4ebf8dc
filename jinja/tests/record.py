"""Fill in real Salt's answer to each case of a JSON file. Run it with the Python of the lab's Salt."""
# mypy: disable-error-code="import-not-found"

import json
import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import salt.config
import salt.exceptions
import salt.utils.templates

Case = dict[str, Any]


def render(case: Case, root: Path) -> str:
    for name, text in case.get("files", {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, newline="")
    opts = {**salt.config.DEFAULT_MINION_OPTS, "id": "host1", "file_client": "local", "cachedir": str(root / ".cache"),
            "file_roots": {"base": [str(root)]}, "fileserver_backend": ["roots"],
            "jinja_sls_env": case.get("jinja_env", {})}
    context = {"opts": opts, "saltenv": "base", "sls": "x", "tpldir": "x", "grains": {"os": "Debian"},
               "pillar": {"app": {"port": 80}}, "salt": {"test.echo": lambda text: text}}
    return str(salt.utils.templates.render_jinja_tmpl(case["template"], context))


def answered(case: Case) -> Case:
    question = {key: value for key, value in case.items() if key not in ("expected", "error")}
    with tempfile.TemporaryDirectory() as root:
        try:
            return {**question, "expected": render(case, Path(root))}
        except salt.exceptions.SaltRenderError:
            return {**question, "error": True}


if __name__ == "__main__":
    logging.disable()
    path = Path(sys.argv[1])
    lines = [json.dumps(answered(case), ensure_ascii=False) for case in json.loads(path.read_text())]
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n")
