#!POPCORN leaderboard histogram_v2
"""Each Triton program counts one tile, then adds its counts to the result."""

import torch
import triton
import triton.language as tl

TILE = 8192


@triton.jit
def count_tile(values: tl.tensor, bins: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    offsets = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    mask = offsets < count
    counts = tl.histogram(tl.load(values + offsets, mask, other=0).to(tl.int32), 256, mask)
    tl.atomic_add(bins + tl.arange(0, 256), counts.to(tl.int64))


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values, bins = data
    bins.zero_()  # The buffer arrives uninitialised.
    count_tile[(triton.cdiv(values.numel(), TILE),)](values, bins, values.numel(), TILE)
    return bins
