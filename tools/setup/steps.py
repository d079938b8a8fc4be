"""What every step of the set-up uses."""

import contextlib
import fcntl
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Arguments = Sequence[str | Path]


class SetupError(Exception):
    """Something that the user has to put right."""


def private_folder() -> Path:
    """Holds all that is installed without root. Deleting it undoes the set-up."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("KETTLE_SETUP_DIR") or cache / "kettle/setup").absolute()


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    """Ends the program with a message, rather than a traceback, on what the user can put right."""
    try:
        yield
    except (SetupError, OSError) as error:
        sys.exit(f"kettle: cannot set up: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


@contextlib.contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Creates the folder, and keeps other set-ups out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def setting_up() -> Iterator[None]:
    with reporting_errors(), holding(private_folder()):
        yield


def say(text: str) -> None:
    print(f"kettle: {text}", file=sys.stderr, flush=True)


def run(arguments: Arguments, *, folder: Path | None = None, show_progress: bool = False) -> str:
    """Quiet on success. Returns what the program printed."""
    output = None if show_progress else subprocess.PIPE
    done = subprocess.run(
        arguments, cwd=folder, stdout=output, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if done.returncode != 0:
        raise SetupError(f"this failed: {shlex.join(map(str, arguments))}\n{done.stdout or ''}")
    return done.stdout or ""


def output_of(arguments: Arguments) -> str | None:
    """The program's stdout, or None if it is missing or fails."""
    try:
        done = subprocess.run(arguments, capture_output=True, text=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None
