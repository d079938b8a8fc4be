#!POPCORN leaderboard sort_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    values, _ = data
    return values.sort().values
