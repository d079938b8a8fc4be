#!POPCORN leaderboard vectoradd_v2
"""Each Triton program adds one tile."""

import torch
import triton
import triton.language as tl

TILE = 4096


@triton.jit
def add(a: tl.tensor, b: tl.tensor, total: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    offsets = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    mask = offsets < count
    tl.store(total + offsets, tl.load(a + offsets, mask) + tl.load(b + offsets, mask), mask)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
    a, b, total = data
    add[(triton.cdiv(total.numel(), TILE),)](a, b, total, total.numel(), TILE)
    return total
