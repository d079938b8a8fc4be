"""A case of a task's own Python, as worker/tasks/task.h has it for the probes."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import torch

from kettle_host import nested
from kettle_host.python_task import Arguments, Task

# The received tensor, the expected one, and the relative and absolute tolerances if there are any.
Compared = tuple[torch.Tensor, torch.Tensor, tuple[float, float] | None]

_UPSTREAM_COMPARISONS = ("verbose_allclose", "verbose_allequal")


class Case:
    def __init__(self, task: Task, arguments: Arguments) -> None:
        self._task = task
        # Clones are dense, as the probes need, and are what the board's tests pass.
        self._data = nested.clone(task.generate(arguments), nested.Depth.DEEP)

    def tensors(self) -> list[torch.Tensor]:
        return nested.tensors(self._data)

    def bind(self, tensors: Sequence[torch.Tensor]) -> None:
        self._task.bind(nested.with_tensors(self._data, tensors))

    def judge(self) -> tuple[tuple[bool, str], list[Compared]]:
        data = nested.with_tensors(self._data, [tensor.clone() for tensor in self.tensors()])
        with _comparisons_overheard() as compared:
            try:
                return self._task.check(data, self._task.last_output), compared
            except (torch.OutOfMemoryError, torch.AcceleratorError):
                raise
            except Exception as error:
                return (False, f"{type(error).__name__}: {error}"), compared


def _allclose(received: Any, expected: Any, rtol: float = 1e-5, atol: float = 1e-8) -> None:
    """The parameters of `torch.allclose`, which does not declare them."""


@contextlib.contextmanager
def _comparisons_overheard() -> Iterator[list[Compared]]:
    compared: list[Compared] = []

    def listening_to(compare: Callable[..., Any], like: Callable[..., Any]) -> Callable[..., Any]:
        def listen(*args: Any, **kwargs: Any) -> Any:
            with contextlib.suppress(TypeError, ValueError):  # Parameters that it does not know.
                call = inspect.signature(like).bind(*args, **kwargs)
                call.apply_defaults()
                named = call.arguments
                received, expected, *_ = named.values()
                if isinstance(received, torch.Tensor) and isinstance(expected, torch.Tensor):
                    limits = (named["rtol"], named["atol"]) if "rtol" in named else None
                    compared.append((received.detach().clone(), expected.detach(), limits))
            return compare(*args, **kwargs)

        return listen

    with contextlib.ExitStack() as patches:
        listener = listening_to(torch.allclose, _allclose)
        patches.enter_context(mock.patch.object(torch, "allclose", listener))
        for module in (sys.modules.get("utils"), sys.modules["reference"]):
            for name in _UPSTREAM_COMPARISONS:
                if compare := getattr(module, name, None):
                    listener = listening_to(compare, compare)
                    patches.enter_context(mock.patch.object(module, name, listener))
        yield compared
