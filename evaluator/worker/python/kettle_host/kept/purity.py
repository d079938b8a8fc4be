"""Tells whether a call's result can depend on more than its arguments and the random generators."""

import contextlib
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

import torch

_TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep
_PURE_MODULES = frozenset(
    {"_abc", "_collections", "_functools", "_operator", "_random", "builtins", "itertools"}
    | {"kettle_host", "math", "numpy", "random", "torch"}
)
_IMPURE_FUNCTIONS = frozenset({"hash", "id", "input", "open", "print", "seed"})


class Watch:
    """Sees every function written in C that the block calls, such as `time.time`."""

    def __init__(self) -> None:
        self.is_pure = True
        self.seeded_torch = False

    @contextlib.contextmanager
    def watching(self) -> Iterator["Watch"]:
        earlier = sys.getprofile()
        sys.setprofile(self._see)
        try:
            yield self
        finally:
            sys.setprofile(earlier)

    def _see(self, frame: types.FrameType, event: str, function: Any) -> None:
        if event != "c_call" or frame.f_code.co_filename == __file__:
            return
        name = function.__name__
        if frame.f_code.co_filename.startswith(_TORCH_FOLDER):
            self.is_pure &= name != "seed"
            self.seeded_torch |= name == "manual_seed"
        elif name != "sleep":
            owner = function.__self__
            module = (
                function.__module__
                or (owner if isinstance(owner, type) else type(owner)).__module__
            )
            self.is_pure &= (
                module.partition(".")[0] in _PURE_MODULES and name not in _IMPURE_FUNCTIONS
            )
