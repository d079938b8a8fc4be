#!POPCORN leaderboard vectorsum_v2
"""Fails on purpose: the sum is right, but the board wants shape (), and its buffer has (1,)."""

import torch


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    values, output = data
    return output.copy_(values.sum(dtype=torch.float64))
