#!POPCORN leaderboard vectorsum_v2
"""A recursive Triton reduction: sum each tile in fp32, then sum those sums the same way.

The ranked case takes three levels, each with an allocation and a launch. The last two have almost
no work, so the GPU ends up waiting for Python: `kettle check` may call it launch-bound.
"""

import torch
import triton
import triton.language as tl

TILE = 1024


@triton.jit
def reduce_level(level: tl.tensor, above: tl.tensor, size: int, TILE: tl.constexpr) -> None:
    index = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    tl.store(above + tl.program_id(0), tl.sum(tl.load(level + index, mask=index < size, other=0)))


def total(level: torch.Tensor) -> torch.Tensor:
    above = level.new_empty(max(1, triton.cdiv(level.numel(), TILE)))
    reduce_level[(above.numel(),)](level, above, level.numel(), TILE)
    return above[0] if above.numel() == 1 else total(above)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    return total(data[0])
