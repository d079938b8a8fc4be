"""What `from utils import ...` offers on the built-in boards, over Kettle's own checker."""

import functools
import os
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import kettle_harness
from kettle_host import job

_Reference = Callable[[Any], torch.Tensor]


def set_seed(seed: int = 42) -> None:
    for seed_one_library in (random.seed, np.random.seed, torch.manual_seed):
        seed_one_library(seed)


def get_device(use_cuda: bool = True) -> torch.device:
    return torch.device("cuda" if use_cuda and job.on_gpu else "cpu")


def verbose_allclose(
    received: torch.Tensor,
    expected: torch.Tensor,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    max_print: int = 5,
) -> list[str]:
    return kettle_harness.list_mismatches(received, expected, (rtol, atol), max_print)


def verbose_allequal(
    received: torch.Tensor, expected: torch.Tensor, max_print: int = 5
) -> list[str]:
    return kettle_harness.list_mismatches(received, expected, None, max_print)


def match_reference(
    data: Any, output: torch.Tensor, reference: _Reference, rtol: float = 1e-5, atol: float = 1e-8
) -> tuple[bool, str]:
    message = kettle_harness.mismatch_message(verbose_allclose(output, reference(data), rtol, atol))
    return not message, message


def make_match_reference(
    reference: _Reference, rtol: float = 1e-5, atol: float = 1e-8
) -> Callable[[Any, torch.Tensor], tuple[bool, str]]:
    return functools.partial(match_reference, reference=reference, rtol=rtol, atol=atol)


class DeterministicContext:
    """As `ReferenceSettings` in worker/tasks/built_in/reference.h."""

    def __enter__(self) -> "DeterministicContext":
        cudnn = torch.backends.cudnn
        self._outside = cudnn.allow_tf32, cudnn.deterministic
        self._apply(False, True, mode=True)
        return self

    def __exit__(self, *exception: object) -> None:
        self._apply(*self._outside, mode=False)
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", "")

    @staticmethod
    def _apply(cudnn_tf32: bool, cudnn_deterministic: bool, *, mode: bool) -> None:
        cudnn = torch.backends.cudnn
        cudnn.allow_tf32, cudnn.deterministic = cudnn_tf32, cudnn_deterministic
        torch.use_deterministic_algorithms(mode)


def clear_l2_cache() -> None:
    kettle_harness.flush_cache(job.started_device(), 256 << 20)
