#!/usr/bin/env python3
"""Times each tuned kernel, packed, in the official harness. See docs/kernels.md.

Its native form and its baselines are timed beside it, in Kettle's harness.
"""

import concurrent.futures
import dataclasses
import os
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path

from kettle_runs import (
    OFFICIAL,
    ROOT,
    WARM,
    Kettle,
    common_options,
    isolated_kettle,
    print_header,
    print_row,
)
from packed import pack

BASELINES = ROOT / "tools/benchmarks/baselines"
SUBMISSIONS = ROOT / "submissions"
FLOOR, CUB = BASELINES / "floor.cu", BASELINES / "cub.cu"

# These are added to a copy of the board's reference.py.
NO_CHECK = """
def check_implementation(data, output):
    return True, ""
"""
NORMAL_DATA = """
def generate_input(size, seed):
    values = torch.randn(size, device="cuda", generator=torch.Generator("cuda").manual_seed(seed))
    return values, torch.empty_like(values)

check_implementation = make_match_reference(ref_kernel, rtol=0, atol=0)
"""
# The server also runs a submission as a script.
REFERENCE = """
if __name__ != "__main__":
    from reference import ref_kernel as custom_kernel
"""


@dataclasses.dataclass
class Row:
    board: str
    floor: Path | None = None
    library: Path | None = None
    change: str = ""

    def tuned(self) -> Path:
        [file] = (SUBMISSIONS / self.board).glob("tuned.*")
        return file


ROWS = {
    "vectorsum": Row("vectorsum_v2", FLOOR, CUB),
    "prefixsum": Row("prefixsum_v2", FLOOR, CUB),
    "vectoradd": Row("vectoradd_v2", FLOOR),
    "grayscale": Row("grayscale_v2", FLOOR),
    "histogram": Row("histogram_v2", FLOOR, CUB),
    "sort": Row("sort_v2", library=SUBMISSIONS / "sort_v2/starter.cu"),
    "normal-sort": Row("sort_v2", library=SUBMISSIONS / "sort_v2/starter.cu", change=NORMAL_DATA),
    "matmul": Row("matmul_v2", library=SUBMISSIONS / "matmul_v2/starter.cu"),
    "conv2d": Row("conv2d_v2"),
    "trimul": Row("trimul"),
}


def task_options(kettle: Kettle, board: str, change: str) -> list[str]:
    if not change:
        return ["--board", board]
    copy = kettle.scratch / f"{board}{hash(change)}"
    task = copy / board.replace("_v2", "_py")
    if not copy.exists():
        shutil.copytree(f"{kettle.problems}/problems/pmpp_v2", copy)
        with (task / "reference.py").open("a") as reference:
            reference.write(f"\n{change}")
    return ["--task", str(task)]


def score(kettle: Kettle, way: str, file: Path, board: str, change: str) -> float | str:
    """Microseconds, or why there are none."""
    # trimul's ranked phase takes many minutes, as it draws each sample's input on the CPU.
    mode, *options = ["benchmark"] if board == "trimul" else ["leaderboard", "--ranked-only"]
    options += task_options(kettle, board, change)
    result = kettle.evaluate(way, mode, file, *options, KETTLE_PROBLEMS=str(kettle.problems)).result
    return 1e6 * float(result["score_s"]) if result["score_s"] else str(result["error"])


def summary(scores: Sequence[float | str]) -> str:
    times = sorted(score for score in scores if isinstance(score, float))
    if len(times) < len(scores):
        return next(score for score in scores if isinstance(score, str))
    median = f"{statistics.median(times):.2f}"
    return f"{median} ({times[0]:.2f} to {times[-1]:.2f})" if len(times) > 1 else median


def build(kettle: Kettle, file: Path, board: str) -> Path:
    """Fills the build caches, which is quicker for all files at once. Returns the packed form."""
    packed = file
    with kettle.unqueued() as own:
        if file.name == "tuned.cu":
            packed = pack(own, file)
            own.evaluate(OFFICIAL, "test", packed)
        own.command("test", file, "--board", board, "--no-explain")
    return packed


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--problems", type=Path, required=True, help="gpu-mode/reference-kernels")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--repeats", type=int, default=1, help="of each row, for its medians")
    options = parser.parse_args()
    rows = {name: ROWS[name] for name in options.only}
    with isolated_kettle(options) as kettle:
        os.environ["TORCH_EXTENSIONS_DIR"] = str(kettle.scratch / "extensions")
        reference = kettle.scratch / "reference_itself.py"
        reference.write_text(REFERENCE)
        sources = {
            file: row.board
            for row in rows.values()
            for file in (row.tuned(), row.floor, row.library)
            if file and file.suffix == ".cu"
        }
        with concurrent.futures.ThreadPoolExecutor() as pool:
            built = pool.map(lambda file: build(kettle, file, sources[file]), sources)
            packed = dict(zip(sources, built, strict=True))

        print_header("Board", "Official, µs", "In Kettle", "Floor", "Library", "Reference")
        for name, row in rows.items():
            runs = [
                (OFFICIAL, packed.get(row.tuned(), row.tuned()), row.change),
                (WARM, row.tuned(), row.change),
                (WARM, row.floor, NO_CHECK),
                (WARM, row.library, row.change),
                (WARM, reference, row.change),
            ]
            rounds = [
                [score(kettle, way, file, row.board, c) if file else "" for way, file, c in runs]
                for _ in range(options.repeats)
            ]
            print_row([name, *map(summary, zip(*rounds, strict=True))])


if __name__ == "__main__":
    main()
