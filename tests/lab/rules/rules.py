"""Check the five rules that every state keeps, on lab hosts.

Test mode changes nothing; it is pending exactly when the real run acts; a second run changes nothing; drift is
repaired; an undo leaves the host as it was. With no FILE, every table is played, and every state must have a row.
README.md describes the tables.
"""

import argparse
import contextlib
import fnmatch
import hashlib
import json
import os
import random
import shlex
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml

HERE = Path(__file__).resolve().parent
VM_TABLES = HERE.parent / "vm/rules"
SUITE = os.environ.get("LAB_SUITE")
IMAGE = Path(os.environ.get("LAB_CACHE", "/var/cache/brine-lab")) / (f"image-{SUITE}" if SUITE else "image")
LAB = Path("/run/lab")
PROJECT = LAB / "project"
WRITTEN = LAB / "hosts/host1/upper"
ROOT = LAB / "hosts/host1/root"
JOURNAL = ROOT / "var/lib/brine/runs"
# Logging in writes these.
NOISE = ["var/log/*", "var/lib/systemd/*", "var/lib/sudo/*"]
# An undo leaves brine's own files.
OWN = ["var/lib/brine", "var/lib/brine/*", "var/cache/brine", "var/cache/brine/*"]
KILLED_UNDOS = 3
# The lab cannot see a virtual machine's disk, so that lists these folders itself.
ON_VM = "etc opt root srv usr/local var/lib/selinux"
PROJECT_FILES = {
    "Saltfile": f"salt-ssh:\n  config_dir: conf\n  roster_file: {LAB}/roster\n",
    "conf/master": f"root_dir: {PROJECT}\ncachedir: {PROJECT}/cache\n"
    f"file_roots: {{base: [{PROJECT}/states]}}\npillar_roots: {{base: [{PROJECT}/pillar]}}\n",
}

Result = dict[str, Any]


@dataclass
class Row:
    state: str
    args: dict[str, Any]
    setup: str = ""
    drift: str = ""
    verify: str = ""
    acts: Literal["once", "always", "never"] = "once"
    silent: bool = False
    alone: bool = False

    def __post_init__(self) -> None:
        if self.acts == "once" and not self.drift:
            raise ValueError(f"{self} needs a drift command")
        if self.silent and not self.verify:
            raise ValueError(f"{self} reports no changes, so it needs a verify command")

    def __str__(self) -> str:
        return f"{self.state} {self.args.get('name', '')}"


@dataclass
class Table:
    rows: list[Row]
    lab: str = ""
    files: dict[str, str] = field(default_factory=dict)
    setup: str = ""
    observe: str = ""
    observe_undo: str = ""
    ignore: list[str] = field(default_factory=list)
    exempt: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def load(path: Path) -> "Table":
        data = yaml.safe_load(path.read_text())
        return Table(**{**data, "rows": [Row(**row) for row in data.get("rows", [])]})


def fingerprint(path: Path) -> object:
    """A folder's times are left out, since a temporary file moves them."""
    try:
        found = path.lstat()
    except OSError:
        return None
    access = (found.st_mode, found.st_uid, found.st_gid)
    if stat.S_ISDIR(found.st_mode):
        return access, [os.getxattr(path, name) for name in os.listxattr(path) if name.startswith("system.")]
    return access, found.st_size, found.st_ctime_ns


def essence(path: Path) -> object:
    """What an undo restores: all but a file's identity and a folder's times."""
    try:
        found = path.lstat()
    except OSError:
        return None
    access = (found.st_mode, found.st_uid, found.st_gid)
    if stat.S_ISLNK(found.st_mode):
        return access, os.readlink(path)
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    if stat.S_ISREG(found.st_mode):
        return access, attributes, found.st_mtime_ns, hashlib.sha256(path.read_bytes()).hexdigest()
    return access, attributes


def written(passed_over: list[str]) -> list[str]:
    """The paths that the host has written to, without those that match a pattern."""
    names = (str(path.relative_to(WRITTEN)) for path in WRITTEN.rglob("*"))
    return [name for name in names if not any(fnmatch.fnmatch(name, pattern) for pattern in passed_over)]


def differing(before: dict[str, object], after: dict[str, object]) -> list[str]:
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))


def shims() -> list[int]:
    """This lab has process ids of its own, so these are all its own."""
    found = []
    for path in Path("/proc").glob("[0-9]*/comm"):
        try:
            found += [int(path.parent.name)] if path.read_text().startswith("shim-") else []
        except OSError:
            pass
    return found


class Player:
    """Plays one table, inside the lab."""

    kills = KILLED_UNDOS

    def __init__(self, program: str, table: Table) -> None:
        self.program, self.table = program, table
        self.chance = random.Random(13)
        self.killed = 0
        for name, text in {**PROJECT_FILES, "states/rows.sls": "", **table.files}.items():
            (PROJECT / name).parent.mkdir(parents=True, exist_ok=True)
            (PROJECT / name).write_text(text)

    def brine(self, *args: str) -> Any:
        command = [self.program, "--out=json", "--static", "host1", *args]
        done = subprocess.run(
            command, cwd=PROJECT, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        try:
            return json.loads(done.stdout)["host1"]
        except (ValueError, KeyError):
            sys.exit(f"{shlex.join(args)} gave no result:\n{done.stdout}{done.stderr}")

    def on_host(self, script: str) -> subprocess.CompletedProcess[str]:
        command = ["ssh", "-i", str(LAB / "key"), "root@10.77.0.11", f"bash -ec {shlex.quote(script)}"]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)

    def run_each(self, what: str, scripts: list[tuple[object, str]]) -> Iterator[str]:
        """Runs the scripts over one connection, and names those that fail."""
        given = [(owner, script) for owner, script in scripts if script]
        report = 'printf "%s %s\\0" {} "${{said: -300}}"'
        lines = [f"said=$(bash -ec {shlex.quote(s)} 2>&1) || {report.format(n)}" for n, (_, s) in enumerate(given)]
        if lines:
            done = self.on_host("\n".join(lines))
            done.check_returncode()
            for number, _, said in (failure.partition(" ") for failure in done.stdout.split("\0")[:-1]):
                yield f"{given[int(number)][0]}: {what} failed: {said}"

    def snapshot(self) -> dict[str, object]:
        host = {name: fingerprint(WRITTEN / name) for name in written(NOISE + self.table.ignore)}
        host = {name: found for name, found in host.items() if found != fingerprint(IMAGE / name)}
        return {**host, "what is observed": self.on_host(self.table.observe).stdout if self.table.observe else ""}

    def write_rows(self, rows: list[Row]) -> list[str]:
        """Gives their IDs."""
        sls = {f"row {n}": {row.state: [{key: value} for key, value in row.args.items()]} for n, row in enumerate(rows)}
        (PROJECT / "states/rows.sls").write_text("#!yaml\n" + yaml.safe_dump(sls, sort_keys=False))
        return list(sls)

    def apply(self, rows: list[Row], *options: str) -> list[Result]:
        ids = self.write_rows(rows)
        results = self.brine("state.apply", "rows", *options)
        if not isinstance(results, dict) or not all(isinstance(result, dict) for result in results.values()):
            sys.exit(f"the rows did not run: {results}")
        # A state's part, such as the file of a certificate, follows it under the same ID.
        by_id = {result["__id__"]: result for result in sorted(results.values(), key=lambda one: -one["__run_num__"])}
        return [by_id[name] for name in ids]

    def round(self, stage: str, rows: list[Row], acting: list[Row]) -> Iterator[str]:
        """A dry run and a real one, in which exactly the rows in `acting` must act."""
        if not rows:
            return
        before = self.snapshot()
        predicted = self.apply(rows, "test=True")
        yield from self.differences(f"{stage}: test mode", before)
        done = self.apply(rows)
        if not acting:
            yield from self.differences(f"{stage}: the real run", before)
        for row, dry, real in zip(rows, predicted, done):
            acts = row in acting
            if dry["result"] is not (None if acts else True) or (dry["changes"] and not acts):
                yield f"{row}: {stage}: test mode gave {dry['result']} {dry['changes']}: {dry['comment']}"
            if real["result"] is not True or (bool(real["changes"]) != acts and not (acts and row.silent)):
                yield f"{row}: {stage}: the real run gave {real['result']} {real['changes']}: {real['comment']}"
        yield from self.run_each(f"{stage}: verify", [(row, row.verify) for row in rows])

    def differences(self, what: str, before: dict[str, object]) -> Iterator[str]:
        if changed := differing(before, self.snapshot()):
            yield f"{what} changed the host: {', '.join(changed[:10])}"

    def substance(self) -> dict[str, object]:
        """By path, as the host sees it. What was never written to is the image's."""
        watched = written(NOISE + OWN + self.table.ignore)
        host = {name: found for name in watched if (found := essence(ROOT / name)) != essence(IMAGE / name)}
        return {**host, "what is observed": self.on_host(self.table.observe_undo or "true").stdout}

    def undoable(self, rows: list[Row]) -> list[Row]:
        """Those of which `--guard` does not warn."""
        self.write_rows(rows)
        command = [self.program, "--guard", "9", "host1", "state.apply", "rows", "mock=True"]
        said = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stderr
        lasting = said.partition("these states change: ")[2].partition("\n")[0]
        return [row for number, row in enumerate(rows) if f"row {number} (" not in lasting and row.acts != "never"]

    def kill_an_undo(self) -> bool:
        """Kills the shim once it has marked a few steps in the journal. Says whether that came before the end."""
        log = max(JOURNAL.iterdir())
        enough = log.stat().st_size + self.chance.randrange(1, 300)
        with subprocess.Popen([self.program, "host1", "state.undo"], cwd=PROJECT, stdout=subprocess.DEVNULL) as undo:
            while undo.poll() is None and not (victims := shims()):
                time.sleep(0.001)
            while undo.poll() is None and log.stat().st_size < enough:
                pass
            for pid in victims if undo.poll() is None else []:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        return undo.returncode != 0

    def undo_round(self, stage: str, rows: list[Row], kills: int) -> Iterator[str]:
        """Applies those rows that can be undone, and undoes them."""
        rows = self.undoable(rows) if rows else []
        if not rows:
            return
        before = self.substance()
        self.apply(rows)
        if self.substance() == before:
            if any(row.acts == "once" for row in rows):
                yield f"{stage}: the rows to undo changed nothing"
            return
        applied = self.snapshot()
        predicted = self.brine("state.undo", "test=True")
        yield from self.differences(f"{stage}: a dry undo", applied)
        self.killed += sum(self.kill_an_undo() for _ in range(kills))
        done = self.brine("state.undo")
        for tag, result in done.items():
            if result["result"] is not True:
                yield f"{stage}: the undo of {tag} gave {result['result']}: {result['comment']}"
        if not kills and set(predicted) != set(done):
            yield f"{stage}: a dry undo and the real one differ in {set(predicted) ^ set(done)}"
        if changed := differing(before, self.substance()):
            yield f"{stage}: the undo did not put back {', '.join(changed[:10])}"

    def cycle(self, rows: list[Row]) -> Iterator[str]:
        steady = [row for row in rows if row.acts != "always"]
        active = [row for row in rows if row.acts != "never"]
        yield from self.run_each("setup", [(row, row.setup) for row in rows])
        yield from self.undo_round("first run", rows, kills=0)
        if self.kills:
            yield from self.undo_round("first run, killed", rows, self.kills)
        yield from self.round("first run", rows, active)
        yield from self.round("second run", steady, [])
        yield from self.run_each("drift", [(row, row.drift) for row in rows])
        yield from self.undo_round("after drift", rows, kills=0)
        if self.kills:
            yield from self.undo_round("after drift, killed", rows, self.kills)
        yield from self.round("after drift", rows, active)
        yield from self.round("after repair", steady, [])

    def play(self) -> Iterator[str]:
        self.brine("state.single", "test.nop", "name=upload the shim")
        yield from self.run_each("setup", [("the table", self.table.setup)])
        yield from self.cycle([row for row in self.table.rows if not row.alone])
        for row in self.table.rows:
            if row.alone:
                yield from self.cycle([row])


class VmPlayer(Player):
    """Its undos are not killed, since the lab cannot see the processes of a virtual machine."""

    kills = 0

    def listing(self, of_all: str, of_files: str, observe: str) -> dict[str, object]:
        """The two formats are those of find's -printf."""
        find = f"find {ON_VM} -type f -printf '%p\\t{of_all} {of_files}\\n' -o -printf '%p\\t{of_all}\\n'"
        done = self.on_host(f"cd /; {find}; printf '\\0'; {observe}")
        done.check_returncode()
        files, _, observed = done.stdout.partition("\0")
        found = dict(line.split("\t", 1) for line in files.splitlines())
        kept = [name for name in found if not any(fnmatch.fnmatch(name, pattern) for pattern in self.table.ignore)]
        return {**{name: found[name] for name in kept}, "what is observed": observed}

    def snapshot(self) -> dict[str, object]:
        return self.listing("%M %U %G %Z %l", "%s %C@", self.table.observe)

    def substance(self) -> dict[str, object]:
        """The store of SELinux's policy is built anew by each change, so `observe_undo` stands for it."""
        found = self.listing("%M %U %G %Z %l", "%s %T@", self.table.observe_undo)
        return {name: value for name, value in found.items() if not name.startswith(("var/lib/selinux", "etc/selinux/default"))}


def unlisted(program: str, tables: list[Table]) -> Iterator[str]:
    covered = {name for table in tables for name in [*table.exempt, *(row.state for row in table.rows)]}
    states = Player(program, Table([])).brine("sys.list_state_functions")
    yield from (f"{state} has no row" for state in states if state not in covered)


def in_lab(program: str, options: str, *args: str) -> bool:
    lab = [str(HERE.parent / "lab"), *shlex.split(options), "--"]
    command = [*lab, sys.executable, __file__, "--bin", program, "--inside", *args]
    return subprocess.run(command, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, help="the brine program")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    args = parser.parse_args()
    program = os.path.abspath(args.bin)
    paths: list[Path] = args.files or sorted(HERE.glob("*.yaml"))
    tables = [Table.load(path) for path in paths]
    if args.inside:
        player = (VmPlayer if "--vm" in tables[0].lab else Player)(program, tables[0])
        on_vm = [Table.load(path) for path in VM_TABLES.glob("*.yaml")]
        faults = list(player.play() if args.files else unlisted(program, tables + on_vm))
        subject = f"{paths[0].stem}, with {player.killed} undos killed" if args.files else "every state has a row"
        print("FAIL" if faults else "ok  ", subject)
        print("".join(f"    {fault}\n" for fault in faults), end="")
        return bool(faults)
    passed = [in_lab(program, table.lab, str(path)) for path, table in zip(paths, tables)]
    return not (all(passed) & (bool(args.files) or in_lab(program, "")))


if __name__ == "__main__":
    sys.exit(main())
