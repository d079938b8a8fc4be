"""What the kernel gets, what it must return, and how nearly."""

import torch

Input = tuple[torch.Tensor, float]

# For any other rule, define check_implementation(data, output).
RTOL = 1e-4
ATOL = 1e-7


def generate_input(rows: int, columns: int, seed: int, temperature: float = 0.5) -> Input:
    """Its parameters are the names in the cases of task.yml."""
    generator = torch.Generator(device="cuda").manual_seed(seed)
    x = torch.randn(rows, columns, device="cuda", generator=generator)
    return x, float(temperature)


def ref_kernel(data: Input) -> torch.Tensor:
    x, temperature = data
    return torch.softmax(x.double() / temperature, dim=1).float()
