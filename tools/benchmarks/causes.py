#!/usr/bin/env python3
"""Plants faults on boards' own tests, and times the search for each cause. See docs/findings.md."""

import concurrent.futures
import json
import runpy
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from kettle_runs import ROOT, Kettle, common_options, isolated_kettle, print_header, print_row

BOARDS = ["trimul", "cholesky", "fp8_quant", "causal_conv1d", "gated_deltanet_chunk_fwd_o"]
KINDS = runpy.run_path(str(ROOT / "tests/fault_kinds.py"))


def run_tests(kettle: Kettle, folder: Path, text: str, *options: str) -> tuple[Any, float]:
    """Its result, and the seconds from its verdict to its end."""
    file, report = folder / "planted.py", folder / "result.json"
    file.write_text(text)
    command = [str(kettle.program), "test", str(file), *options, f"--json={report}"]
    verdict_at = None
    with subprocess.Popen(
        command, env=kettle.environment(), text=True, stdout=subprocess.PIPE
    ) as process:
        for line in process.stdout or ():
            if "looking for the cause" in line:
                verdict_at = time.perf_counter()
    seconds = time.perf_counter() - verdict_at if verdict_at else 0
    return json.loads(report.read_text()), seconds


def measure(shared: Kettle, problems: Path, board: str) -> None:
    options = [f"--problems={problems}", f"--board={board}"]
    folder = shared.scratch / board
    folder.mkdir()
    named, unexplained, times = 0, 0, []
    with shared.unqueued() as kettle:
        [about] = json.loads(kettle.command("boards", *options, "--json", "-")[0])["boards"]
        for (name, which), text in KINDS["planted_sources"](min(len(about["outputs"]), 2)).items():
            result, seconds = run_tests(kettle, folder, text, *options)
            if result["verdict"] == "pass":
                continue
            codes = [f["code"] for f in result["findings"] if f["severity"] == "error"]
            named += codes == [KINDS["FAULTS"][name].code]
            unexplained += codes == ["unexplained"]
            times.append(seconds)
            print(f"{board}, {name} in {which}: {codes}, {seconds:.1f} s", file=sys.stderr)
    spread = [f"{statistics.median(times):.1f}", f"{max(times):.1f}"]
    print_row([board, len(times), named, len(times) - named - unexplained, *spread])


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--problems", type=Path, required=True, help="gpu-mode/reference-kernels")
    parser.add_argument("--boards", nargs="+", default=BOARDS)
    parser.add_argument("--jobs", type=int, default=1, help="boards at once")
    options = parser.parse_args()
    print_header("Board", "Faults", "Named", "Named wrongly", "Median, s", "Longest, s")
    with (
        isolated_kettle(options) as kettle,
        concurrent.futures.ThreadPoolExecutor(options.jobs) as pool,
    ):
        list(pool.map(lambda board: measure(kettle, options.problems, board), options.boards))


if __name__ == "__main__":
    main()
