#!POPCORN leaderboard histogram_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    values, _ = data
    return torch.bincount(values, minlength=256)
