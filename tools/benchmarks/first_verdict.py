"""Times the way from a fresh environment to a first answer, against release 1's `pip install`.

Run it with a Python that has torch, in a git checkout, on the wheel that tools/wheel made. It exits
with 1 if a goal is missed.
"""

import argparse
import dataclasses
import os
import resource
import shutil
import site
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from kettle_runs import ROOT

RELEASE_1 = "2398b87"
KERNEL = ROOT / "submissions/vectorsum_v2/starter.py"
STATIC_GOAL_SECONDS = 15
RATIO_GOAL = 0.5

Command = Sequence[str | Path]


@dataclasses.dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float


def timed(label: str, commands: Sequence[Command], variables: dict[str, str]) -> Cost:
    def cpu_seconds() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    start, cpu_start = time.monotonic(), cpu_seconds()
    for command in commands:
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    cost = Cost(time.monotonic() - start, cpu_seconds() - cpu_start)
    print(f"{label:58} {cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} s of CPU", flush=True)
    return cost


def fresh_environment(folder: Path, *, with_torch: bool) -> tuple[Path, dict[str, str]]:
    """Its bin/, and variables that give it a cache of its own."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    variables = {k: v for k, v in os.environ.items() if not k.startswith("KETTLE_")}
    for name in "CACHE", "DATA", "RUNTIME":
        variables[f"KETTLE_{name}_DIR"] = str(folder / name.lower())
    if with_torch:
        [packages] = folder.glob("lib/*/site-packages")
        (packages / "outer.pth").write_text("\n".join(site.getsitepackages()))
    else:
        variables["PATH"] = str(folder / "bin")  # It has no compiler.
    return folder / "bin", variables


def install(programs: Path, source: Path) -> Command:
    return [programs / "python", "-m", "pip", "install", "--no-cache-dir", source]


def first_verdict(label: str, source: Path, folder: Path) -> Cost:
    programs, variables = fresh_environment(folder, with_torch=True)
    # Cold, since a warm worker is no child of this process, and its CPU time would be missed.
    test: Command = [programs / "kettle", "test", KERNEL, "--cold"]
    return timed(label, [install(programs, source), test], variables)


def unpack(commit: str, folder: Path) -> Path:
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, commit], check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder)
    return folder


def measure(wheel: Path, scratch: Path, *, from_source: bool) -> bool:
    programs, variables = fresh_environment(scratch / "bare", with_torch=False)
    assert not shutil.which("c++", path=variables["PATH"])
    static = timed(
        "the wheel and `check --static`, with no torch or compiler",
        [install(programs, wheel), [programs / "kettle", "check", "--static", KERNEL]],
        variables,
    )
    now = first_verdict("the wheel and a first verdict", wheel, scratch / "wheel")
    if from_source:
        first_verdict("`pip install .` and a first verdict", ROOT, scratch / "source")

    programs, variables = fresh_environment(scratch / "old", with_torch=True)
    old_source = unpack(RELEASE_1, scratch / "release-1")
    before = timed("release 1's `pip install .` alone", [install(programs, old_source)], variables)
    ratio = now.seconds / before.seconds
    print(f"ratio {ratio:.2f}, and {now.cpu_seconds / before.cpu_seconds:.2f} in CPU time")
    return static.seconds < STATIC_GOAL_SECONDS and ratio < RATIO_GOAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--from-source", action="store_true", help="also time `pip install .`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kettle-benchmark-") as scratch:
        met = measure(options.wheel.resolve(), Path(scratch), from_source=options.from_source)
    sys.exit(0 if met else "a goal is missed")


if __name__ == "__main__":
    main()
