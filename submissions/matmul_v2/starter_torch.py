#!POPCORN leaderboard matmul_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    a, b, product = data
    return torch.matmul(a, b, out=product)
