#!POPCORN leaderboard vectorsum_v2
"""Two Triton passes. A fixed number of programs each sum a share in fp64; one more sums the shares.

The second launch costs a few microseconds, and the shares' buffer is kept between calls.
"""

import functools

import torch
import triton
import triton.language as tl

SHARES = 1024
TILE = 4096


@triton.jit
def sum_share(values: tl.tensor, shares: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    share = tl.program_id(0)
    sums = tl.zeros([TILE], tl.float64)
    start = share.to(tl.int64) * TILE
    while start < count:
        offsets = start + tl.arange(0, TILE)
        sums += tl.load(values + offsets, mask=offsets < count, other=0).to(tl.float64)
        start += tl.num_programs(0) * TILE
    tl.store(shares + share, tl.sum(sums))


@triton.jit
def sum_shares(shares: tl.tensor, total: tl.tensor, count: int, SHARES: tl.constexpr) -> None:
    offsets = tl.arange(0, SHARES)
    tl.store(total, tl.sum(tl.load(shares + offsets, mask=offsets < count, other=0)))


@functools.cache
def scratch(device: torch.device) -> torch.Tensor:
    return torch.empty(SHARES, dtype=torch.float64, device=device)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values, output = data
    shares = scratch(values.device)
    programs = min(SHARES, values.numel() // TILE + 1)
    sum_share[(programs,)](values, shares, values.numel(), TILE, num_warps=8)
    sum_shares[(1,)](shares, output, programs, SHARES)
    return output.view([])
