"""The one job that this process runs."""

import dataclasses
import os

import torch


@dataclasses.dataclass
class Job:
    file: str = ""
    source: str = ""
    reference: str = ""
    cold_build_seconds: float = 0


class NeedsGpu(BaseException):
    """Ends a run on the CPU as `not-run`. Not an Exception, so no fallback path swallows it."""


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
