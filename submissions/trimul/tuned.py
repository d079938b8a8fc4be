#!POPCORN leaderboard trimul
"""Three passes in fp16 around cuBLAS's batched product. Each is bound mostly by memory.

The product wants one matrix for each hidden channel, where the input and output have channels
innermost. `project` and `finish` transpose on their way through the tensor cores, at no cost.
The output gate is worked out last, from the normalised input, so it is never stored.
"""

from typing import Any

import torch
import triton
import triton.language as tl

EPSILON = 1e-5

# How deep a slice each pass multiplies at a time, and how many slices are in flight.
PROJECT_DEPTH = 32
PROJECT_STAGES = 4
FINISH_DEPTH = 128
DEFAULT_CONFIG = {
    "PROJECT_DEPTH": PROJECT_DEPTH,
    "PROJECT_STAGES": PROJECT_STAGES,
    "FINISH_DEPTH": FINISH_DEPTH,
}
CONFIGS = {  # by (dim,)
    (128,): {"PROJECT_DEPTH": 32, "PROJECT_STAGES": 4, "FINISH_DEPTH": 128},
    (384,): {"PROJECT_DEPTH": 64, "PROJECT_STAGES": 3, "FINISH_DEPTH": 128},
}

# Tiles of four warps. Two or three then share an SM, and one's loads hide another's arithmetic.
NORMALISE_ELEMENTS = 2048
PROJECT_POSITIONS = 128
PROJECT_CHANNELS = 64
FINISH_POSITIONS = 64

# Left's gate, left, right's gate, right, the output's gate, and the output.
MATRICES = ("left_gate", "left_proj", "right_gate", "right_proj", "out_gate", "to_out")


@triton.jit
def load_tile(
    base: tl.tensor,
    rows: tl.tensor,
    columns: tl.tensor,
    height: tl.tensor,
    width: tl.tensor,
    stride: tl.tensor,
) -> tl.tensor:
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    return tl.load(base + rows[:, None] * stride + columns[None, :], inside, 0.0)


@triton.jit
def layer_norm(
    x: tl.tensor, weight: tl.tensor, bias: tl.tensor, epsilon: tl.tensor, SIZE: tl.constexpr
) -> tl.tensor:
    """Along rows, which are zero beyond SIZE."""
    columns = tl.arange(0, x.shape[1])[None, :]
    centred = tl.where(columns < SIZE, x - tl.sum(x, 1, keep_dims=True) / SIZE, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred, 1, keep_dims=True) / SIZE + epsilon)
    return centred * scale * tl.load(weight + columns, columns < SIZE, 0.0) + tl.load(
        bias + columns, columns < SIZE, 0.0
    )


@triton.jit
def gated(value: tl.tensor, gate: tl.tensor) -> tl.tensor:
    return tl.fdiv(value, 1 + tl.exp(-gate)).to(tl.float16)


@triton.jit
def normalise(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    normalised: tl.tensor,
    matrices: tl.tuple,
    halves: tl.tensor,
    positions: int,
    epsilon: float,
    DIM: tl.constexpr,
    HIDDEN: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Its first programs also copy the matrices to `halves`, which saves a launch."""
    first = tl.program_id(0).to(tl.int64) * ROWS
    if first * WIDTH < DIM * HIDDEN:
        places = first * WIDTH + tl.arange(0, ROWS * WIDTH)
        for i in tl.static_range(len(matrices)):
            values = tl.load(matrices[i] + places, places < DIM * HIDDEN)
            tl.store(halves + i * DIM * HIDDEN + places, values, places < DIM * HIDDEN)

    rows = first + tl.arange(0, ROWS)
    columns = tl.arange(0, WIDTH)
    tile = layer_norm(load_tile(x, rows, columns, positions, DIM, DIM), weight, bias, epsilon, DIM)
    inside = (rows[:, None] < positions) & (columns[None, :] < DIM)
    tl.store(normalised + rows[:, None] * DIM + columns[None, :], tile, inside)


@triton.jit
def project(
    normalised: tl.tensor,
    mask: tl.tensor,
    halves: tl.tensor,
    sides: tl.tensor,
    positions: int,
    scale: float,
    DIM: tl.constexpr,
    HIDDEN: tl.constexpr,
    POSITIONS: tl.constexpr,
    CHANNELS: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """Writes [side][channel][position]. Programs that read the same input run together."""
    parts: tl.constexpr = (HIDDEN + CHANNELS - 1) // CHANNELS
    channels = tl.program_id(0) % parts * CHANNELS + tl.arange(0, CHANNELS)
    side = tl.program_id(0) // parts % 2
    first = (tl.program_id(0) // parts // 2).to(tl.int64) * POSITIONS
    places = tl.arange(0, POSITIONS)
    left = (positions - first).to(tl.int32)
    weights = halves + 2 * side * HIDDEN * DIM

    gate = tl.zeros((CHANNELS, POSITIONS), tl.float32)
    value = tl.zeros((CHANNELS, POSITIONS), tl.float32)
    for start in range(0, DIM, DEPTH):
        depths = start + tl.arange(0, DEPTH)
        x = load_tile(normalised + first * DIM, places, depths, left, DIM, DIM).T
        gate = tl.dot(load_tile(weights, channels, depths, HIDDEN, DIM, DIM), x, gate)
        value = tl.dot(
            load_tile(weights + HIDDEN * DIM, channels, depths, HIDDEN, DIM, DIM), x, value
        )

    factor = tl.load(mask + first + places, places < left).to(tl.float32) * scale
    rows = (side * HIDDEN + channels[:, None]).to(tl.int64)
    tl.store(
        sides + rows * positions + first + places[None, :],
        gated(value * factor[None, :], gate),
        (channels[:, None] < HIDDEN) & (places[None, :] < left),
    )


@triton.jit
def finish(
    normalised: tl.tensor,
    product: tl.tensor,
    halves: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    output: tl.tensor,
    positions: int,
    epsilon: float,
    DIM: tl.constexpr,
    HIDDEN: tl.constexpr,
    WIDTH: tl.constexpr,
    POSITIONS: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    first = tl.program_id(0).to(tl.int64) * POSITIONS
    places = tl.arange(0, POSITIONS)
    left = (positions - first).to(tl.int32)
    channels = tl.arange(0, WIDTH)
    mixed = load_tile(product + first, channels.to(tl.int64), places, HIDDEN, left, positions)

    gate = tl.zeros((POSITIONS, WIDTH), tl.float32)
    for start in range(0, DIM, DEPTH):
        depths = start + tl.arange(0, DEPTH)
        x = load_tile(normalised + first * DIM, places, depths, left, DIM, DIM)
        weights = load_tile(halves + 4 * HIDDEN * DIM, channels, depths, HIDDEN, DIM, DIM)
        gate = tl.dot(x, weights.T, gate)
    hidden = gated(layer_norm(mixed.T.to(tl.float32), weight, bias, epsilon, HIDDEN), gate)

    for start in range(0, DIM, DEPTH):
        features = start + tl.arange(0, DEPTH)
        to_out = load_tile(halves + 5 * HIDDEN * DIM, features, channels, DIM, HIDDEN, HIDDEN)
        tl.store(
            output + first * DIM + places[:, None] * DIM + features[None, :],
            tl.dot(hidden, to_out.T),
            (places[:, None] < left) & (features[None, :] < DIM),
        )


def custom_kernel(
    data: tuple[torch.Tensor, torch.Tensor, dict[str, torch.Tensor], dict[str, Any]],
) -> torch.Tensor:
    x, mask, weights, config = data
    x, mask = x.contiguous(), mask.contiguous()
    batch, length, _, dim = x.shape
    hidden = config["hidden_dim"]
    positions = batch * length * length

    normalised = torch.empty_like(x, dtype=torch.float16)
    halves = normalised.new_empty(len(MATRICES), hidden * dim)
    matrices = tuple(weights[f"{name}.weight"].contiguous() for name in MATRICES)
    width = triton.next_power_of_2(dim)
    rows = max(1, NORMALISE_ELEMENTS // width)
    normalise[(triton.cdiv(max(positions, hidden), rows),)](
        x, weights["norm.weight"], weights["norm.bias"], normalised, matrices, halves,
        positions, EPSILON, dim, hidden, rows, width,
    )  # fmt: skip

    # The product is a mean and not a sum, which could overflow fp16. The norm after it undoes that.
    tuning = CONFIGS.get((dim,), DEFAULT_CONFIG)
    sides = normalised.new_empty(2, hidden * batch, length, length)
    tiles = triton.cdiv(positions, PROJECT_POSITIONS) * triton.cdiv(hidden, PROJECT_CHANNELS)
    project[(2 * tiles,)](
        normalised, mask, halves, sides, positions, length**-0.5, dim, hidden, PROJECT_POSITIONS,
        PROJECT_CHANNELS, tuning["PROJECT_DEPTH"], num_stages=tuning["PROJECT_STAGES"],
    )  # fmt: skip
    product = torch.bmm(sides[0], sides[1].mT)

    output = torch.empty_like(x)
    finish[(triton.cdiv(positions, FINISH_POSITIONS),)](
        normalised, product, halves, weights["to_out_norm.weight"], weights["to_out_norm.bias"],
        output, positions, EPSILON / length**2, dim, hidden,
        max(16, triton.next_power_of_2(hidden)), FINISH_POSITIONS, tuning["FINISH_DEPTH"],
        num_stages=2,
    )  # fmt: skip
    return output
