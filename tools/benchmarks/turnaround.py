#!/usr/bin/env python3
"""Times Kettle from command to verdict, beside the official harness. See docs/performance.md."""

import itertools
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from kettle_runs import (
    COLD,
    OFFICIAL,
    PAUSE_SECONDS,
    ROOT,
    WARM,
    Kettle,
    common_options,
    find_submission,
    isolated_kettle,
    print_header,
    print_row,
)
from real_files import time_real_files


class Editor:
    """Saves a copy of a file with one line changed anew each time, so that no cache has seen it."""

    def __init__(self, original: Path, folder: Path, line: str, edited: str) -> None:
        self._text = original.read_text()
        if line not in self._text:
            raise SystemExit(f"{original} has no line with {line!r}")
        self._line, self._edited = line, edited
        self._path = folder / original.name
        self._serials = itertools.count(random.randrange(1 << 30))

    def save(self) -> Path:
        edited = self._edited.format(serial=next(self._serials))
        self._path.write_text(self._text.replace(self._line, edited))
        return self._path


class Bench:
    def __init__(self, kettle: Kettle, repeats: int) -> None:
        self._kettle = kettle
        self._repeats = repeats
        self.folder = kettle.scratch

    def once(self, way: str, mode: str, file: Path) -> float:
        run = self._kettle.evaluate(way, mode, file)
        if run.result["verdict"] != "pass" or run.result["device"] == "cpu":
            raise RuntimeError(f"{file.name} did not pass on a GPU: {run.result['error']}")
        return run.seconds

    def repeated(self, way: str, mode: str, file: Callable[[], Path]) -> list[float]:
        times = []
        for _ in range(self._repeats):
            if way == WARM:
                time.sleep(PAUSE_SECONDS)
            times.append(self.once(way, mode, file()))
        return times


def report(work: str, official: float, times: list[float]) -> None:
    median = statistics.median(times)
    spread = f"{median:.2f} ({min(times):.2f} to {max(times):.2f})"
    print_row([work, f"{official:.1f}", spread, f"{official / median:.1f}×"])


def time_against_triton(bench: Bench, submissions: Path, native: Editor) -> None:
    triton = Editor(
        find_submission(submissions, "774931"),
        bench.folder,
        "start = pid * BLOCK",
        "start = pid * BLOCK + 0 * {serial}",
    )
    for way in (OFFICIAL, COLD):  # Fills the bytecode cache for both sides.
        bench.once(way, "test", triton.save())
    official = bench.once(OFFICIAL, "test", triton.save())
    report("Triton, edited, `test --cold`", official, bench.repeated(COLD, "test", triton.save))
    built = native.save()
    bench.once(COLD, "test", built)
    report("`.cu`, built, `test --cold`", official, bench.repeated(COLD, "test", lambda: built))

    bench.once(WARM, "test", triton.save())
    report("Triton, edited, `test`", official, bench.repeated(WARM, "test", triton.save))
    time.sleep(PAUSE_SECONDS)
    times = [bench.once(WARM, "test", triton.save()) for _ in range(10)]
    report("Triton, edited, `test` ten times with no pause", official, times)

    official = bench.once(OFFICIAL, "leaderboard", triton.save())
    times = bench.repeated(WARM, "leaderboard", triton.save)
    report("Triton, edited, `leaderboard`", official, times)


def time_against_load_inline(bench: Bench, submissions: Path, native: Editor) -> None:
    # It names its own build folder. Moving that makes its first build cold, and only its first.
    inline = Editor(
        find_submission(submissions, "596202"),
        bench.folder,
        "/tmp/torch_extensions",
        str(bench.folder / "extensions"),
    ).save()
    official = bench.once(OFFICIAL, "test", inline)
    bench.once(WARM, "test", native.save())
    report("`.cu`, edited, `test`", official, bench.repeated(WARM, "test", native.save))

    official = bench.once(OFFICIAL, "leaderboard", inline)
    bench.once(WARM, "test", inline)
    times = bench.repeated(WARM, "leaderboard", lambda: inline)
    report("`load_inline`, unchanged, `leaderboard`", official, times)


BASELINES = {"triton": time_against_triton, "load_inline": time_against_load_inline}


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of each of Kettle's runs")
    parser.add_argument("--only", choices=list(BASELINES), help="the rows with that baseline")
    parser.add_argument("--each", action="store_true", help="time each of the submissions instead")
    parser.add_argument("--jobs", type=int, default=1, help="with --each: long runs at once")
    options = parser.parse_args()
    with isolated_kettle(options) as kettle:
        if options.each:
            time_real_files(kettle, options.submissions, options.jobs)
            return
        for command in ("--help", "boards"):
            median = statistics.median(kettle.command(command)[1] for _ in range(21))
            print(f"`kettle {command}` takes {median * 1e3:.0f} ms; the goal is under 50.")

        starter = ROOT / "submissions/vectorsum_v2/starter.cu"
        native = Editor(starter, kettle.scratch, "double sum = 0;", "double sum = 0 * {serial};")
        print_header("Work", "Official, s", "Kettle, s", "Faster by")
        for name in [options.only] if options.only else BASELINES:
            BASELINES[name](Bench(kettle, options.repeats), options.submissions, native)


if __name__ == "__main__":
    main()
