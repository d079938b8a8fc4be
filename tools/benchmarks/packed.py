#!/usr/bin/env python3
"""Packs each tuned kernel, and compares it with its native form. See docs/kernels.md."""

import concurrent.futures
import os
import statistics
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

PARTS = ["scores", "check", "official"]


def pack(kettle: Kettle, source: Path) -> Path:
    packed = kettle.scratch / f"{source.parent.name}.py"
    kettle.command("pack", source, "-o", packed, "--no-verify")
    return packed


def compare_scores(kettle: Kettle, files: dict[Path, Path], repeats: int) -> None:
    print_header("Board", "Cold build, s", "Native, µs", "Packed, µs", "Packed over native")
    for source, packed in files.items():
        build_seconds = kettle.evaluate(WARM, "test", packed).phase("test")["duration"]
        scores: dict[Path, list[float]] = {source: [], packed: []}
        for file in [source, packed] * repeats:
            run = kettle.evaluate(WARM, "leaderboard", file, "--ranked-only")
            scores[file].append(1e6 * run.result["score_s"])
        native, hosted = map(statistics.median, scores.values())
        change = f"{hosted / native - 1:+.1%}"
        print_row([packed.stem, f"{build_seconds:.1f}", f"{native:.1f}", f"{hosted:.1f}", change])


def check(kettle: Kettle, packed: Path) -> list[str]:
    result = kettle.evaluate(WARM, "check", packed).result
    remarks = [finding["code"] for finding in result["findings"]] + result["unchecked"]
    return [packed.stem, result["verdict"], ", ".join(remarks)]


def run_officially(shared: Kettle, packed: Path) -> list[str]:
    with shared.unqueued() as kettle:
        runs = [
            kettle.evaluate(OFFICIAL, "leaderboard", packed, *seed)
            for seed in ([], ["--secret-seed", "987654321"])
        ]
    return [packed.stem, *(run.result["verdict"] for run in runs)]


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--problems", type=Path, help="gpu-mode/reference-kernels")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--board", action="append", help="default: all")
    parser.add_argument("--repeats", type=int, default=3, help="of each ranked run")
    options = parser.parse_args()
    parts = options.only or PARTS
    if not options.problems and "official" in parts:
        parser.error("the official engine needs --problems")
    sources = sorted(ROOT.glob("submissions/*/tuned.cu"))
    with isolated_kettle(options) as kettle:
        os.environ["TORCH_EXTENSIONS_DIR"] = str(kettle.scratch / "extensions")
        files = {s: pack(kettle, s) for s in sources if s.parent.name in (options.board or s.parts)}
        if "scores" in parts:
            compare_scores(kettle, files, options.repeats)
        if "check" in parts:
            print_header("Board", "`kettle check`", "Findings, and what was not checked")
            for packed in files.values():
                print_row(check(kettle, packed))
        if "official" in parts:
            del os.environ["TORCH_EXTENSIONS_DIR"]  # So that each builds from nothing.
            print_header("Board", "Official, public", "Official, secret")
            with concurrent.futures.ThreadPoolExecutor(len(files)) as pool:
                for row in pool.map(lambda file: run_officially(kettle, file), files.values()):
                    print_row(row)


if __name__ == "__main__":
    main()
