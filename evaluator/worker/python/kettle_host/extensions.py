"""Keeps `load_inline` builds in Kettle's cache, each under a key of all that it depends on.

An entry follows the rules of compile/build_cache.h, which also evicts it.
"""

import contextlib
import fcntl
import functools
import hashlib
import inspect
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from kettle_host import build_errors, job

_BUILD_VARIABLES = ("CC", "CXX", "CPATH", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS")
_ARCHITECTURES = "TORCH_CUDA_ARCH_LIST"


def cache_builds(cpp_extension: ModuleType) -> None:
    load_inline = cpp_extension.load_inline

    @functools.wraps(load_inline)
    def cached_load_inline(*args: Any, **kwargs: Any) -> Any:
        options = dict(inspect.signature(load_inline).bind(*args, **kwargs).arguments)
        uses_cuda = bool(options.get("cuda_sources") or options.get("with_cuda"))
        if uses_cuda:
            _prepare_for_cuda(cpp_extension.CUDA_HOME)
        if uses_cuda and not job.on_gpu:
            # Loading is left out, since it fails for a library that links the driver.
            setattr(cpp_extension, "_import_module_from_library", lambda *args: None)  # noqa: B010
        module = _build(load_inline, options, _key(options, cpp_extension.CUDA_HOME))
        if uses_cuda and not job.on_gpu:
            raise job.NeedsGpu("its load_inline extension compiled, but needs a GPU to run")
        return module

    setattr(cpp_extension, "load_inline", cached_load_inline)  # noqa: B010


def _prepare_for_cuda(cuda_home: str | None) -> None:
    if torch.version.cuda is None:
        raise job.NeedsGpu("its load_inline extension was not compiled: this torch has no CUDA")
    if cuda_home is None:
        raise RuntimeError(
            "load_inline needs nvcc: install the CUDA Toolkit "
            "(https://developer.nvidia.com/cuda-downloads), or set CUDA_HOME"
        )
    # Left unset, torch builds for the card that it sees.
    if not job.on_gpu:
        os.environ.setdefault(_ARCHITECTURES, "9.0")


def _key(options: dict[str, Any], cuda_home: str | None) -> str:
    compilers = [shutil.which(os.environ.get("CXX", "c++")), cuda_home and f"{cuda_home}/bin/nvcc"]
    parts = [
        sorted(item for item in options.items() if item[0] not in ("build_directory", "verbose")),
        [os.path.abspath(path) for path in options.get("extra_include_paths") or []],
        [(path, os.stat(path).st_mtime_ns) for path in compilers if path and os.path.exists(path)],
        [os.environ.get(name) for name in (*_BUILD_VARIABLES, _ARCHITECTURES)],
        torch.cuda.get_device_capability(),
        (torch.__file__, torch.__version__, sys.version),
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _build(load_inline: Callable[..., Any], options: dict[str, Any], key: str) -> Any:
    # A folder that the submission chose may hold headers of its own, so it builds there.
    chosen = options.get("build_directory")
    entry = Path(os.environ["KETTLE_CACHE_DIR"], "builds", key)
    with contextlib.nullcontext() if chosen else _locked(entry):
        folder = Path(chosen or entry)
        with _build_time_noted(folder), build_errors.located_in_submission(folder):
            return load_inline(**{**options, "build_directory": str(folder)})


@contextlib.contextmanager
def _build_time_noted(folder: Path) -> Iterator[None]:
    """The board builds from nothing, so a folder's longest build counts even once it is cached."""
    record, start = folder / ".kettle-seconds", time.monotonic()
    yield
    seconds = time.monotonic() - start
    with contextlib.suppress(OSError, ValueError):
        seconds = max(seconds, float(record.read_text()))
    with contextlib.suppress(OSError):
        record.write_text(str(seconds))
    job.current.cold_build_seconds += seconds


@contextlib.contextmanager
def _locked(entry: Path) -> Iterator[None]:
    while True:
        entry.mkdir(parents=True, exist_ok=True)
        try:
            lock = os.open(entry / ".lock", os.O_RDWR | os.O_CREAT, 0o644)
        except FileNotFoundError:  # Evicted just now.
            continue
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if os.fstat(lock).st_nlink > 0:
                os.utime(lock)
                # torch's own lock is a file, which a killed build leaves to block every later one.
                (entry / "lock").unlink(missing_ok=True)
                yield
                return
        finally:
            os.close(lock)
