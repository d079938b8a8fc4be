"""Draws a task's large Cauchy samples on the GPU, where their values are anyone's guess anyway.

torch draws them on one core, at 40 ns each. On a board that leaves the CPU's generator unseeded,
they differ in every run. So they cannot be kept, and any draw from that distribution is as good.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
from torch.distributions import Cauchy
from torch.utils._pytree import tree_map_only

_FEWEST_ELEMENTS = 1 << 20
_CHUNK_ELEMENTS = 1 << 24


class _AlreadyOnGpu(torch.Tensor):
    """Stands for a tensor on the CPU. Any use but a move to the GPU brings it there."""

    drawn: torch.Tensor

    @classmethod
    def __torch_function__(
        cls, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        asked = (*args[1:], *kwargs.values())
        is_to_gpu = any(isinstance(a, str | torch.device) and "cuda" in str(a) for a in asked)
        if (
            args
            and isinstance(args[0], cls)
            and (func is torch.Tensor.cuda or (func is torch.Tensor.to and is_to_gpu))
        ):
            return func(args[0].drawn, *args[1:], **kwargs)
        args, kwargs = _on_cpu((args, kwargs))
        return func(*args, **kwargs)

    def on_cpu(self) -> torch.Tensor:
        self.drawn = self.drawn.cpu()
        return self.drawn


def _on_cpu(value: Any) -> Any:
    return tree_map_only(_AlreadyOnGpu, _AlreadyOnGpu.on_cpu, value)


def generate_with_gpu_draws(generate: Callable[[], Any], unseeded: int) -> Any:
    """`unseeded` is the seed that the CPU's generator got by chance."""
    with _cauchy_on_gpu(unseeded) as drawn:
        result = generate()
    # A sample that is returned as it is must be a plain tensor.
    return _on_cpu(result) if drawn else result


@contextlib.contextmanager
def _cauchy_on_gpu(unseeded: int) -> Iterator[list[int]]:
    plain_sample, counts = Cauchy.sample, []

    def sample(cauchy: Cauchy, sample_shape: Any = ()) -> Any:
        is_plain = not cauchy.batch_shape and cauchy.loc.is_cpu and type(cauchy) is Cauchy
        count = math.prod(sample_shape)
        if not is_plain or count < _FEWEST_ELEMENTS or torch.initial_seed() != unseeded:
            return plain_sample(cauchy, sample_shape)
        counts.append(count)
        stand_in = torch.empty(0).as_subclass(_AlreadyOnGpu)
        stand_in.drawn = _draw(cauchy, count).view(tuple(sample_shape))
        return stand_in

    with mock.patch.object(Cauchy, "sample", sample):
        yield counts


def _draw(cauchy: Cauchy, count: int) -> torch.Tensor:
    generator = torch.Generator("cuda").manual_seed(int(torch.randint(1 << 62, ())))
    drawn = torch.empty(count, dtype=cauchy.loc.dtype, device="cuda")
    for chunk in torch.split(drawn, _CHUNK_ELEMENTS):
        # In fp64, as on the CPU. From fp32 uniforms, the largest values would never come.
        chunk.copy_(torch.empty_like(chunk, dtype=torch.float64).cauchy_(generator=generator))
    return drawn.mul_(cauchy.scale.detach()).add_(cauchy.loc.detach())
