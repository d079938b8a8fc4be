"""Reaches a task's own files. `kettle boards` uses this too, where no worker is built."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from kettle_host import job

Arguments = Mapping[str, int | float | str | bool | list[int]]


def import_from_task_folder() -> None:
    job.current.task_folder = os.getcwd()
    # That folder has the built-in boards' `reference`, `task` and `utils`.
    host_folder = Path(__file__).parents[1]
    sys.path[:] = [os.getcwd(), *(entry for entry in sys.path if Path(entry) != host_folder)]


def as_keywords(arguments: Arguments) -> dict[str, object]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in arguments.items()}
