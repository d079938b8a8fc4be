#!POPCORN leaderboard conv2d_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    image, weights, _ = data
    # TF32, which is the default, and other algorithms round too differently to pass.
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
        return torch.conv2d(image, weights)
