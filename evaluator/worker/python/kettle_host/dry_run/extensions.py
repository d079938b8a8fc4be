"""Builds and loads a submission's C++ extensions, and keeps it from calling into them."""

import contextlib
import ctypes
import functools
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import torch

from kettle_host import job
from kettle_host.dry_run import trail

# The driver's own, which the board's process may well have loaded by then.
_FROM_THE_DRIVER = re.compile(r"undefined symbol: cu[A-Z]|libcuda\.so")

# The submission's lines that were running when an extension had been built.
built_on_lines: set[int] = set()


class _UnknownResult:
    """It can be passed around and returned. Any other use ends the call."""

    def _refuse(self, *args: object) -> NoReturn:
        trail.current.note_guess("what its extension returns")
        raise trail.Lost("it uses what its extension returns")

    __getattr__ = __getitem__ = __setitem__ = __iter__ = __len__ = __bool__ = _refuse
    __index__ = __float__ = __add__ = __radd__ = __mul__ = __rmul__ = __lt__ = __gt__ = _refuse


def _skipped_call(*args: object, **kwargs: object) -> _UnknownResult:
    trail.current.may_have_strayed = True
    return _UnknownResult()


def adapt(cpp_extension: ModuleType) -> None:
    for name in ("load", "load_inline"):
        setattr(cpp_extension, name, _without_calls(getattr(cpp_extension, name), cpp_extension))


def _without_calls(load: Callable[..., Any], cpp_extension: ModuleType) -> Callable[..., Any]:
    @functools.wraps(load)
    def load_without_calls(*args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(
            OSError
        ):  # The toolkit's stub lets one that links the driver load.
            ctypes.CDLL(str(Path(cpp_extension.CUDA_HOME or "", "lib64/stubs/libcuda.so")))
        try:
            module = load(*args, **kwargs)
        except (RuntimeError, ImportError, OSError) as error:
            cause = f"{error} {error.__cause__ or ''}".strip()
            if _FROM_THE_DRIVER.search(cause):
                _note_built()
                raise trail.Lost("its extension cannot be loaded without the driver") from None
            if isinstance(error, OSError) and "undefined symbol" in cause:
                trail.current.compilers_error = ImportError(cause)
                raise trail.current.compilers_error from None
            trail.current.compilers_error = error
            raise
        _note_built()
        if isinstance(module, ModuleType):
            functions = [name for name, value in vars(module).items() if callable(value)]
            vars(module).update(dict.fromkeys(functions, _skipped_call))
        return module

    return load_without_calls


def _note_built() -> None:
    stack = traceback.extract_stack()
    built_on_lines.update(f.lineno or 0 for f in stack if f.filename == job.current.file)
    _skip_registered_operators()


@functools.cache
def _skip_registered_operators() -> None:
    """One that an extension has registered would be run, on tensors with no memory."""
    for kind in (torch._ops.OpOverloadPacket, torch._ops.OpOverload):
        setattr(kind, "__call__", _skipping_the_submissions(kind.__call__))  # noqa: B010


def _skipping_the_submissions(call: Callable[..., Any]) -> Callable[..., Any]:
    def call_unless_submissions(operator: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_torchs = str(operator).startswith(("aten.", "prim.", "prims.", "profiler."))
        return call(operator, *args, **kwargs) if is_torchs else _skipped_call()

    return call_unless_submissions
