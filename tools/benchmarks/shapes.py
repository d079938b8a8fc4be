#!/usr/bin/env python3
"""Measures `compare` and `sweep --per-case` on boards with many cases. See docs/comparing.md."""

import collections
import contextlib
import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kettle_runs import OFFICIAL, ROOT, Kettle, common_options, isolated_kettle

PARTS = ["equal", "slowdown", "memory", "winners"]
CONVOLUTION = ROOT / "tools/benchmarks/baselines/causal_conv1d.py"
CHOLESKY = """#!POPCORN leaderboard cholesky
import torch

def custom_kernel(data):
    return torch.linalg.{}
"""
CHOLESKY_ALONE = """
import torch
torch.linalg.cholesky_ex(torch.eye(32768, device="cuda")[None], upper=True).L.mT.sum().item()
"""
TRIMUL = ROOT / "submissions/trimul/tuned.py"
TRIMUL_CASE = (
    "seqlen: 768; bs: 1; dim: {}; hiddendim: 128; seed: 1; nomask: True; distribution: normal"
)
GRID = {"PROJECT_DEPTH": "32,64", "PROJECT_STAGES": "3,4", "FINISH_DEPTH": "32,128"}


def run(kettle: Kettle, *arguments: str | Path) -> tuple[dict[str, Any], float]:
    output, seconds = kettle.command(*arguments, f"--problems={kettle.problems}", "--json", "-")
    return json.loads(output), seconds


def write(kettle: Kettle, name: str, text: str) -> Path:
    (kettle.scratch / name).write_text(text)
    return kettle.scratch / name


def compare_repeatedly(kettle: Kettle, slowdown: float, repeats: int, budget: float) -> None:
    text = CONVOLUTION.read_text().replace("SLOWDOWN = 0.0", f"SLOWDOWN = {slowdown}")
    other = write(kettle, "other.py", text)
    tallies: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    ratios, times, differing = [], [], 0
    for count in range(1, repeats + 1):
        result, seconds = run(kettle, "compare", CONVOLUTION, other, f"--budget={budget}")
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


@contextlib.contextmanager
def printing_peak_memory(kettle: Kettle, label: str) -> Iterator[None]:
    """Of the whole card, so with every process's CUDA context."""
    kettle.command("stop")
    query = ["--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=20", "--id=0"]
    log = kettle.scratch / "memory"
    with log.open("w") as file, subprocess.Popen(["nvidia-smi", *query], stdout=file) as watcher:
        try:
            yield
        finally:
            watcher.terminate()
    print(f"{label}: {max(map(int, log.read_text().split())) / 1024:.1f} GiB", flush=True)


def measure_memory(kettle: Kettle) -> None:
    lower = write(kettle, "lower.py", CHOLESKY.format("cholesky_ex(data).L"))
    upper = write(kettle, "upper.py", CHOLESKY.format("cholesky_ex(data, upper=True).L.mT"))
    largest = "--case=batch: 1; n: 32768; cond: 2; seed: 48368"
    for label, arguments in {
        "compare": ["compare", str(lower), str(upper)],
        "official": ["benchmark", str(lower), largest, "--engine=official"],
    }.items():
        with printing_peak_memory(kettle, label):
            result, seconds = run(kettle, *arguments)
            print(f"{result['verdict']} in {seconds:.0f} s", result["error"])


def measure_own_memory(kettle: Kettle) -> None:
    with printing_peak_memory(kettle, "the second file's one call, alone"):
        subprocess.run([sys.executable, "-c", CHOLESKY_ALONE], check=True)


def measure_winners(kettle: Kettle) -> None:
    cases = [f"--case={TRIMUL_CASE.format(dim)}" for dim in (128, 384)]
    grid = [f"--param={name}={values}" for name, values in GRID.items()]
    no_table = "CONFIGS = {}\n"
    file = write(kettle, "k.py", TRIMUL.read_text() + no_table)
    result, seconds = run(kettle, "sweep", file, *grid, *cases, "--per-case")
    print(f"The sweep takes {seconds:.0f} s, and expects {result['geomean_s'] * 1e6:.1f} us:")
    print(result["dispatch_table"], flush=True)
    text = TRIMUL.read_text() + result["dispatch_table"]
    for label, ending in 2 * [("one point", no_table), ("each winner", "")]:
        ran = kettle.evaluate(OFFICIAL, "benchmark", write(kettle, "k.py", text + ending), *cases)
        flat = ran.phase("benchmark")["result"]
        means = [f"{float(v) / 1e3:.1f}" for name, v in flat.items() if name.endswith(".mean")]
        print(f"Official, {label}: {ran.result['geomean_s'] * 1e6:.1f} us, of {means}", flush=True)


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--problems", type=Path, required=True, help="gpu-mode/reference-kernels")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, help="default: 100 of equal, and 20 of slowdown")
    parser.add_argument("--budget", type=float, default=10, help="of each comparison, in seconds")
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        if "slowdown" in options.only:
            compare_repeatedly(kettle, 0.02, options.repeats or 20, options.budget)
        if "equal" in options.only:
            compare_repeatedly(kettle, 0, options.repeats or 100, options.budget)
        if "winners" in options.only:
            measure_winners(kettle)
        if "memory" in options.only:
            measure_memory(kettle)
            measure_own_memory(kettle)


if __name__ == "__main__":
    main()
