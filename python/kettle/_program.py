"""Finds and runs the `kettle` program that was installed with this module."""

import dataclasses
import json
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# How long an interrupted run has to end its workers and cancel its Slurm jobs.
_GRACE_SECONDS = 10


class Error(Exception):
    """Kettle could not judge the file: bad usage, an unknown board or a bad spec."""


@dataclasses.dataclass(frozen=True)
class Answer:
    exit_code: int
    stdout: str
    stderr: str

    def document(self) -> dict[str, Any]:
        try:
            document: dict[str, Any] = json.loads(self.stdout)
        except ValueError:
            raise Error(self.complaint()) from None
        return document

    def complaint(self) -> str:
        said = self.stderr.strip().removeprefix("error: ")
        return said or f"kettle ended with code {self.exit_code}"


def prefix() -> Path:
    # Not resolved: in a build folder this package is a link into the checkout.
    for folder in Path(__file__).absolute().parents:
        if (folder / "bin/kettle").is_file() and (folder / "share/kettle").is_dir():
            return folder
    raise Error(f"there is no bin/kettle above {Path(__file__).parent}: install kettle-eval again")


def run(arguments: Sequence[str]) -> Answer:
    with subprocess.Popen(
        [prefix() / "bin/kettle", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            stdout, stderr = process.communicate()
        except BaseException:
            _interrupt(process)
            raise
    return Answer(process.returncode, stdout, stderr)


def _interrupt(process: "subprocess.Popen[str]") -> None:
    process.send_signal(signal.SIGINT)
    try:
        process.communicate(timeout=_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
