"""The global random generators, which a task's code may draw from and the submission then sees."""

import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from kettle_host import job

States = dict[str, bytes]


def _as_tensor(state: bytes) -> torch.Tensor:
    return torch.frombuffer(bytearray(state), dtype=torch.uint8)


def _accessors() -> dict[str, tuple[Callable[[], Any], Callable[[Any], None]]]:
    torchs = {"cpu": torch.default_generator}
    if job.on_gpu:
        torchs["cuda"] = torch.cuda.default_generators[0]
    return {
        "python": (random.getstate, random.setstate),
        "numpy": (np.random.get_state, np.random.set_state),
        **{name: _of_torch(generator) for name, generator in torchs.items()},
    }


def _of_torch(generator: torch.Generator) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    return (
        lambda: generator.get_state().numpy().tobytes(),
        lambda state: generator.set_state(_as_tensor(state)),
    )


def states() -> States:
    return {name: pickle.dumps(get()) for name, (get, _) in _accessors().items()}


def restore(wanted: States) -> None:
    accessors = _accessors()
    for name, state in wanted.items():
        accessors[name][1](pickle.loads(state))
