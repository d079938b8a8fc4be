#!POPCORN leaderboard causal_conv1d
"""A plain Triton kernel for a board that ranks by geomean, in which a slowdown can be planted."""

import torch
import triton
import triton.language as tl

BLOCK = 1024

# On inputs with this many positions, this share of the rows is computed twice.
SLOWED_LENGTH = 4096
SLOWDOWN = 0.0


@triton.jit
def convolve(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    rows: int,
    channels: int,
    length: int,
    TAPS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    row = tl.program_id(1) % rows
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), tl.float32) + tl.load(bias + row % channels)
    for tap in tl.static_range(TAPS):
        sources = places + tap - (TAPS - 1)
        values = tl.load(x + row * length + sources, (sources >= 0) & (sources < length), 0.0)
        total += values * tl.load(weight + row % channels * TAPS + tap)
    tl.store(out + row * length + places, total, places < length)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
    x, weight, bias = data
    batch, channels, length = x.shape
    rows = batch * channels
    repeated = round(rows * SLOWDOWN) if length == SLOWED_LENGTH else 0
    out = torch.empty_like(x)
    grid = (triton.cdiv(length, BLOCK), rows + repeated)
    convolve[grid](x, weight, bias, out, rows, channels, length, weight.shape[1], BLOCK)
    return out
