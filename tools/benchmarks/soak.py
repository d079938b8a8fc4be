#!/usr/bin/env python3
"""Runs Kettle many times in a row, and fails if its background processes or files have grown."""

import json
import os
import sys
import time
from pathlib import Path

from kettle_runs import ROOT, WARM, Kettle, common_options, isolated_kettle, print_header, print_row

# Enough for every cache and free list to reach its size.
SETTLING_RUNS = 20
SETTLING_SECONDS = 5
MEMORY_SLACK_KIB = 1024

RAISES = "#!POPCORN leaderboard vectorsum_v2\ndef custom_kernel(data):\n    raise ValueError\n"


def own_processes(kettle: Kettle) -> list[Path]:
    """Every process started under this script's runtime folder, whoever is its parent by now."""
    mark = f"KETTLE_RUNTIME_DIR={kettle.environment()['KETTLE_RUNTIME_DIR']}".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark in (process / "environ").read_bytes():
                found.append(process)
        except OSError:
            continue
    return found


def footprint(kettle: Kettle) -> dict[str, int]:
    time.sleep(SETTLING_SECONDS)
    servers = json.loads(kettle.command("doctor", "--json", "-")[0])["servers"]
    pages = sum(int(Path(f"/proc/{s['pid']}/statm").read_text().split()[1]) for s in servers)
    processes = own_processes(kettle)
    return {
        "processes": len(processes),
        "descriptors": sum(len(os.listdir(process / "fd")) for process in processes),
        "files": len(list(kettle.scratch.rglob("*"))),
        "servers' memory, KiB": pages * os.sysconf("SC_PAGE_SIZE") // 1024,
    }


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        starters = ROOT / "submissions/vectorsum_v2"
        raises = kettle.scratch / "raises.py"
        raises.write_text(RAISES)
        verdicts = {
            starters / "starter.py": "pass",
            starters / "starter.cpp": "pass",
            raises: "error",
        }

        def run(count: int) -> None:
            for index in range(count):
                file = list(verdicts)[index % len(verdicts)]
                result = kettle.evaluate(WARM, "test", file, TMPDIR=str(kettle.scratch)).result
                if result["verdict"] != verdicts[file]:
                    sys.exit(f"run {index}, {file.name}: {result['verdict']} {result['error']}")

        run(SETTLING_RUNS)
        before = footprint(kettle)
        run(options.runs)
        after = footprint(kettle)

    print_header("", "Before", f"After {options.runs} runs")
    for name in before:
        print_row([name, before[name], after[name]])
    if any(after[n] > before[n] + (MEMORY_SLACK_KIB if "memory" in n else 0) for n in before):
        sys.exit("something grew")


if __name__ == "__main__":
    main()
