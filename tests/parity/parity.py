"""Check brine against results recorded from real salt-ssh, each case on fresh lab hosts.

    parity check --bin target/release/brine [CASE_OR_FOLDER ...]
    parity record CASE_OR_FOLDER ...
    parity comments --bin target/release/brine CASE_OR_FOLDER ...

README.md describes the case format.
"""

import argparse
import difflib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("LAB_CACHE", "/var/cache/brine-lab"))
SALT = CACHE / "salt/bin/salt-ssh"
LAB = Path("/run/lab")
PROJECT = LAB / "project"
DEFAULT_FILES = {
    "Saltfile": "salt-ssh:\n  config_dir: conf\n  roster_file: roster\n",
    "conf/master": f"root_dir: {PROJECT}\ncachedir: {PROJECT}/cache\n"
    f"file_roots: {{base: [{PROJECT}/states]}}\npillar_roots: {{base: [{PROJECT}/pillar]}}\n",
}
TRANSPORT = "PARITY_TRANSPORT"
VOLATILE = {"start_time", "duration", "pid", "jid"}
TIMES = re.compile(r" *\d\d:\d\d:\d\d\.\d+| *\d+\.\d+ +m?s\b")


def steady(value: Any, comments: bool) -> Any:
    """Drops what differs from run to run, and turns state results into a list in run order."""
    if isinstance(value, list):
        return [steady(item, comments) for item in value]
    if not isinstance(value, dict):
        return value
    if value and all("_|-" in key and isinstance(item, dict) for key, item in value.items()):
        kept = ["result", "changes", "__sls__"] + ["comment"] * comments
        ordered = sorted(value.items(), key=lambda pair: pair[1].get("__run_num__", 0))
        return [{"state": key, **{k: steady(item.get(k), comments) for k in kept}} for key, item in ordered]
    return {k: steady(v, comments) for k, v in value.items() if k not in VOLATILE and not k.startswith("__pub_")}


def drop(value: Any, keys: list[str]) -> Any:
    if isinstance(value, list):
        return [drop(item, keys) for item in value]
    if isinstance(value, dict):
        return {k: drop(v, keys) for k, v in value.items() if k not in keys}
    return value


def comments_in(value: Any, place: str = "") -> dict[str, Any]:
    """Each state's comment, by its host and tag."""
    found: dict[str, Any] = {}
    for key, item in value.items() if isinstance(value, dict) else ():
        if "_|-" in key and isinstance(item, dict):
            found[place + key] = item.get("comment")
        else:
            found |= comments_in(item, f"{place}{key} ")
    return found


def write_files(files: dict[str, str]) -> None:
    for name, text in files.items():
        (PROJECT / name).parent.mkdir(parents=True, exist_ok=True)
        (PROJECT / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def run_step(step: dict[str, Any], program: str) -> dict[str, Any]:
    write_files(step.get("files", {}))
    if "run" in step:
        argv = [program, *([] if step.get("text") else ["--out=json", "--static"]), *shlex.split(step["run"])]
    elif "shell" in step:
        argv = ["bash", "-ec", step["shell"]]
    else:
        argv = ["ssh", "-i", str(LAB / "key"), f"root@10.77.0.{10 + step.get('number', 1)}", step["host"]]
    env = {**os.environ, "PROGRAM": program, "PYTHONWARNINGS": "ignore"}
    done = subprocess.run(argv, cwd=PROJECT, env=env, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="replace", timeout=step.get("timeout", 400), check=False)
    out: Any = TIMES.sub(" <time>", done.stdout).splitlines()
    comments = {}
    if "run" in step and not step.get("text"):
        try:
            returned = json.loads(done.stdout)
            comments = comments_in(returned)
            out = drop(steady(returned, step.get("comments", False)), step.get("ignore", []))
        except ValueError:
            pass
    return {"exit": done.returncode, "out": out, "comments": comments, "printed": done.stdout + done.stderr}


def lend_extensions() -> None:
    """salt-ssh packs the extensions that it can import, and their libraries only if they are named."""
    os.environ["PYTHONPATH"] = str(CACHE / "extensions")
    with (PROJECT / "conf/master").open("a") as config:
        config.write("thin_extra_mods: docker,pymysql,sqlparse\n")


def through_transport(program: str, transport: str) -> str:
    """The program and its runner as scripts that add the flag, which then holds whatever config a step uses."""
    folder = LAB / "through"
    folder.mkdir()
    for suffix in ("", "-run"):
        script = folder / f"brine{suffix}"
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(program + suffix)} --transport {transport} "$@"\n')
        script.chmod(0o755)
    (folder / "brine-call").symlink_to(f"{program}-call")
    return str(folder / "brine")


def play(path: Path, program: str) -> list[dict[str, Any]]:
    """Runs inside the lab."""
    case = yaml.safe_load(path.read_text())
    write_files({"roster": (LAB / "roster").read_text(), **DEFAULT_FILES, **case.get("files", {})})
    thin, kept = PROJECT / "cache/thin", CACHE / "salt-thin"
    is_salt = program.endswith("salt-ssh")
    if is_salt and case.get("extensions"):
        lend_extensions()
        kept = CACHE / "salt-thin-with-extensions"
    if is_salt and kept.exists():  # Salt takes many seconds to build this archive.
        shutil.copytree(kept, thin)
    if transport := os.environ.get(TRANSPORT):
        program = through_transport(program, transport)
    results = [run_step(step, program) for step in case["steps"]]
    if is_salt and thin.exists() and not kept.exists():
        shutil.copytree(thin, kept, dirs_exist_ok=True)
    return results


def play_in_lab(path: Path, program: str) -> list[dict[str, Any]]:
    options = shlex.split(yaml.safe_load(path.read_text()).get("lab", ""))
    command = [str(HERE.parent / "lab/lab"), *options, "--", sys.executable, __file__, "play", "--bin", program, str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr[-600:])
    return json.loads(done.stdout)


def is_stated(step: dict[str, Any]) -> bool:
    """Whether the step states its own expectation instead of using the recording."""
    return any(key in step for key in ("expect", "contains", "lacks", "exit"))


def faults(step: dict[str, Any], got: dict[str, Any], recorded: dict[str, Any] | None) -> list[str]:
    wanted = {"exit": step.get("exit", 0), "out": step.get("expect")} if is_stated(step) else recorded
    if wanted is None:
        return ["nothing is recorded for this step"]
    exit_code = wanted["exit"]
    found = []
    if not (got["exit"] != 0 if exit_code == "nonzero" else got["exit"] == exit_code):
        found.append(f"exit status {got['exit']}, expected {exit_code}: {got['printed'][-400:]}")
    found += [f"output lacks {text!r}" for text in step.get("contains", []) if text not in got["printed"]]
    found += [f"output holds {text!r}" for text in step.get("lacks", []) if text in got["printed"]]
    if "expect" in step or not is_stated(step):
        a, b = (json.dumps(v, indent=1, sort_keys=True, ensure_ascii=False).splitlines() for v in (wanted["out"], got["out"]))
        if a != b:
            found.append("\n".join(list(difflib.unified_diff(a, b, "expected", "got", lineterm=""))[:50]))
    found += [f"{state} says {got['comments'].get(state)!r}, expected {comment!r}"
              for state, comment in wanted.get("comments", {}).items() if got["comments"].get(state) != comment]
    return found


def save(recording: Path, steps: list[Any]) -> None:
    recording.write_text(json.dumps(steps, indent=1, sort_keys=True, ensure_ascii=False) + "\n")


def add_comments(path: Path, program: str) -> list[str]:
    """Adds to a recording the comments that Salt and the program word alike, and changes nothing else in it."""
    recording = path.with_suffix(".json")
    if not recording.exists() or "_|-" not in recording.read_text():
        return []
    try:
        salts, ours = play_in_lab(path, str(SALT)), play_in_lab(path, program)
    except RuntimeError as error:
        return [f"did not finish: {error}"]
    recorded = json.loads(recording.read_text())
    for step, salt, our in zip(recorded, salts, ours):
        alike = {state: text for state, text in salt["comments"].items() if text and our["comments"].get(state) == text}
        if step and alike:
            step["comments"] = alike
    save(recording, recorded)
    return []


def judge(path: Path, program: str, record: bool) -> list[str]:
    steps, recording = yaml.safe_load(path.read_text())["steps"], path.with_suffix(".json")
    try:
        results = play_in_lab(path, program)
    except RuntimeError as error:
        return [f"did not finish: {error}"]
    if record and not all(map(is_stated, steps)):
        kept = [None if is_stated(s) else {"exit": r["exit"], "out": r["out"]} for s, r in zip(steps, results)]
        save(recording, kept)
    recorded = json.loads(recording.read_text()) if recording.exists() else [None] * len(steps)
    if len(recorded) != len(steps):
        return ["the recording has another number of steps than the case"]
    return [f"step {number} ({(step.get('run') or step.get('host') or step['shell']).strip()[:70]}): {fault}"
            for number, (step, got, want) in enumerate(zip(steps, results, recorded), 1)
            for fault in faults(step, got, want)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["check", "record", "comments", "play"])
    parser.add_argument("--bin", default=str(SALT), help="the program (default: salt-ssh)")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--transport", help="give brine this flag, and skip the cases about another client")
    parser.add_argument("cases", nargs="*", type=Path, default=[HERE / "cases"])
    args = parser.parse_intermixed_args()
    program = os.path.abspath(args.bin)
    if args.action == "play":
        print(json.dumps(play(args.cases[0], program)))
        return 0
    if not os.access(program, os.X_OK):
        sys.exit(f"parity: {args.bin} is not there")
    paths = [p.resolve() for given in args.cases for p in (sorted(given.rglob("*.yaml")) if given.is_dir() else [given])]
    if args.transport:
        os.environ[TRANSPORT] = args.transport
        paths = [path for path in paths if yaml.safe_load(path.read_text()).get("transport") in (None, args.transport)]
    failed = 0
    work = add_comments if args.action == "comments" else partial(judge, record=args.action == "record")
    with ThreadPoolExecutor(args.jobs) as pool:
        for path, found in zip(paths, pool.map(lambda p: work(p, program), paths)):
            failed += bool(found)
            print("FAIL" if found else "ok  ", f"{path.parent.name}/{path.stem}", flush=True)
            for fault in found:
                print("    " + fault.replace("\n", "\n    "))
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
