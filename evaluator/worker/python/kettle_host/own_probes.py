"""Shows a task's inputs and outputs to the probes as tensors. See harness/own_task.h."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import torch

from kettle_host import nested
from kettle_host.own_task import Arguments, Task

# The received tensor, the expected one, and the relative and absolute tolerances if there are any.
Compared = tuple[torch.Tensor, torch.Tensor, tuple[float, float] | None]

_UPSTREAM_COMPARISONS = ("verbose_allclose", "verbose_allequal")


class Prober:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.posed: Any = None
        self.last_output: Any = None
        self._data: Any = None

    def generate(self, arguments: Arguments) -> "Case":
        # Clones are dense, as the probes need, and are what the board's tests pass.
        return Case(self, nested.clone(self.task.generate(arguments), nested.Depth.DEEP))

    def bind(self, tensors: Sequence[torch.Tensor]) -> None:
        is_whole = len(tensors) == len(nested.tensors(self.posed))
        self._data = nested.with_tensors(self.posed, tensors) if is_whole else None

    def call(self) -> None:
        self.last_output = self.task.kernel(self._data)

    def output(self) -> object:
        tensors = [tensor.detach() for tensor in nested.tensors(self.last_output)]
        if len(tensors) < 2:
            return tensors[0] if tensors else self.last_output
        flat = (tensor.contiguous().as_strided((tensor.numel(),), (1,)) for tensor in tensors)
        return torch.cat([tensor.view(torch.uint8).to(tensors[0].device) for tensor in flat])

    def drop_output(self) -> None:
        self.last_output = None


class Case:
    def __init__(self, prober: Prober, data: Any) -> None:
        self._prober = prober
        self._data = data

    def tensors(self) -> list[torch.Tensor]:
        return nested.tensors(self._data)

    def pose(self) -> None:
        self._prober.posed = self._data

    def judge(self) -> tuple[tuple[bool, str], list[Compared]]:
        data = nested.with_tensors(self._data, [tensor.clone() for tensor in self.tensors()])
        with _comparisons_overheard() as compared:
            try:
                return self._prober.task.check(data, self._prober.last_output), compared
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
