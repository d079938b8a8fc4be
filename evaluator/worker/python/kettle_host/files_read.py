"""Notes the user's files that a submission imports or opens, since its verdict depends on them."""

import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any

import kettle_harness
from kettle_host import job

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_HOST = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep

_modules_seen = 0


def start() -> None:
    kettle_harness.call_on_open(_note_open)
    _keep_users_modules_from_bytecode()


def note_packages() -> None:
    """An installed package is known by its first file, which most often holds its version."""
    global _modules_seen
    if len(sys.modules) == _modules_seen:
        return
    _modules_seen = len(sys.modules)
    for name, module in list(sys.modules.items()):
        file = None if "." in name else getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and "-packages/" in file and not file.startswith(_HOST):
            kettle_harness.note_read(file)


def _is_users(path: str) -> bool:
    return not (path.startswith((_STANDARD_LIBRARY, _HOST)) or kettle_harness.is_system_path(path))


def _is_asked_by_user() -> bool:
    """False for what torch and Triton open for themselves, such as their caches."""
    frame: Any = sys._getframe(2)
    while frame:
        file = frame.f_code.co_filename
        if file == job.current.file:
            return True
        in_standard_library = file.startswith(_STANDARD_LIBRARY) and "-packages/" not in file
        if not in_standard_library and not file.startswith("<"):
            return _is_users(file)
        frame = frame.f_back
    return False


def _note_open(file: object, mode: object, flags: int) -> None:
    if not isinstance(file, str | bytes | os.PathLike) or not _is_asked_by_user():
        return
    path, task_folder = os.path.abspath(os.fsdecode(file)), job.current.task_folder
    if not _is_users(path) or (task_folder and path.startswith(task_folder + os.sep)):
        return
    is_read_only = flags & os.O_ACCMODE == os.O_RDONLY
    (kettle_harness.note_read if is_read_only else kettle_harness.note_written)(path)


def _keep_users_modules_from_bytecode() -> None:
    """Python trusts a .pyc while its source has the same size and time, to the second."""
    path_stats = SourceFileLoader.path_stats

    def stats_unless_users(loader: SourceFileLoader, path: str) -> Any:
        if _is_users(path):
            raise OSError("Kettle uses no bytecode for this file")
        return path_stats(loader, path)

    SourceFileLoader.path_stats = stats_unless_users  # type: ignore[assignment]
