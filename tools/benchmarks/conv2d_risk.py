#!/usr/bin/env python3
"""Measures how near conv2d's tuned kernel comes to failing a ranked input. See docs/kernels.md.

Failures are too rare to count, so it counts the outputs beyond several shares of the tolerance.
"""

import argparse
import math
import runpy
import statistics
from pathlib import Path

import torch

SHARES = [0.4, 0.5, 0.6, 0.7, 0.8, 1.0]
TOLERANCE = 1e-3
# The most that the secret run checks of the ranked case.
INPUTS_IN_A_RUN = 101


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packed", type=Path, help="what `kettle pack` made of tuned.cu")
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    kernel = runpy.run_path(str(options.packed))["custom_kernel"]
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.deterministic = True

    beyond = dict.fromkeys(SHARES, 0)
    worst = 0.0
    for seed in range(options.seeds):
        torch.manual_seed(seed)
        image = torch.randn(1, 128, 256, 256, device="cuda")
        filters = torch.randn(128, 128, 32, 32, device="cuda")
        wanted = torch.conv2d(image, filters)
        got = kernel((image, filters, torch.empty_like(wanted)))
        used = ((got - wanted).abs() / (TOLERANCE * (1 + wanted.abs()))).nan_to_num(math.inf)
        worst = max(worst, float(used.max()))
        for share in SHARES:
            beyond[share] += int((used > share).sum())
    print(f"In {options.seeds} inputs, the worst output uses {worst:.2f} of the tolerance.")
    print(f"Outputs beyond each share of it: {beyond}")

    # The tail falls ever faster, so a straight line through its logarithms errs on the high side.
    counted = [share for share in SHARES if beyond[share] >= 10][-2:]
    slope, intercept = statistics.linear_regression(
        counted, [math.log(beyond[share] / options.seeds) for share in counted]
    )
    print(f"Extrapolated risk for an upload: {INPUTS_IN_A_RUN * math.exp(slope + intercept):.2%}")


if __name__ == "__main__":
    main()
