#!/usr/bin/env python3
"""Measures how often `compare` is wrong, and how good `sweep` is. See docs/comparing.md."""

import collections
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from kettle_runs import (
    OFFICIAL,
    ROOT,
    WARM,
    Kettle,
    common_options,
    find_submission,
    isolated_kettle,
)

PARTS = ["copy", "slowdown", "revisions", "sweep"]
BOARD = ("--board", "vectorsum_v2")
GRID = {
    "GRID": [64, 128, 256, 512, 1024, 2048, 4096, 8192],
    "BLOCK": [512, 1024, 2048, 4096, 8192, 16384],
}

# The last block idles this long before it writes: 1% of the kernel's time on an H100.
FINAL_STORE = "if (threadIdx.x == 0) *total ="
DELAY = "for (const int64_t start = clock64(); clock64() - start < {cycles};) {{}}\n"


def run(kettle: Kettle, *arguments: str | Path) -> tuple[dict[str, Any], float]:
    output, seconds = kettle.command(*arguments, "--json", "-")
    return json.loads(output), seconds


def tally(kettle: Kettle, label: str, files: list[Path], repeats: int, *options: str) -> None:
    variants, seconds = [], []
    for count in range(1, repeats + 1):
        result, taken = run(kettle, "compare", *files, *options)
        variant = result["variants"][1]
        variants.append(variant)
        seconds.append(taken)
        print(f"{count}: {variant['outcome']}, {variant['ratio']}, {taken:.2f} s", file=sys.stderr)
    counts = dict(collections.Counter(variant["outcome"] for variant in variants))
    ratio, low, high = (
        statistics.median(v[key] for v in variants) for key in ("ratio", "ratio_low", "ratio_high")
    )
    print(
        f"{label}: {counts}; median ratio {ratio:.4f} ({low:.4f} to {high:.4f}); "
        f"{statistics.median(seconds):.1f} s each, at most {max(seconds):.1f}",
        flush=True,
    )


def measure_against_copy(kettle: Kettle, label: str, repeats: int, added: str = "") -> None:
    tuned, copy = ROOT / "submissions/vectorsum_v2/tuned.cu", kettle.scratch / "copy.cu"
    copy.write_text(tuned.read_text().replace(FINAL_STORE, added + FINAL_STORE))
    run(kettle, "compare", tuned, copy, "--budget=0.1")  # Builds them.
    tally(kettle, label, [tuned, copy], repeats)


def measure_revisions(kettle: Kettle, submissions: Path) -> None:
    for name, board in [("774931", "vectorsum_v2"), ("612406", "prefixsum_v2")]:
        files = [find_submission(submissions, name + ending) for ending in ("", "_before")]
        tally(kettle, f"{name}_before over {name}", files, 1, "--board", board)


def measure_sweep(kettle: Kettle, file: Path) -> None:
    kettle.evaluate(WARM, "test", file)
    time.sleep(3)
    grid = [f"--param={name}={','.join(map(str, values))}" for name, values in GRID.items()]
    result, seconds = run(kettle, "sweep", file, *grid, *BOARD)
    points = result["points"]
    winner = points[0]
    print(
        f"The sweep takes {seconds:.1f} s, and chooses {winner['params']}.",
        flush=True,
    )
    official = kettle.evaluate(OFFICIAL, "benchmark", file).seconds
    print(f"An official run takes {official:.1f} s: {len(points) * official / seconds:.0f}×.")

    scores = []
    for point in points:
        text = file.read_text()
        for name, value in point["params"].items():
            text = text.replace(f"\n{name} = ", f"\n{name} = {value}  # ")
        (kettle.scratch / "point.py").write_text(text)
        scores.append(run(kettle, "benchmark", kettle.scratch / "point.py", *BOARD)[0]["score_s"])
    best = min(filter(None, scores))
    print(
        f"Timed in full, it is {scores[0] / best - 1:.2%} behind the best of {len(scores)}: "
        f"{points[scores.index(best)]['params']}, {best * 1e6:.2f} us."
    )


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, default=100, help="of the first two comparisons")
    parser.add_argument("--delay-cycles", type=int, default=1500, help="the planted slowdown")
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        if "copy" in options.only:
            measure_against_copy(kettle, "A file and its copy", options.repeats)
        if "slowdown" in options.only:
            delay = DELAY.format(cycles=options.delay_cycles)
            measure_against_copy(kettle, "A planted slowdown", options.repeats, delay)
        if "revisions" in options.only:
            measure_revisions(kettle, options.submissions)
        if "sweep" in options.only:
            measure_sweep(kettle, find_submission(options.submissions, "774931"))


if __name__ == "__main__":
    main()
