#!POPCORN leaderboard vectoradd_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    a, b, total = data
    return torch.add(a, b, out=total)
