"""The work that a warm worker has behind it when its job arrives."""

import contextlib
import gc
import importlib

import numpy as np
import torch

from kettle_host import job
from kettle_host.unseen_imports import hidden_afterwards

_SLOW_IMPORTS = (
    "kettle_host.probe_case",
    "kettle_host.workload",
    "triton",
    "triton.language",
    "triton.testing",
    "setuptools",
    "torch.utils.cpp_extension",
    "torch._dynamo",
    "torch._inductor.config",
)


def import_ahead() -> None:
    """Runs in the server, and so must not start CUDA, as `torch.cuda.is_available()` would."""
    is_available = torch.cuda.is_available
    torch.cuda.is_available = lambda: job.on_gpu
    try:
        for name in _SLOW_IMPORTS if job.on_gpu else (*_SLOW_IMPORTS, "triton.runtime.interpreter"):
            # A submission that needs it will meet the same error. torch._dynamo, for one, cannot
            # be imported by a container's user that has no name.
            with contextlib.suppress(Exception), hidden_afterwards(name):
                importlib.import_module(name)
        if job.on_gpu:
            with contextlib.suppress(ImportError), hidden_afterwards(""):
                # Hashes all of Triton, once.
                importlib.import_module("triton.runtime.cache").triton_key()
    finally:
        torch.cuda.is_available = is_available
    # A worker's collector would otherwise visit, and so copy, every page of these imports.
    gc.collect()
    gc.freeze()


def warm_up_worker() -> None:
    # Each of the board's processes draws its own global seeds.
    with hidden_afterwards(""):
        np.random.seed()
    torch.default_generator.seed()
    job.started_device()
    if job.on_gpu:
        # Without a working Triton, a submission that needs it will say why.
        with contextlib.suppress(Exception), hidden_afterwards(""):
            importlib.import_module("kettle_host.triton_warm_up").compile_and_launch()
