#!POPCORN leaderboard grayscale_v2
"""Each Triton program converts one tile of pixels."""

import torch
import triton
import triton.language as tl

TILE = 2048


@triton.jit
def convert(image: tl.tensor, gray: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    pixels = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)
    mask = pixels < count
    red = tl.load(image + 3 * pixels, mask)
    green = tl.load(image + 3 * pixels + 1, mask)
    blue = tl.load(image + 3 * pixels + 2, mask)
    tl.store(gray + pixels, 0.2989 * red + 0.587 * green + 0.114 * blue, mask)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    image, gray = data
    convert[(triton.cdiv(gray.numel(), TILE),)](image, gray, gray.numel(), TILE)
    return gray
