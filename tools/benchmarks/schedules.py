#!/usr/bin/env python3
"""Compares each dialect's steps with its eval script's, on a fake clock. See docs/boards.md."""

import argparse
import dataclasses
import itertools
import json
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fake_board import Scenario, play
from kettle_runs import print_header, print_row

SCRIPTS = {
    "pmpp1": "pmpp/eval.py",
    "mla": "amd/mla-decode/eval.py",
    "amd25": "amd/eval.py",
    "trimul": "bioml/trimul/eval.py",
    "pmpp2": "pmpp_v2/eval.py",
    "amd26": "amd_202602/eval.py",
    "amd26moe": "amd_202602/moe-mxfp4/eval.py",
    "nv1": "nvidia/eval.py",
    "nv50": "nvidia/eval_better_bench.py",
    "nv15": "nvidia/eval_better_bench_grouped_gemm.py",
    "qr": "linalg/qr_py/eval.py",
    "eigh": "linalg/eigh_py/eval.py",
    "chol": "linalg/cholesky_py/eval.py",
    "helion": "helion/eval.py",
}

CASES = ["batch: 8; n: 512; seed: 5", "n: 8; seed: 5000", "batch: 64; n: 2048; seed: 10000"]

# Calls' nanoseconds and a check's seconds, so that each limit of each stop rule ends some run.
ERRATIC = [30_011, 9_000_011, 40_009, 50_021, 20_011, 70_001, 10_007]
CLOCKS = [
    ([50_021], 0.0),
    ([20_000_003, 20_200_007, 20_100_001], 0.0),
    ([700_001, 700_001, 900_007, 710_009, 700_001, 730_003, 700_001], 0.0),
    ([1_009, 90_001, 5_003, 20_011, 3_001, 7_001, 11_003], 0.0),
    (ERRATIC, 0.0),
    (ERRATIC, 7.1),
    ([7 * ns for ns in ERRATIC], 0.0),
    ([200_000_033, 3_000_000_019, 70_000_027, 900_000_011] * 2 + [11_000_027] * 5, 0.0),
]

# A seed to be wrong on, and the calls before that: the first check, a recheck, and within a batch.
FAILURES = [
    (5, 0),
    (10000, 0),
    (10000 + 26, 0),
    (5 + 84, 0),
    (10000 + 42, 900),
    (10000 + 42 * 15, 900),
    (10000, 900),
]


def scenarios(dialect: str) -> Iterator[Scenario]:
    for phase in ("test", "benchmark", "leaderboard"):
        # These scripts time only the last line, which is all that the supervisor passes on.
        cases = CASES[-1:] if phase == "leaderboard" and dialect in ("pmpp1", "mla") else CASES
        for clock in CLOCKS:
            yield Scenario(dialect, phase, cases, None, *clock, -1, 0)
        for secret_seed in (0, 7):
            yield Scenario(dialect, phase, cases, secret_seed, *CLOCKS[0], -1, 0)
        for failure in FAILURES:
            yield Scenario(dialect, phase, cases, None, ERRATIC, 0.0, *failure)


def steps_of(run: dict[str, Any], scenario: Scenario) -> list[str]:
    """Leaves out Kettle's two departures, neither of which can change a verdict or a score."""
    text = " ".join(step for step in run["steps"].split() if step != "|")
    if scenario.dialect == "chol" and scenario.phase != "test":
        text = text.replace("' sync check", "' check")  # A wait that the checker does anyway.
    return text.removesuffix(" rest10").split()


def difference(ours: dict[str, Any], theirs: dict[str, Any], scenario: Scenario) -> str | None:
    our_steps, their_steps = steps_of(ours, scenario), steps_of(theirs, scenario)
    for index, (our, their) in enumerate(itertools.zip_longest(our_steps, their_steps)):
        if our != their:
            before = " ".join(their_steps[max(0, index - 8) : index])
            return f"step {index}, after '{before}', is {our} and should be {their}"
    pairs = itertools.zip_longest(ours["means"], theirs["means"], fillvalue=math.nan)
    if not all(math.isclose(our, their, rel_tol=1e-6) for our, their in pairs):
        return f"the means are {ours['means']} and should be {theirs['means']}"
    if ours["exit_code"] != theirs["exit_code"]:
        return f"the exit code is {ours['exit_code']} and should be {theirs['exit_code']}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=Path, required=True, help="gpu-mode/reference-kernels")
    parser.add_argument("--program", type=Path, required=True, help="tests/print_schedule, built")
    options = parser.parse_args()

    faults = []
    print_header("Dialect", "Scenarios alike", "Steps")
    for dialect, script in SCRIPTS.items():
        count = alike = steps = 0
        for scenario in scenarios(dialect):
            command = [options.program, json.dumps(dataclasses.asdict(scenario))]
            ours = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            theirs = play(options.problems / "problems" / script, scenario)
            fault = difference(ours, theirs, scenario)
            count, alike = count + 1, alike + (fault is None)
            steps += len(theirs["steps"].split())
            if fault:
                faults.append(f"{scenario}: {fault}")
        print_row([dialect, f"{alike} of {count}", steps])
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
