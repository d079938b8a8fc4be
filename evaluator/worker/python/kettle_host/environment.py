"""Keeps a submission on the GPU that it was given, whatever it does to its environment."""

import os

from kettle_host import job

_VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"


class _PinnedEnviron(os._Environ):  # type: ignore[type-arg]
    """Ignores changes to one variable. torch reads it from here, and CUDA from the process."""

    def __setitem__(self, name: str, value: str) -> None:
        if name != _VISIBLE_DEVICES:
            super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if name != _VISIBLE_DEVICES:
            super().__delitem__(name)

    def clear(self) -> None:
        for name in list(self):
            del self[name]


def adopt(variables: dict[bytes, bytes]) -> None:
    """Brings `os.environ` up to date with the process's environment, and pins the GPU."""
    os.environb.clear()
    os.environb.update(variables)
    os.environ.__class__ = _PinnedEnviron


def restore_gpu() -> None:
    """Undoes a change that went around `os.environ`."""
    os.environb[_VISIBLE_DEVICES.encode()] = job.visible_gpu.encode()
