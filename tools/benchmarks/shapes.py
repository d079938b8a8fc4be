#!/usr/bin/env python3
"""Measures `compare` and `sweep --per-case` on boards with many cases. See docs/comparing.md."""

import collections
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from kettle_runs import OFFICIAL, ROOT, Kettle, common_options, find_submission, isolated_kettle

PARTS = ["equal", "slowdown", "memory", "winners"]
CONVOLUTION = ROOT / "tools/benchmarks/baselines/causal_conv1d.py"
CHOLESKY = """#!POPCORN leaderboard cholesky
import torch

def custom_kernel(data):
    return torch.linalg.{}
"""
GRID = {"GRID": "64,256,1024,4096", "BLOCK": "1024,4096,8192"}
DISPATCH = """
    GRID, BLOCK = CONFIGS.get((N,), DEFAULT_CONFIG).values()
    if _scratch is None:
        _scratch = torch.empty(4096, device="cuda", dtype=torch.float64)
"""


def run(kettle: Kettle, *arguments: str | Path) -> tuple[dict[str, Any], float]:
    output, seconds = kettle.command(*arguments, f"--problems={kettle.problems}", "--json", "-")
    return json.loads(output), seconds


def write(kettle: Kettle, name: str, text: str) -> Path:
    (kettle.scratch / name).write_text(text)
    return kettle.scratch / name


def compare_repeatedly(kettle: Kettle, slowdown: float, repeats: int) -> None:
    text = CONVOLUTION.read_text().replace("SLOWDOWN = 0.0", f"SLOWDOWN = {slowdown}")
    other = write(kettle, "other.py", text)
    tallies: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    ratios, times, differing = [], [], 0
    for count in range(1, repeats + 1):
        result, seconds = run(kettle, "compare", CONVOLUTION, other)
        variant = result["variants"][1]
        parts = [variant, *variant["cases"]]
        for part in parts:
            tallies[part.get("case", "geomean")][part["outcome"]] += 1
        differing += any(part["outcome"] in ("faster", "slower") for part in parts)
        ratios.append(parts[-1]["ratio"])
        times.append(seconds)
        shown = [f"{p['outcome']} {p['ratio']:.4f}<{p['ratio_high']:.4f}" for p in parts]
        print(f"{count}: {seconds:.1f} s, {', '.join(shown)}", file=sys.stderr, flush=True)
    print(f"With a slowdown of {slowdown:.0%} in the last case, {differing} of {repeats} differ:")
    for name, tally in tallies.items():
        print(f"  {name}: {dict(tally)}")
    print(
        f"  The last case's median ratio is {statistics.median(ratios):.4f}. "
        f"Median {statistics.median(times):.1f} s, at most {max(times):.1f}.",
        flush=True,
    )


def print_peak_memory(kettle: Kettle, label: str, *arguments: str | Path) -> None:
    """Of the whole card, so with every process's CUDA context."""
    kettle.command("stop")
    query = ["--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=20", "--id=0"]
    log = kettle.scratch / "memory"
    with log.open("w") as file, subprocess.Popen(["nvidia-smi", *query], stdout=file) as watcher:
        result, seconds = run(kettle, *arguments)
        watcher.terminate()
    peak = max(map(int, log.read_text().split()))
    print(f"{label}: {result['verdict']}, {peak / 1024:.1f} GiB, {seconds:.0f} s", result["error"])


def measure_memory(kettle: Kettle) -> None:
    lower = write(kettle, "lower.py", CHOLESKY.format("cholesky_ex(data).L"))
    upper = write(kettle, "upper.py", CHOLESKY.format("cholesky_ex(data, upper=True).L.mT"))
    print_peak_memory(kettle, "compare", "compare", lower, upper)
    largest = "--case=batch: 1; n: 32768; cond: 2; seed: 48368"
    print_peak_memory(kettle, "official", "benchmark", lower, largest, "--engine=official")


def measure_winners(kettle: Kettle, file: Path) -> None:
    board = ("--board", "vectorsum_v2", "--all-cases")
    grid = [f"--param={name}={values}" for name, values in GRID.items()]
    result, seconds = run(kettle, "sweep", file, *grid, *board, "--per-case")
    print(f"The sweep takes {seconds:.0f} s, and expects {result['geomean_s'] * 1e6:.2f} us:")
    print(result["dispatch_table"], flush=True)
    text = re.sub(r"\n    if _scratch is None:\n.*\n", DISPATCH, file.read_text())
    text += result["dispatch_table"]
    for label, ending in ("one point", "CONFIGS = {}\n"), ("each winner", ""):
        ran = kettle.evaluate(OFFICIAL, "benchmark", write(kettle, "k.py", text + ending), *board)
        flat = ran.phase("benchmark")["result"]
        means = [f"{float(v) / 1e3:.2f}" for name, v in flat.items() if name.endswith(".mean")]
        print(f"Official, {label}: {ran.result['geomean_s'] * 1e6:.2f} us, of {means}", flush=True)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, help="default: 100 of equal, and 20 of slowdown")
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        if "slowdown" in options.only:
            compare_repeatedly(kettle, 0.02, options.repeats or 20)
        if "equal" in options.only:
            compare_repeatedly(kettle, 0, options.repeats or 100)
        if "winners" in options.only:
            measure_winners(kettle, find_submission(options.submissions, "774931"))
        if "memory" in options.only:
            measure_memory(kettle)


if __name__ == "__main__":
    main()
