"""The one job that this process runs."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator

import torch


@dataclasses.dataclass(frozen=True)
class StandInGpu:
    """The GPU that a submission is for, as `torch.cuda.get_device_properties` describes one."""

    name: str = ""
    major: int = 0
    minor: int = 0
    multi_processor_count: int = 0
    max_threads_per_multi_processor: int = 0
    shared_memory_per_block_optin: int = 0
    total_memory: int = 0
    L2_cache_size: int = 0
    shared_memory_per_block: int = 48 << 10
    regs_per_multiprocessor: int = 64 << 10
    max_threads_per_block: int = 1024
    warp_size: int = 32

    @property
    def shared_memory_per_multiprocessor(self) -> int:
        """From Ampere on, CUDA keeps 1 KiB of it for each block."""
        return self.shared_memory_per_block_optin + (1024 if self.major >= 8 else 0)


@dataclasses.dataclass
class Job:
    file: str = ""
    source: str = ""
    reference: str = ""
    target: StandInGpu = StandInGpu()
    # Whether `target` only stands in for one of AMD's.
    is_for_amd: bool = False
    # These four are protocol/job.h's `Shortcuts`.
    shares_objects: bool = False
    reuses_work: bool = False
    draws_on_gpu: bool = False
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


class TaskError(Exception):
    """Raised from an exception that is the fault of the task's own code."""

    def __init__(self, exit_code: int) -> None:
        super().__init__("the task's own code failed")
        self.exit_code = exit_code


class NativeError(Exception):
    """Carries a native submission's failure, and its exit code, through a task's Python."""

    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(message)
        self.exit_code = exit_code


# Exit codes, from support/error.h.
ERROR, USAGE_ERROR, NOT_RUN, CUDA_ERROR, BAD_SPEC = 1, 2, 4, 110, 113

current = Job()

# The supervisor shows each worker exactly one GPU, or none.
visible_gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "")
on_gpu = bool(visible_gpu)
# Such a worker has a server of its own, since Triton decides on import whether it interprets.
is_dry_run = os.environ.get("KETTLE_DRY_RUN") == "1"


def started_device() -> str:
    """The job's device, with torch's Python side initialised for it."""
    if not on_gpu:
        return "meta" if is_dry_run else "cpu"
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
