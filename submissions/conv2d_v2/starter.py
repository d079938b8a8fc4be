#!POPCORN leaderboard conv2d_v2
"""The convolution as a matrix product: filters by taps, times taps by pixels.

Keep "ieee", and the order of the taps. At the ranked size rounding alone exceeds the tolerance, so
a result has to round as cuDNN's does.
"""

import torch
import triton
import triton.language as tl


@triton.jit
def convolve(
    image: tl.tensor,
    weights: tl.tensor,
    output: tl.tensor,
    CHANNELS: tl.constexpr,
    SIDE: tl.constexpr,
    REACH: tl.constexpr,
) -> None:
    out_side, tap_count = SIDE - REACH + 1, CHANNELS * REACH * REACH
    pixels = (tl.program_id(0) * 128 + tl.arange(0, 128))[None, :]
    filters = (tl.program_id(1) * 64 + tl.arange(0, 64))[:, None]
    first_plane = tl.program_id(2).to(tl.int64) * CHANNELS
    is_pixel, is_filter = pixels < out_side * out_side, filters < CHANNELS
    corners = image + first_plane * SIDE * SIDE + pixels // out_side * SIDE + pixels % out_side

    sums = tl.zeros([64, 128], tl.float32)
    for first in range(0, CHANNELS * REACH * REACH, 32):
        taps = first + tl.arange(0, 32)
        is_tap = taps < tap_count
        places = (taps // (REACH * REACH) * SIDE + taps // REACH % REACH) * SIDE + taps % REACH
        left = tl.load(
            weights + filters * tap_count + taps[None, :], is_filter & is_tap[None, :], 0
        )
        right = tl.load(corners + places[:, None], is_tap[:, None] & is_pixel, 0)
        sums = tl.dot(left, right, sums, input_precision="ieee")
    planes = (first_plane + filters) * out_side * out_side
    tl.store(output + planes + pixels, sums, is_filter & is_pixel)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
    image, weights, output = data
    batch, channels, out_side, _ = output.shape
    grid = triton.cdiv(out_side * out_side, 128), triton.cdiv(channels, 64), batch
    convolve[grid](
        image, weights, output, channels, image.shape[-1], weights.shape[-1], num_warps=8
    )
    return output
