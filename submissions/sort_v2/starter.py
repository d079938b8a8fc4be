#!POPCORN leaderboard sort_v2
"""A bitonic network, one Triton launch for each step. Simple, and far slower than a radix sort."""

import torch
import triton
import triton.language as tl

TILE = 4096


@triton.jit
def order_pairs(values: tl.tensor, count: int, flipped_bits: int, TILE: tl.constexpr) -> None:
    """Every pair ascends, so a partner beyond the end acts as infinity and needs no padding."""
    low = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    high = low ^ flipped_bits
    mask = (low < high) & (high < count)
    a, b = tl.load(values + low, mask), tl.load(values + high, mask)
    is_swapped = mask & ((a > b) | (a != a))  # A NaN comes last.
    tl.store(values + low, b, is_swapped)
    tl.store(values + high, a, is_swapped)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values = data[1].copy_(data[0])
    count = values.numel()
    for level in range((count - 1).bit_length()):
        mirrored = (2 << level) - 1
        for flipped_bits in (mirrored, *(1 << bit for bit in reversed(range(level)))):
            order_pairs[(triton.cdiv(count, TILE),)](values, count, flipped_bits, TILE)
    return values
