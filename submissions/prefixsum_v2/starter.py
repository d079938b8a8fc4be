#!POPCORN leaderboard prefixsum_v2
"""Each Triton program scans one tile. The tiles' totals are scanned the same way, then added."""

import torch
import triton
import triton.language as tl

TILE = 2048


@triton.jit
def scan_tiles(
    values: tl.tensor, scanned: tl.tensor, totals: tl.tensor, count: int, TILE: tl.constexpr
) -> None:
    tile = tl.program_id(0).to(tl.int64)
    offsets = tile * TILE + tl.arange(0, TILE)
    loaded = tl.load(values + offsets, mask=offsets < count, other=0)
    tl.store(scanned + offsets, tl.cumsum(loaded), mask=offsets < count)
    tl.store(totals + tile, tl.sum(loaded))


@triton.jit
def add_earlier_tiles(
    scanned: tl.tensor, totals: tl.tensor, count: int, TILE: tl.constexpr
) -> None:
    earlier = tl.program_id(0).to(tl.int64)
    offsets = (earlier + 1) * TILE + tl.arange(0, TILE)
    loaded = tl.load(scanned + offsets, mask=offsets < count)
    tl.store(scanned + offsets, loaded + tl.load(totals + earlier), mask=offsets < count)


def scan(values: torch.Tensor, scanned: torch.Tensor) -> torch.Tensor:
    count = values.numel()
    tiles = triton.cdiv(count, TILE)
    totals = values.new_empty(tiles)
    scan_tiles[(tiles,)](values, scanned, totals, count, TILE)
    if tiles > 1:
        add_earlier_tiles[(tiles - 1,)](scanned, scan(totals, totals), count, TILE)
    return scanned


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    return scan(*data)
