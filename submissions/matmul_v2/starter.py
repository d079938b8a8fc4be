#!POPCORN leaderboard matmul_v2
"""Each program computes one tile, summing k in order and in fp32 to round as cuBLAS does."""

import torch
import triton
import triton.language as tl

TILE = 128


@triton.jit
def multiply(
    a: tl.tensor, b: tl.tensor, product: tl.tensor, m: int, n: int, k: int, TILE: tl.constexpr
) -> None:
    rows = (tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE))[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE))[None, :]
    sums = tl.zeros([TILE, TILE], tl.float32)
    inner = tl.arange(0, 32).to(tl.int64)
    done = 0
    while done < k:
        across, down = (done + inner)[None, :], (done + inner)[:, None]
        left = tl.load(a + rows * k + across, (rows < m) & (across < k), other=0)
        right = tl.load(b + down * n + columns, (down < k) & (columns < n), other=0)
        sums = tl.dot(left, right, sums)
        done += 32
    tl.store(product + rows * n + columns, sums, (rows < m) & (columns < n))


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
    a, b, product = data
    (m, k), n = a.shape, b.shape[1]
    multiply[triton.cdiv(m, TILE), triton.cdiv(n, TILE)](a, b, product, m, n, k, TILE, num_warps=8)
    return product
