"""Hears which tensors a task's checker compares, and to what tolerance."""

import contextlib
import inspect
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from unittest import mock

import torch

from kettle_host import nested

_UPSTREAM_COMPARISONS = ("verbose_allclose", "verbose_allequal")


class Compared(NamedTuple):
    received: torch.Tensor
    expected: torch.Tensor
    # Relative and absolute. None where the two must be equal.
    limits: tuple[float, float] | None
    output: int


def _allclose(received: Any, expected: Any, rtol: float = 1e-5, atol: float = 1e-8) -> None:
    """The parameters of `torch.allclose`, which does not declare them."""


def _equal(received: Any, expected: Any) -> None:
    """Likewise for `torch.equal`."""


def _limits(named: dict[str, Any], *pair: torch.Tensor) -> tuple[float, float] | None:
    if "rtol" not in named:
        return None
    if named["rtol"] is None:  # `assert_close` then goes by the dtype.
        return torch.testing._comparison.default_tolerances(*pair)
    return named["rtol"], named["atol"]


class _Listener:
    def __init__(self, outputs: Sequence[torch.Tensor]) -> None:
        self._outputs = outputs
        self.heard: list[Compared] = []

    def to(self, compare: Callable[..., Any], like: Callable[..., Any]) -> Callable[..., Any]:
        def listen(*args: Any, **kwargs: Any) -> Any:
            # Parameters that it does not know, or a dtype with no arithmetic.
            with contextlib.suppress(TypeError, ValueError, NotImplementedError):
                call = inspect.signature(like).bind(*args, **kwargs)
                call.apply_defaults()
                self._note(call.arguments)
            return compare(*args, **kwargs)

        return listen

    def _note(self, named: dict[str, Any]) -> None:
        first, second, *_ = named.values()
        for received, expected in zip(nested.leaves(first), nested.leaves(second), strict=False):
            if not (torch.is_tensor(received) and torch.is_tensor(expected)):
                continue
            if any(expected is output for output in self._outputs):
                received, expected = expected, received
            if (index := self._index_of(received)) is not None:
                limits = _limits(named, received, expected)
                self.heard.append(Compared(received.detach(), expected.detach(), limits, index))

    def _index_of(self, received: torch.Tensor) -> int | None:
        """None for what is worked out from the outputs, such as a product of factors."""
        heard = {compared.output for compared in self.heard}
        for is_same in (operator.is_, _is_conversion):
            for index in sorted(range(len(self._outputs)), key=heard.__contains__):
                if is_same(received, self._outputs[index]):
                    return index
        return None


def _is_conversion(received: torch.Tensor, output: torch.Tensor) -> bool:
    if received.numel() != output.numel():
        return False
    converted = output.to(received).reshape_as(received)
    return bool(((converted == received) | (converted.isnan() & received.isnan())).all())


@contextlib.contextmanager
def comparisons_of(outputs: Sequence[torch.Tensor]) -> Iterator[list[Compared]]:
    listener = _Listener(outputs)
    known = [(torch, "allclose", _allclose), (torch, "equal", _equal)]
    places: list[tuple[Any, str, Any]] = [*known, (torch.testing, "assert_close", None)]
    for module in (sys.modules.get("utils"), sys.modules["reference"]):
        places += [(module, name, None) for name in (*_UPSTREAM_COMPARISONS, "assert_close")]
    with contextlib.ExitStack() as patches:
        for owner, name, like in places:
            if compare := getattr(owner, name, None):
                listen = listener.to(compare, like or compare)
                patches.enter_context(mock.patch.object(owner, name, listen))
        yield listener.heard
