import torch


def generate_input(size, seed):
    return torch.rand(size, generator=torch.Generator().manual_seed(seed)), 0.5, 3


def check_implementation(data, output):
    x, scale, shift = data
    scaled, shifted = output
    return torch.equal(scaled, x * scale) and torch.equal(shifted, x + shift), "wrong"
