#!/usr/bin/env python3
"""Compares Kettle, cold and warm, with the official harness. See docs/parity.md."""

import argparse
import concurrent.futures
import contextlib
import functools
import itertools
import json
import statistics
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kettle_runs import (
    COLD,
    OFFICIAL,
    WARM,
    Kettle,
    Run,
    common_options,
    find_submission,
    isolated_kettle,
    print_header,
    print_row,
)

# Their results depend on what the allocator left in memory, on the board too.
EXEMPT = ("dropped_tail", "unzeroed_output")

# Submission to the statistic that has to agree. 598236's mean is noisy on the board itself.
SCORED = {"774931": "mean", "596202": "mean", "612406": "mean", "598236": "best"}
SCORE_TOLERANCE = 0.02

TIMES = (".runs", ".mean", ".std", ".err", ".best", ".worst")

HASHER = """
import hashlib

def custom_kernel(data):
    print(*(hashlib.sha256(tensor.cpu().numpy()).hexdigest() for tensor in data[:-1]))
    return data[-1]
"""

# The ranked inputs take up to 12 GB of the GPU for each run.
ROOM_FOR_LARGE_INPUTS = threading.Semaphore(4)

# A comparison gives its section, its subject, and how Kettle differed in each way that it ran.
Comparison = tuple[str, str, dict[str, str]]


def answer(phase: dict[str, Any]) -> dict[str, Any]:
    """All that should repeat exactly."""
    lines = {k: v for k, v in phase.get("result", {}).items() if not k.endswith(TIMES)}
    return {"passed": phase.get("passed"), "exit_code": phase.get("exit_code"), **lines}


def difference(found: dict[str, Any], wanted: dict[str, Any]) -> str:
    keys = [key for key in wanted | found if found.get(key) != wanted.get(key)]
    return f"{keys[0]}: {found.get(keys[0])!r}, not {wanted.get(keys[0])!r}" if keys else ""


def compare_messages(kettle: Kettle, file: Path, recorded: dict[str, Any], way: str) -> Comparison:
    runs: dict[str, Run] = {}
    # A timed phase would hold up every other run.
    with contextlib.nullcontext(kettle) if list(recorded) == ["test"] else kettle.unqueued() as own:
        for phase in ("leaderboard", "benchmark", "test"):
            if phase in recorded and phase not in runs:
                run = own.evaluate(way, phase, file)
                runs |= dict.fromkeys([phase, *run.result["runs"]], run)
    problems = []
    for phase, wanted in recorded.items():
        found = runs[phase].phase(phase)
        problems.append(difference(answer(found), answer(wanted)))
        if wanted.get("exception", "") not in found.get("stderr", ""):
            problems.append(f"no {wanted['exception']!r}")
    section = "messages, exempt files" if file.stem.endswith(EXEMPT) else "messages"
    return section, file.name, {way: next(filter(None, problems), "")}


def compare_inputs(kettle: Kettle, board: str, entries: list[dict[str, Any]]) -> Comparison:
    secret = entries[0]["secret_seed"]
    options = ["--board", board, *([] if secret is None else ["--secret-seed", str(secret)])]
    for entry in entries:
        options += ["--case", "; ".join(f"{k}: {v}" for k, v in entry["case"].items())]
    wanted = [" ".join(entry["input_sha256"]) for entry in entries]
    differences = {}
    for way in (COLD, WARM):
        with ROOM_FOR_LARGE_INPUTS:
            run = kettle.evaluate(way, "test", kettle.scratch / "hasher.py", *options)
        found = run.phase("test").get("stdout", "").splitlines()
        differences[way] = "" if found == wanted else f"{found} {run.result['error']}"
    return "inputs", f"{board}, secret seed {secret}", differences


def compare_solution(kettle: Kettle, file: Path) -> Comparison:
    def verdicts(way: str) -> dict[str, Any]:
        task = str(file.parents[2])
        run = kettle.evaluate(way, "test", file, "--task", task)
        if run.result["engine"] != ("official" if way == OFFICIAL else "native"):
            raise RuntimeError(f"{task} is not the task that Kettle has built in")
        # An error's text can quote uninitialised memory.
        return {k: v for k, v in answer(run.phase("test")).items() if not k.endswith(".error")}

    wanted = verdicts(OFFICIAL)
    name = f"{file.relative_to(file.parents[3])}: official exit code {wanted['exit_code']}"
    return "solutions", name, {way: difference(verdicts(way), wanted) for way in (COLD, WARM)}


def comparisons(kettle: Kettle, options: argparse.Namespace) -> Iterator[Callable[[], Comparison]]:
    """Roughly the slowest first."""
    answers = json.loads(options.answers.read_text())
    messages = [
        functools.partial(
            compare_messages, kettle, next(options.submissions.rglob(name)), answers[name], way
        )
        for name in sorted(answers, key=lambda name: ("102250" not in name, -len(answers[name])))
        for way in (COLD, WARM)
    ]
    yield from messages[:2]
    for file in sorted(options.problems.rglob("pmpp_v2/*/solutions/*/*.py"), reverse=True):
        yield functools.partial(compare_solution, kettle, file)
    yield from messages[2:]

    (kettle.scratch / "hasher.py").write_text(HASHER)
    for board, entries in json.loads(options.inputs.read_text()).items():
        for secret in {entry["secret_seed"] for entry in entries}:
            chosen = [entry for entry in entries if entry["secret_seed"] == secret]
            yield functools.partial(compare_inputs, kettle, board, chosen)


def check_verdicts(kettle: Kettle, options: argparse.Namespace) -> bool:
    agreed: dict[str, dict[str, list[bool]]] = {}
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        futures = [pool.submit(compare) for compare in comparisons(kettle, options)]
        for future in concurrent.futures.as_completed(futures):
            section, subject, differences = future.result()
            for way, problem in differences.items():
                print(
                    f"{section}: {subject}, {way}: {problem or 'same'}", file=sys.stderr, flush=True
                )
                agreed.setdefault(section, {COLD: [], WARM: []})[way].append(not problem)

    print_header("Comparison", "Same, cold", "Same, warm")
    for section, ways in sorted(agreed.items()):
        print_row([section, *(f"{sum(same)} of {len(same)}" for same in ways.values())])
    required = ("messages", "inputs", "solutions")
    return all(name in agreed and all(map(all, agreed[name].values())) for name in required)


def check_scores(kettle: Kettle, options: argparse.Namespace) -> bool:
    files = {name: find_submission(options.submissions, name) for name in options.scored}
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:  # Builds, all at once.
        for way, file in itertools.product((OFFICIAL, WARM), files.values()):
            pool.submit(kettle.evaluate, way, "test", file)

    print_header("Submission", "Statistic", "Official, µs", "Cold", "Warm")
    agree = True
    for name, file in files.items():
        results: dict[str, list[dict[str, str]]] = {OFFICIAL: [], COLD: [], WARM: []}
        for _ in range(options.rounds):
            for way, of_way in results.items():
                run = kettle.evaluate(way, "leaderboard", file, "--ranked-only")
                if not run.result["is_board_score"]:
                    raise RuntimeError(f"{name}, {way}: no score. {run.result['error']}")
                of_way.append(run.phase("leaderboard")["result"])

        for statistic in ("mean", "best"):
            cells, medians = [], {}
            for way, of_way in results.items():
                times = [float(result[f"benchmark.0.{statistic}"]) / 1e3 for result in of_way]
                medians[way] = statistics.median(times)
                gap = medians[way] / medians[OFFICIAL] - 1
                agree &= statistic != SCORED[name] or abs(gap) <= SCORE_TOLERANCE
                cell = f"{medians[way]:.1f} ({min(times):.1f} to {max(times):.1f})"
                cells.append(cell if way == OFFICIAL else f"{cell}, {gap:+.1%}")
            print_row([name, statistic, *cells])
    return agree


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument(
        "--answers", type=Path, required=True, help="the harness's recorded results"
    )
    parser.add_argument("--inputs", type=Path, required=True, help="the hashes of its inputs")
    parser.add_argument("--only", choices=["verdicts", "scores"])
    parser.add_argument("--scored", nargs="+", choices=list(SCORED), default=list(SCORED))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=12, help="verdict-only runs at a time")
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        verdicts_agree = options.only == "scores" or check_verdicts(kettle, options)
        scores_agree = options.only == "verdicts" or check_scores(kettle, options)
    sys.exit(0 if verdicts_agree and scores_agree else "Kettle differs from the official harness")


if __name__ == "__main__":
    main()
