#!POPCORN leaderboard vectorsum_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    values, _ = data
    return values.sum(dtype=torch.float64).float()
