#!/usr/bin/env python3
"""Runs `kettle check` on files whose faults are known, and times it. See docs/findings.md."""

import json
import statistics
import time
from pathlib import Path

from kettle_runs import (
    ROOT,
    WARM,
    Kettle,
    Run,
    common_options,
    find_submission,
    isolated_kettle,
    print_header,
    print_row,
)

PAUSE_SECONDS = 3


def report(file: Path, wanted: str | None, run: Run) -> bool:
    """Returns whether it got its finding or, with none wanted, no error."""
    found = {f["code"]: f["severity"] for f in run.result["findings"]}
    is_sound = run.result["verdict"] in ("pass", "not-run") and "error" not in found.values()
    is_met = wanted in found if wanted else is_sound
    listed = ", ".join(f"{code} ({kind})" for code, kind in found.items() if kind != "note")
    name = f"{file.parent.name}/{file.name}"
    cells = [name, run.result["verdict"], listed, f"{run.seconds:.1f}", "yes" if is_met else "NO"]
    print_row(cells)
    return is_met


def time_check(kettle: Kettle, file: Path) -> None:
    kettle.evaluate(WARM, "test", file)
    seconds, rates = [], []
    for _ in range(3):
        time.sleep(PAUSE_SECONDS)
        run = kettle.evaluate(WARM, "check", file)
        ranked = run.result["seeds"]["cases"][-1]
        seconds.append(run.seconds)
        rates.append(ranked["tried"] / ranked["duration"])
    print(
        f"\n`check {file.name}` on {run.result['device']} takes {statistics.median(seconds):.1f} s "
        f"({min(seconds):.1f} to {max(seconds):.1f}); the goal is under 10. It tries "
        f"{statistics.median(rates):.0f} seeds a second on '{ranked['case']}'; the goal is 1200."
    )


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument(
        "--submissions", type=Path, required=True, help="BOARD__NAME.py files, and findings.json"
    )
    parser.add_argument("--only", choices=["faulty", "correct", "own", "speed"], action="append")
    parser.add_argument("--own", default="*/*", help="a pattern for the files in submissions/")
    parser.add_argument("--seeds", help="as for `kettle check`")
    options = parser.parse_args()
    parts = options.only or ["faulty", "correct", "own", "speed"]
    wanted: dict[str, str] = json.loads((options.submissions / "findings.json").read_text())
    files = {
        "faulty": [next(options.submissions.rglob(name)) for name in wanted],
        "correct": [f for f in sorted(options.submissions.glob("real/*")) if f.name not in wanted],
        "own": [
            f
            for f in sorted(ROOT.glob(f"submissions/{options.own}"))
            if "wrong" not in f.name and f.suffix != ".cuh" and f.parent.name != "trimul"
        ],
    }
    arguments = ["--seeds", options.seeds] if options.seeds else []
    with isolated_kettle(options) as kettle:
        if "speed" in parts:
            time_check(kettle, find_submission(options.submissions, "774931"))
        print_header("File", "Verdict", "Findings", "Seconds", "As expected")
        met = [
            report(file, wanted.get(file.name), kettle.evaluate(WARM, "check", file, *arguments))
            for part in parts
            for file in files.get(part, [])
        ]
    print(f"\n{sum(met)} of {len(met)} as expected")
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
