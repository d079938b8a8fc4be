"""The two functions that a task must have."""

import torch

Input = tuple[torch.Tensor, float]


def generate_input(rows: int, columns: int, seed: int) -> Input:
    """Its parameters are the names in the cases of task.yml."""
    generator = torch.Generator(device="cuda").manual_seed(seed)
    return torch.randn(rows, columns, device="cuda", generator=generator), 0.5


def check_implementation(data: Input, output: torch.Tensor) -> tuple[bool, str]:
    x, temperature = data
    expected = torch.softmax(x.double() / temperature, dim=1).float()
    if output.shape != expected.shape:
        return False, f"expected shape {tuple(expected.shape)}, got {tuple(output.shape)}"
    if not torch.allclose(output, expected, rtol=1e-4, atol=1e-7):
        return False, f"off by up to {(output - expected).abs().max().item():.3g}"
    return True, ""
