#!POPCORN leaderboard prefixsum_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    values, scanned = data
    return torch.cumsum(values, 0, out=scanned)
