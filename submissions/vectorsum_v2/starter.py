#!POPCORN leaderboard vectorsum_v2
"""Each Triton program sums one tile in fp64, and the tiles' sums are summed the same way."""

import torch
import triton
import triton.language as tl

TILE = 8192


@triton.jit
def sum_tiles(values: tl.tensor, sums: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    tile = tl.program_id(0).to(tl.int64)
    offsets = tile * TILE + tl.arange(0, TILE)
    loaded = tl.load(values + offsets, mask=offsets < count, other=0)
    tl.store(sums + tile, tl.sum(loaded.to(tl.float64)))


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values, output = data
    while values.numel() > TILE:
        sums = values.new_empty(triton.cdiv(values.numel(), TILE), dtype=torch.float64)
        sum_tiles[(sums.numel(),)](values, sums, values.numel(), TILE)
        values = sums
    sum_tiles[(1,)](values, output, values.numel(), TILE)
    return output.view([])  # The buffer has shape (1,), but the board expects ().
