#!/usr/bin/env python3
"""Measures what `--on` adds to an edit, and that it changes no result. See docs/remote.md."""

import math
import signal
import statistics
import subprocess
import time

from kettle_runs import ROOT, WARM, Kettle, common_options, isolated_kettle, print_header, print_row

SUMS = ROOT / "submissions/vectorsum_v2"
SAME = ["tuned.cu", "two_pass.py", "starter_torch.py", "wrong_shape.py"]
SMALL = "--case=size: 1000; seed: 1"


def time_edits(kettle: Kettle, machines: list[str], repeats: int) -> None:
    file, text = kettle.scratch / "edited.py", (SUMS / "starter_torch.py").read_text()
    seconds: dict[str, list[float]] = {machine: [] for machine in ["", *machines]}
    for edit in range(repeats + 1):
        for machine, times in seconds.items():
            file.write_text(f"{text}# {machine} {edit}\n")
            on = [f"--on={machine}"] if machine else []
            run = kettle.evaluate(WARM, "test", file, SMALL, *on, may_run_cold=True)
            if run.result["verdict"] != "pass":
                raise SystemExit(run.result["error"])
            times.append(run.seconds)
            time.sleep(1)  # For the spare workers.
    print_header("Machine", "A warm edit, s", "More than here, s", "With --watch, s", "More, s")
    medians = {machine: statistics.median(times[1:]) for machine, times in seconds.items()}
    watched = {machine: time_watched_edits(kettle, machine, repeats) for machine in seconds}
    for machine in seconds:
        cells = [s for by in (medians, watched) for s in (by[machine], by[machine] - by[""])]
        print_row([machine or "here", *(f"{cell:.2f}" for cell in cells)])


def time_watched_edits(kettle: Kettle, machine: str, repeats: int) -> float:
    """The median from saving the file to the end of its report."""
    file, text = kettle.scratch / "watched.py", (SUMS / "starter_torch.py").read_text()
    file.write_text(text)
    on = [f"--on={machine}"] if machine else []
    with subprocess.Popen(
        [kettle.program, "test", file, SMALL, "--watch", *on],
        env=kettle.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        assert process.stdout
        times, saved = [], time.perf_counter()
        for line in process.stdout:
            if line.startswith(("fail", "not run")):
                process.terminate()
                raise SystemExit(line)
            if "watching" not in line:
                continue
            times.append(time.perf_counter() - saved)
            if len(times) > repeats:
                process.send_signal(signal.SIGINT)
                break
            time.sleep(1)
            file.write_text(f"{text}# {len(times)}\n")
            saved = time.perf_counter()
        process.communicate()
    return statistics.median(times[1:])


def compare_results(kettle: Kettle, machine: str, repeats: int) -> None:
    print_header("File", "Verdicts here", "There", "Score here, us", "There", "Errors apart")
    for name in SAME:
        verdicts: tuple[set[str], ...] = set(), set()
        scores: tuple[list[float], ...] = [], []
        for turn in range(2 * repeats):
            on = [f"--on={machine}"] if turn % 2 else []
            result = kettle.evaluate(WARM, "benchmark", SUMS / name, *on).result
            verdicts[turn % 2].add(result["verdict"])
            scores[turn % 2].append((result["score_s"] or 0) * 1e6)
        means = [statistics.mean(side) for side in scores]
        errors = [statistics.stdev(side) / math.sqrt(repeats) for side in scores]
        shown = [f"{mean:.2f} ± {error:.2f}" for mean, error in zip(means, errors, strict=True)]
        apart = f"{abs(means[0] - means[1]) / math.hypot(*errors):.1f}" if any(errors) else ""
        print_row([name, *(", ".join(side) for side in verdicts), *shown, apart])


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("machines", nargs="+", help="ways to this very machine, as for --on")
    parser.add_argument("--only", choices=["edits", "results"], help="the results need a GPU")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        if options.only != "results":
            time_edits(kettle, options.machines, options.repeats)
        if options.only != "edits":
            compare_results(kettle, options.machines[0], options.repeats)


if __name__ == "__main__":
    main()
