"""Runs `kettle` for the scripts that compare it with the official harness."""

import argparse
import contextlib
import dataclasses
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# The ways to evaluate a file, and the options that choose them.
OFFICIAL, COLD, WARM = "official", "cold", "warm"
_OPTIONS = {OFFICIAL: ["--engine", "official"], COLD: ["--cold"], WARM: []}

# What a person takes over the quickest of edits. Spares get ready meanwhile.
PAUSE_SECONDS = 3


@dataclasses.dataclass
class Run:
    result: dict[str, Any]
    seconds: float

    def phase(self, name: str) -> dict[str, Any]:
        """Empty if that phase never ran."""
        return self.result["runs"].get(name, {}).get("run") or {}


@dataclasses.dataclass
class Kettle:
    program: Path
    problems: Path | None
    scratch: Path
    # Set for one that neither waits for its turn on the GPU nor shares its warm workers.
    own_folder: Path | None = None

    @contextlib.contextmanager
    def unqueued(self) -> Iterator["Kettle"]:
        """For runs whose times do not matter, so that many can go at once."""
        kettle = dataclasses.replace(self, own_folder=Path(tempfile.mkdtemp(dir=self.scratch)))
        try:
            yield kettle
        finally:
            kettle.command("stop")

    def environment(self) -> dict[str, str]:
        """Warm workers and builds of its own, so that a user's neither help nor are disturbed."""
        own = {
            "KETTLE_RUNTIME_DIR": self.scratch / "run",
            "KETTLE_CACHE_DIR": self.scratch / "cache",
            "KETTLE_DATA_DIR": self.scratch / "data",
            # Some machines keep no bytecode, which triples the official harness's times.
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX") or self.scratch / "pyc",
        }
        if self.own_folder:
            own |= {"KETTLE_RUNTIME_DIR": self.own_folder, "KETTLE_LOCK_DIR": self.own_folder}
        dropped = ("KETTLE_PROBLEMS", "PYTHONDONTWRITEBYTECODE")
        inherited = {k: v for k, v in os.environ.items() if k not in dropped}
        return inherited | {name: str(path) for name, path in own.items()}

    def command(self, *arguments: str | Path, **variables: str) -> tuple[str, float]:
        """Its stdout, and the wall time that it took."""
        start = time.perf_counter()
        done = subprocess.run(
            [self.program, *arguments],
            env=self.environment() | variables,
            capture_output=True,
            text=True,
        )
        return done.stdout, time.perf_counter() - start

    def evaluate(
        self,
        way: str,
        mode: str,
        file: Path,
        *arguments: str,
        may_run_cold: bool = False,
        **variables: str,
    ) -> Run:
        options = [*_OPTIONS[way], *arguments]
        if way == OFFICIAL:
            options += ["--problems", str(self.problems), "--no-explain"]
        if "__" in file.name:
            options += ["--board", file.name.partition("__")[0]]
        output, seconds = self.command(mode, file, *options, "--json", "-", **variables)
        run = Run(json.loads(output), seconds)
        ran_cold = [p for p in run.result["runs"].values() if p["run"] and not p["warm"]]
        if way == WARM and ran_cold and not may_run_cold:
            raise RuntimeError(f"{file.name} did not run warm: {run.result['notices']}")
        return run


def common_options(
    description: str | None, *, needs_upstream: bool = True
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--kettle", type=Path, default=ROOT / "tools/kettle", help="the program")
    if needs_upstream:
        parser.add_argument(
            "--problems", type=Path, required=True, help="gpu-mode/reference-kernels"
        )
        parser.add_argument(
            "--submissions", type=Path, required=True, help="a tree of BOARD__NAME.py files"
        )
    return parser


@contextlib.contextmanager
def isolated_kettle(options: argparse.Namespace) -> Iterator[Kettle]:
    with tempfile.TemporaryDirectory(prefix="kettle-measure-") as scratch:
        kettle = Kettle(
            options.kettle.absolute(), getattr(options, "problems", None), Path(scratch)
        )
        try:
            yield kettle
        finally:
            kettle.command("stop")


def find_submission(folder: Path, name: str) -> Path:
    if found := next(folder.rglob(f"*__{name}.py"), None):
        return found
    raise SystemExit(f"there is no BOARD__{name}.py under {folder}")


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(cells)
    print("|---" * len(cells) + "|")
