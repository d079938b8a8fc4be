"""The one job that this process runs."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator

import torch


@dataclasses.dataclass
class Job:
    file: str = ""
    source: str = ""
    reference: str = ""
    # These three are protocol/job.h's `Shortcuts`.
    shares_objects: bool = False
    reuses_work: bool = False
    variants_key: str = ""
    only_lists_variants: bool = False
    is_timed: bool = False
    report_compiling: Callable[[str, bool], None] = print
    report_notice: Callable[[str], None] = print
    # Where a task's own files are, if it has any.
    task_folder: str = ""
    cold_build_seconds: float = 0


class NeedsGpu(BaseException):
    """Ends a run on the CPU as `not-run`. Not an Exception, so no fallback path swallows it."""


class MachineError(BaseException):
    """Ends a run as a usage error: the fault is this machine's, and no fallback may hide it."""


class CaughtError(Exception):
    """Stands for an exception that the eval script would catch, and report as a failed case."""


class NativeError(Exception):
    """Carries a native submission's failure, and its exit code, through a task's Python."""

    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(message)
        self.exit_code = exit_code


# Exit codes, from support/error.h.
ERROR, USAGE_ERROR, NOT_RUN, CUDA_ERROR = 1, 2, 4, 110

current = Job()

# The supervisor shows each worker exactly one GPU, or none.
visible_gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "")
on_gpu = bool(visible_gpu)


def started_device() -> str:
    """The job's device, with torch's Python side initialised for it."""
    if not on_gpu:
        return "cpu"
    torch.cuda.init()  # type: ignore[no-untyped-call]
    return "cuda:0"


_waits: list[tuple[str, bool]] = []


@contextlib.contextmanager
def waiting_for(compiler: str, *, is_extra: bool = False) -> Iterator[None]:
    """Tells the user, as in "compiling cuda.cu". Such blocks can nest, and run side by side.

    Work that the board would not do `is_extra`, and does not count towards a timeout.
    """
    _waits.append((compiler, is_extra))
    current.report_compiling(compiler, is_extra)
    try:
        yield
    finally:
        _waits.remove((compiler, is_extra))
        current.report_compiling(*[("", False), *_waits][-1])
