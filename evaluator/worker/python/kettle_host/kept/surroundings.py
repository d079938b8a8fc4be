"""All that a call of the task's code can depend on, besides its arguments and random generators."""

import contextlib
import functools
import inspect
import os
import pickle
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from kettle_host import builds, job


@functools.cache
def task_files() -> str:
    """A digest of them, and of the environment variables that they name."""
    files = sorted(Path(job.current.task_folder).rglob("*"))
    own = (f for f in files if f.is_file() and f.suffix != ".pyc" and f.name != "submission.py")
    texts = [file.read_bytes() for file in own]
    quoted = b"".join(texts).replace(b"'", b'"')
    return builds.cache_key(
        texts, sorted(i for i in os.environb.items() if b'"%s"' % i[0] in quoted)
    )


def state() -> tuple[str, bytes]:
    """What the submission, or an earlier call, can have changed."""
    return ascii(_torch_settings()), _held_by_task()


def _torch_settings() -> list[object]:
    backends: Any = torch.backends
    matmul, cudnn = backends.cuda.matmul, backends.cudnn
    settings = [
        torch.get_default_dtype(),
        torch.get_default_device(),
        torch.is_grad_enabled(),
        torch.is_autocast_enabled(),
        torch.are_deterministic_algorithms_enabled(),
    ]
    if hasattr(backends, "fp32_precision"):  # Once that has been set, asking the old way raises.
        settings += [b.fp32_precision for b in (matmul, cudnn.conv, backends.mkldnn.matmul)]
    else:
        settings += [torch.get_float32_matmul_precision(), cudnn.allow_tf32]
    if not job.on_gpu:
        return [*settings, backends.cpu.get_cpu_capability(), torch.get_num_threads()]
    return [
        *settings,
        torch.cuda.get_device_name(),
        matmul.allow_fp16_reduced_precision_reduction,
        matmul.allow_bf16_reduced_precision_reduction,
        getattr(matmul, "allow_fp16_accumulation", None),
        cudnn.benchmark,
        cudnn.enabled,
        backends.cuda.preferred_blas_library(),
        backends.cuda.preferred_linalg_library(),
    ]


def closed_over(function: object) -> Iterator[types.CellType]:
    """The cells of its closure that hold something."""
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):
            cell.cell_contents  # noqa: B018
            yield cell


def _held_by_task() -> bytes:
    """The values that the task's modules and their functions hold on to between calls."""
    folder = job.current.task_folder + os.sep
    held = []
    for name in sorted(os.path.splitext(file)[0] for file in os.listdir(folder)):
        module = vars(sys.modules[name]) if name in sys.modules and name != "submission" else {}
        if str(module.get("__file__")).startswith(folder):
            held += [
                _frozen(value, name) for key, value in module.items() if not key.startswith("__")
            ]
    return b"".join(held)


def _frozen(value: object, module: str) -> bytes:
    if isinstance(value, types.FunctionType | type):
        if value.__module__ != module:
            return b""
        value = inspect.unwrap(value)
        cells = closed_over(value)
        attributes = [item for key, item in vars(value).items() if not key.startswith("__")]
        inner = [
            *(cell.cell_contents for cell in cells),
            *attributes,
            *(getattr(value, "__defaults__", None) or ()),
        ]
        return b"".join(_frozen(item, "") for item in inner)
    if isinstance(value, torch.Generator):
        value = value.get_state()
    if isinstance(value, torch.Tensor):  # Its pickle has its address in it.
        return value.detach().cpu().flatten().view(torch.uint8).numpy().tobytes()
    with contextlib.suppress(Exception):
        return pickle.dumps(value)
    return b""
