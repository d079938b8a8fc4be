#!POPCORN leaderboard prefixsum_v2
"""Scan each block by itself, then add to each the sum carried from the blocks before it.

The result is written twice, so its floor is two copies. One strided view gathers the blocks' last
elements: fetching each from Python would take most of a second at the ranked size.
"""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def scan_block(values: tl.tensor, scanned: tl.tensor, count: int, BLOCK: tl.constexpr) -> None:
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    is_inside = index < count
    tl.store(scanned + index, tl.cumsum(tl.load(values + index, is_inside, other=0)), is_inside)


@triton.jit
def add_carry(rest: tl.tensor, carries: tl.tensor, count: int, BLOCK: tl.constexpr) -> None:
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    carry = tl.load(carries + tl.program_id(0))
    tl.store(rest + index, tl.load(rest + index, index < count) + carry, index < count)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values, scanned = data
    scan_block[(triton.cdiv(values.numel(), BLOCK),)](values, scanned, values.numel(), BLOCK)
    carries = scanned[BLOCK - 1 : -1 : BLOCK].cumsum(0)
    if carries.numel() > 0:
        add_carry[(carries.numel(),)](scanned[BLOCK:], carries, values.numel() - BLOCK, BLOCK)
    return scanned
