import torch


def custom_kernel(data: tuple[torch.Tensor, float]) -> torch.Tensor:
    x, temperature = data
    return torch.softmax(x / temperature, dim=1)
