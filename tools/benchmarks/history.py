#!/usr/bin/env python3
"""Times `kettle log`, and keeping a run, in a long history. See docs/history.md."""

import statistics

from kettle_runs import ROOT, common_options, isolated_kettle, print_header, print_row

RUNS = 10_000
REPEATS = 31
STARTER = ROOT / "submissions/vectorsum_v2/starter.cpp"
QUICK_RUN = ("check", str(STARTER), "--static")


def main() -> None:
    options = common_options(__doc__, needs_upstream=False).parse_args()
    with isolated_kettle(options) as kettle:
        for index in range(RUNS):
            kettle.command(*QUICK_RUN, "--note", f"attempt {index}")
        commands = {
            "a run with --no-log": (*QUICK_RUN, "--no-log"),
            "the same, kept": QUICK_RUN,
            "log": ("log",),
            "log --json, of all": ("log", "--json", "-"),
        }
        rounds = [
            [kettle.command(*words)[1] for words in commands.values()] for _ in range(REPEATS)
        ]
        medians = [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]
        print_header(f"With {RUNS:,} runs", "Median", "Over the first")
        for name, median in zip(commands, medians, strict=True):
            print_row([name, f"{median * 1e3:.1f} ms", f"{median / medians[0]:.1f}x"])


if __name__ == "__main__":
    main()
