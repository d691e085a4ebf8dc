"""Play the cases beside this file against the real vault, sops and age. Run it inside the lab:

    lab --hosts 2 -- secrets/check BRINE [CASE...]

A case has `files` and `steps`, as in tests/projects. A step's `reads` counts the reads of paths in Vault's audit log.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

WORK = Path("/run/lab/secrets")
AUDIT = WORK / "audit.log"
CACHE = os.environ.get("LAB_CACHE", "/var/cache/brine-lab")
TOOLS = Path(CACHE) / "secret-tools/bin"
BRINE = os.path.abspath(sys.argv[1])
TOKEN = "lab-root-token"
PLAIN, TLS = "127.0.0.1:8200", "127.0.0.1:8300"
DEFAULT_FILES = {
    "Saltfile": "salt-ssh: {config_dir: .}\n",
    "master": "root_dir: .\nfile_roots: {base: [states]}\npillar_roots: {base: [pillar]}\n",
}
# `admin` and `admin_tls` run vault with the root token, which brine gets only where a case gives it.
PRELUDE = f"""
    admin() {{ VAULT_ADDR=http://{PLAIN} VAULT_TOKEN={TOKEN} vault "$@"; }}
    admin_tls() {{ VAULT_ADDR=https://{TLS} VAULT_TOKEN={TOKEN} VAULT_CACERT={WORK}/vault-ca.pem vault "$@"; }}
"""


def shell(script: str, folder: Path) -> subprocess.CompletedProcess[str]:
    variables = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), "XDG_CONFIG_HOME": str(folder), "PROGRAM": BRINE}
    variables["LAB_CACHE"] = CACHE
    words = ["bash", "-euo", "pipefail", "-c", PRELUDE + script]
    return subprocess.run(words, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


def start_vault(address: str, *options: str) -> subprocess.Popen[bytes]:
    words = ["vault", "server", *options, "-dev-no-store-token", f"-dev-root-token-id={TOKEN}", f"-dev-listen-address={address}"]
    return subprocess.Popen(words, cwd=WORK, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def wait_for(script: str) -> None:
    deadline = time.monotonic() + 60
    while (done := shell(script, WORK)).returncode:
        assert time.monotonic() < deadline, done.stderr
        time.sleep(0.2)


def requests_since(offset: int) -> Counter[str]:
    entries = map(json.loads, AUDIT.read_bytes()[offset:].splitlines())
    return Counter(entry["request"]["path"] for entry in entries if entry["type"] == "request")


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def fault_of(step: dict[str, Any], folder: Path) -> str | None:
    write_files(folder, step.get("files", {}))
    offset = AUDIT.stat().st_size
    script = step.get("shell") or f'{step.get("env", "")} "$PROGRAM" --out=json --static {step["run"]}'
    done = shell(script, folder)
    printed = done.stdout + done.stderr

    faults = []
    if done.returncode != step.get("exit", 0):
        faults.append(f"ended with {done.returncode}")
    elif "expect" in step and step["expect"] != (json.loads(done.stdout) if "run" in step else done.stdout.splitlines()):
        faults.append(f"expected {step['expect']}")
    faults += [f"lacks {text!r}" for text in step.get("contains", []) if text not in printed]
    faults += [f"holds {text!r}" for text in [TOKEN, *step.get("lacks", [])] if text in printed]
    seen = requests_since(offset)
    faults += [f"read {path} {seen[path]} times" for path, count in step.get("reads", {}).items() if seen[path] != count]
    return f"{script.strip()}\n{'; '.join(faults)}\n{printed[:3000]}" if faults else None


def play(path: Path) -> bool:
    case = yaml.safe_load(path.read_text())
    folder = WORK / path.stem
    write_files(folder, {**DEFAULT_FILES, "roster": Path("/run/lab/roster").read_text(), **case.get("files", {})})
    faults = [fault for step in case["steps"] if (fault := fault_of(step, folder))]
    print(f"{'FAIL' if faults else 'ok  '} {path.stem}: {case['about']}", *faults, sep="\n", flush=True)
    return not faults


def main() -> int:
    os.environ["PATH"] += f":{TOOLS}"
    if missing := [name for name in ["vault", "sops", "age", "age-keygen"] if not shutil.which(name)]:
        print(f"SKIPPED secret stores: no {', '.join(missing)}; put them on PATH, or run tests/lab/setup with micromamba there")
        return 0

    WORK.mkdir()
    servers = [start_vault(PLAIN, "-dev"), start_vault(TLS, "-dev-tls", f"-dev-tls-cert-dir={WORK}")]
    try:
        wait_for("admin kv put secret/ready a=b; admin_tls kv put secret/ready a=b")
        wait_for(f"admin audit enable file file_path={AUDIT}")
        cases = [Path(name) for name in sys.argv[2:]] or sorted(Path(__file__).parent.glob("*.yaml"))
        passed = [play(path) for path in cases]
    finally:
        for server in servers:
            server.kill()
            server.wait()
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
