"""Runs compilers, and names the ways in which a quick build ends early."""

import concurrent.futures
import dataclasses
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

Environment = Mapping[bytes, bytes]
_Result = TypeVar("_Result")
_Other = TypeVar("_Other")


class SteppedAside(Exception):
    """The quick build cannot vouch for its result. The message finishes "compiled in full: ..."."""


class CompileError(Exception):
    """A program failed. The message is all that it printed."""

    def first_error(self) -> str:
        lines = str(self).splitlines()
        return next((line for line in lines if "error" in line), "".join(lines[-1:]))


class CertainError(CompileError):
    """One that a quick build met, and that the full build would meet too."""


@dataclasses.dataclass(frozen=True)
class Ran:
    output: str
    # What it would take by itself on one core, or longer.
    seconds: float


def run(
    arguments: Sequence[str | Path], folder: Path, environment: Environment | None = None
) -> Ran:
    start = time.monotonic()
    try:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise CompileError(f"{arguments[0]}: {error.strerror}") from None
    with process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise CompileError(output)
    return Ran(output, max(time.monotonic() - start, usage.ru_utime + usage.ru_stime))


def in_parallel(calls: Iterable[Callable[[], _Result]]) -> list[_Result]:
    """Waits for them all, and then raises the first one's exception, if there is one."""
    with concurrent.futures.ThreadPoolExecutor() as pool:
        futures = [pool.submit(call) for call in calls]
    return [future.result() for future in futures]


def both(first: Callable[[], _Result], second: Callable[[], _Other]) -> tuple[_Result, _Other]:
    """The same for two calls with different results."""
    with concurrent.futures.ThreadPoolExecutor() as pool:
        futures = pool.submit(first), pool.submit(second)
    return futures[0].result(), futures[1].result()


def read(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def write(path: Path, text: str) -> Path:
    path.write_bytes(os.fsencode(text))
    return path
