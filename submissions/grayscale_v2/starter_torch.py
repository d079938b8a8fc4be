#!POPCORN leaderboard grayscale_v2
"""Plain torch."""

import torch


def custom_kernel(data: tuple[torch.Tensor, ...]) -> torch.Tensor:
    image, gray = data
    red, green, blue = image.unbind(-1)
    return torch.add(0.2989 * red + 0.587 * green, blue, alpha=0.114, out=gray)
