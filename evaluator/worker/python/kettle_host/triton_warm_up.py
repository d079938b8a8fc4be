"""Pays for Triton's first compilation and launch, which cost far more than later ones."""

import torch
import triton
import triton.language as tl

_SIZE = 128


@triton.jit
def _total(values: tl.tensor, size: tl.constexpr) -> None:
    tl.store(values, tl.sum(tl.load(values + tl.arange(0, size))))


def compile_and_launch() -> None:
    with triton.knobs.compilation.scope():
        triton.knobs.compilation.always_compile = True
        _total[(1,)](torch.zeros(_SIZE, device="cuda"), _SIZE)
    torch.cuda.synchronize()
