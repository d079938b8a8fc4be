#!/usr/bin/env python3
"""Compares Kettle's harness with the eval scripts on every upstream board. See docs/boards.md."""

import argparse
import json
import shutil
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from kettle_runs import (
    OFFICIAL,
    WARM,
    Kettle,
    Run,
    common_options,
    isolated_kettle,
    print_header,
    print_row,
)

# The server also runs a submission as a script, and this one then has nothing to do.
RIGHT = """
if __name__ != "__main__":
    from reference import ref_kernel as custom_kernel
"""

# Its results are detached, since mla's would otherwise keep tens of gigabytes for autograd.
SPOILING = """
def custom_kernel(data):
    import torch
    from reference import ref_kernel

    with torch.no_grad():
        result = ref_kernel(data)
        first = result[0] if isinstance(result, tuple) else result
        first[(0,) * first.dim()] += {amount} * (1 + first.abs().max())
    return result
"""

# For each dialect that runs on an H100, a board and which of its benchmarks to rank.
SCORED = {
    "pmpp1": ("matmul", -1),
    "pmpp2": ("matmul_v2", -1),
    "amd25": ("amd-fp8-mm", 0),
    "trimul": ("trimul", 3),
    "chol": ("cholesky", 12),
    "helion": ("causal_conv1d", 2),
    "qr": ("qr", 6),
    "eigh": ("eigh", 5),
}
TOLERANCE = 0.03

# The kernel is so short that the score is the host's time to launch it, less what the flush hides.
LAUNCH_BOUND = """
def custom_kernel(data):
    a, b, *_ = data
    return a @ b
"""


def evaluate(kettle: Kettle, way: str, mode: str, file: Path, board: str, *options: str) -> Run:
    ours = ["--problems", str(kettle.problems), "--no-explain"] if way == WARM else []
    return kettle.evaluate(way, mode, file, "--board", board, *ours, *options)


def statuses(run: Run) -> list[str]:
    flat = run.phase("test").get("result", {})
    return [value for key, value in flat.items() if key.endswith(".status")]


def judge_verdicts(ours: Run, theirs: Run, expected: str) -> tuple[bool, str]:
    verdicts = ours.result["verdict"], theirs.result["verdict"]
    if verdicts != (expected, expected) or statuses(ours) != statuses(theirs):
        errors = " ".join(run.result["error"][:300] for run in (ours, theirs))
        return False, f"DIFFERS: {verdicts[0]} and {verdicts[1]} {errors}"
    is_verbatim = ours.phase("test")["result"] == theirs.phase("test")["result"]
    cases = f"{statuses(ours).count(expected)} of {len(statuses(ours))} {expected}"
    return True, f"{cases}, {'same text' if is_verbatim else 'other text'}"


def compare_verdicts(kettle: Kettle, boards: list[str], options: argparse.Namespace) -> bool:
    files = {"pass": kettle.scratch / "right.py", "fail": kettle.scratch / "wrong.py"}
    files["pass"].write_text(SPOILING.format(amount=0))
    files["fail"].write_text(SPOILING.format(amount=1))
    timeout = f"--timeout={options.timeout}"
    print_header("Board", "Calling the reference", "With one element wrong", "Seconds")
    all_agree = True
    with ThreadPoolExecutor(options.jobs) as pool:
        pending = {
            (board, verdict, way): pool.submit(evaluate, kettle, way, "test", file, board, timeout)
            for board in boards
            for verdict, file in files.items()
            for way in (WARM, OFFICIAL)
        }
        for board in boards:
            runs = {v: [pending[board, v, way].result() for way in (WARM, OFFICIAL)] for v in files}
            judged = [judge_verdicts(ours, theirs, v) for v, (ours, theirs) in runs.items()]
            seconds = " and ".join(f"{run.seconds:.1f}" for run in runs["pass"])
            print_row([board, *(text for _, text in judged), seconds])
            all_agree &= all(agrees for agrees, _ in judged)
    return all_agree


def compare_scores(kettle: Kettle, boards: dict[str, Any], options: argparse.Namespace) -> bool:
    file = kettle.scratch / "reference_itself.py"
    file.write_text(RIGHT)
    print_header("Dialect", "Board", "Case", "Official, us", "Kettle, us", "Difference")
    all_agree = True
    for dialect, (board, index) in SCORED.items():
        if board not in boards:
            continue
        case = "; ".join(f"{k}: {v}" for k, v in boards[board]["benchmarks"][index].items())
        arguments = ["--ranked-only", "--case", case, f"--timeout={options.timeout}"]
        runs: dict[str, list[Run]] = {OFFICIAL: [], WARM: []}
        deadline = time.monotonic() + options.seconds_each
        while len(runs[WARM]) < options.repeats and time.monotonic() < deadline:
            for way, done in runs.items():
                done.append(evaluate(kettle, way, "leaderboard", file, board, *arguments))
        theirs, ours = ([1e6 * (run.result["score_s"] or 0) for run in runs[way]] for way in runs)
        if not all(theirs + ours):
            print_row([dialect, board, case, *(r[-1].result["error"] for r in runs.values()), ""])
            all_agree = False
            continue
        difference = statistics.median(ours) / statistics.median(theirs) - 1
        listed = (", ".join(f"{score:.1f}" for score in scores) for scores in (theirs, ours))
        print_row([dialect, board, case, *listed, f"{difference:+.1%}"])
        is_in_range = min(theirs) <= statistics.median(ours) <= max(theirs)
        all_agree &= abs(difference) <= TOLERANCE or is_in_range
    return all_agree


def compare_launch_bound(kettle: Kettle, options: argparse.Namespace) -> bool:
    """On matmul_v2 with its built-in reference, and then with its own, as on every other board."""
    file = kettle.scratch / "launch_bound.py"
    file.write_text(LAUNCH_BOUND)
    edited = shutil.copytree(options.problems / "problems/pmpp_v2", kettle.scratch / "edited")
    with (edited / "matmul_py/reference.py").open("a") as reference:
        reference.write("# No longer the file that the built-in reference stands for.\n")
    ways = {
        "official": (OFFICIAL, []),
        "built-in reference": (WARM, []),
        "own reference": (WARM, ["--task", str(edited / "matmul_py")]),
    }
    scores: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(options.repeats):
        for name, (way, more) in ways.items():
            run = evaluate(kettle, way, "leaderboard", file, "matmul_v2", "--ranked-only", *more)
            scores[name].append(1e6 * run.result["score_s"])
    print_header("Harness", "Scores, us", "Median", "Difference")
    medians = {name: statistics.median(found) for name, found in scores.items()}
    differences = {name: median / medians["official"] - 1 for name, median in medians.items()}
    for name, found in scores.items():
        listed = ", ".join(f"{score:.1f}" for score in found)
        print_row([name, listed, f"{medians[name]:.1f}", f"{differences[name]:+.1%}"])
    return all(abs(difference) <= TOLERANCE for difference in differences.values())


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--problems", type=Path, required=True, help="gpu-mode/reference-kernels")
    parser.add_argument("part", choices=["verdicts", "scores", "launch-bound"])
    parser.add_argument("--boards", nargs="+", help="default: all that need nothing special")
    parser.add_argument("--skip", nargs="+", default=[], help="boards to leave out")
    parser.add_argument("--jobs", type=int, default=1, help="verdicts at once")
    parser.add_argument("--repeats", type=int, default=3, help="of each score")
    parser.add_argument("--seconds-each", type=float, default=300, help="no repeat starts later")
    parser.add_argument("--timeout", type=float, default=300, help="for each run")
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        listing = kettle.command("boards", "--problems", options.problems, "--json", "-")[0]
        boards = {
            board["name"]: board
            for board in json.loads(listing)["boards"]
            if board["engine"] == "native" and not board["needs"]
        }
        boards = {n: boards[n] for n in options.boards or boards if n not in options.skip}
        if options.part == "verdicts":
            all_agree = compare_verdicts(kettle, list(boards), options)
        elif options.part == "launch-bound":
            all_agree = compare_launch_bound(kettle, options)
        else:
            all_agree = compare_scores(kettle, boards, options)
    sys.exit(not all_agree)


if __name__ == "__main__":
    main()
