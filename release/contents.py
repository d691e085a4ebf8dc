"""What every package of one build holds."""

import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

from executable import Platform, Unfit, platform_of

PROJECT = Path(__file__).resolve().parent.parent
# brine acts as these when it is started under their names.
OTHER_NAMES = ["brine-run", "brine-call"]
LICENSE_FILES = ["LICENSE", "NOTICE"]
# Where each shell looks, below `share`.
COMPLETIONS = {
    "bash": "bash-completion/completions/{}",
    "zsh": "zsh/site-functions/_{}",
    "fish": "fish/vendor_completions.d/{}.fish",
}


@dataclass(frozen=True)
class Build:
    folder: Path
    version: str
    summary: str
    license: str
    shims: list[str]
    platform: Platform
    # The time of the last commit, for every packed file, so that packing again gives the same bytes.
    timestamp: int


def read_build(folder: Path) -> Build:
    for name in ["brine", *OTHER_NAMES]:
        if not (folder / name).is_file():
            raise Unfit(f"{folder} has no {name}")
    platform = platform_of(folder / "brine")
    report = subprocess.check_output([folder / "brine", "--versions-report"], text=True).splitlines()
    manifest = tomllib.loads((PROJECT / "Cargo.toml").read_text())
    version = manifest["workspace"]["package"]["version"]
    if report[0] != f"brine {version}":
        raise Unfit(f"{folder} has {report[0]}, and this checkout is of {version}")
    shims = next(line for line in report if line.startswith("shims: "))
    return Build(
        folder=folder,
        version=version,
        summary=manifest["package"]["description"],
        license=manifest["workspace"]["package"]["license"],
        shims=shims.removeprefix("shims: ").split(", "),
        platform=platform,
        timestamp=int(subprocess.check_output(["git", "-C", PROJECT, "log", "-1", "--format=%ct"])),
    )


def manuals(build: Build) -> dict[str, bytes]:
    """The man pages and the completions, by their paths below `share`."""
    files = {}
    for name in ["brine", *OTHER_NAMES]:
        program = build.folder / name
        files[f"man/man1/{name}.1"] = subprocess.check_output([program, "--man"])
        for shell, path in COMPLETIONS.items():
            files[path.format(name)] = subprocess.check_output([program, "--completions", shell])
    return files


def write_prefix(build: Build, prefix: Path) -> None:
    """Writes `bin` and `share`, as they stand below /usr or /usr/local."""
    files = {"bin/brine": (build.folder / "brine").read_bytes()}
    for path, content in manuals(build).items():
        files[f"share/{path}"] = content
    for name in [*LICENSE_FILES, "README.md"]:
        files[f"share/doc/brine/{name}"] = (PROJECT / name).read_bytes()
    for path, content in files.items():
        (prefix / path).parent.mkdir(parents=True, exist_ok=True)
        (prefix / path).write_bytes(content)
    (prefix / "bin/brine").chmod(0o755)
    for name in OTHER_NAMES:
        (prefix / "bin" / name).symlink_to("brine")
