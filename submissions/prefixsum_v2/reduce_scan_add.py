#!POPCORN leaderboard prefixsum_v2
"""Reduce, scan, add: sum each tile, scan those sums, then scan each tile from its offset.

It reads the input twice and writes once, so its floor is one and a half copies.
"""

import torch
import triton
import triton.language as tl

TILE = 2048


@triton.jit
def reduce_tile(values: tl.tensor, sums: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    index = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    tl.store(sums + tl.program_id(0), tl.sum(tl.load(values + index, mask=index < count, other=0)))


@triton.jit
def scan_from_offset(
    values: tl.tensor, totals: tl.tensor, scanned: tl.tensor, count: int, TILE: tl.constexpr
) -> None:
    tile = tl.program_id(0)
    index = tile.to(tl.int64) * TILE + tl.arange(0, TILE)
    offset = tl.load(totals + tile - 1, mask=tile > 0, other=0)
    within = tl.cumsum(tl.load(values + index, mask=index < count, other=0))
    tl.store(scanned + index, offset + within, mask=index < count)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values, scanned = data
    sums = values.new_empty(triton.cdiv(values.numel(), TILE))
    reduce_tile[(sums.numel(),)](values, sums, values.numel(), TILE)
    scan_from_offset[(sums.numel(),)](values, sums.cumsum(0), scanned, values.numel(), TILE)
    return scanned
