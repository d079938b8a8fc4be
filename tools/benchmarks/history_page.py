#!/usr/bin/env python3
"""Times `kettle log --html`, and weighs its page, in a long history. See docs/history.md."""

import contextlib
import ctypes
import datetime
import random
import re
import sqlite3
import statistics
from pathlib import Path

from kettle_runs import ROOT, common_options, isolated_kettle, print_header, print_row

LINES = 2000
EDITS_PER_RUN = 5
CASES = [f"--case=size: {1000 * size}; seed: 1" for size in range(1, 9)]
REPEATS = 5


class Digest(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


def add_edited_runs(database: sqlite3.Connection, count: int) -> None:
    """Each is run 1 with other times and a note, and some lines changed from the last."""
    xxh3_128 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    xxh3_128.argtypes, xxh3_128.restype = (ctypes.c_char_p, ctypes.c_size_t), Digest
    chance = random.Random(1)

    def new_line() -> str:
        code = (
            f"    sums[{chance.randrange(64)}] += tile[lane + {chance.randrange(10**6)}] * scale;"
        )
        return chance.choice([code, code, code, code, "  }", ""])

    def vary(mean: re.Match[str]) -> str:
        return str(float(mean[0]) * chance.uniform(1, 1.3))

    [result] = database.execute("SELECT json FROM results").fetchone()
    lines = [new_line() for _ in range(LINES)]
    database.row_factory = sqlite3.Row
    run = dict(database.execute("SELECT * FROM runs").fetchone())
    start, score = datetime.datetime.fromisoformat(run["time"]), run["score_s"]
    for number in range(2, count + 1):
        for _ in range(EDITS_PER_RUN):
            lines[chance.randrange(LINES)] = new_line()
        source = "\n".join(lines).encode()
        digest = xxh3_128(source, len(source))
        source_hash = f"xxh128:{digest.high:016x}{digest.low:016x}"
        run |= {
            "id": number,
            "time": (start + datetime.timedelta(minutes=number)).isoformat(),
            "source_hash": source_hash,
            "bundle": source_hash,
            "score_s": score * chance.uniform(1, 1.3) * number**-0.1,
            "note": f"attempt {number}: a wider tile",
        }
        database.execute(f"INSERT INTO runs VALUES ({', '.join('?' * len(run))})", [*run.values()])
        varied = re.sub(r'(?<=\.mean": ")[\d.]+', vary, result)
        database.execute("INSERT INTO results VALUES (?, ?)", [number, varied])
        database.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", [source_hash, source])
        database.execute("INSERT INTO files VALUES (?, ?, ?)", [number, run["path"], source_hash])
    database.commit()


def main() -> None:
    parser = common_options(__doc__, needs_upstream=False)
    parser.add_argument("--pages", type=Path, help="a folder to keep them in")
    options = parser.parse_args()
    print_header("Runs", "History", "Page", "Median time")
    for count in 500, 10_000:
        with isolated_kettle(options) as kettle:
            kettle.command("benchmark", ROOT / "submissions/vectorsum_v2/starter.cpp", *CASES)
            history = kettle.scratch / "data/history.sqlite"
            with contextlib.closing(sqlite3.connect(history)) as database:
                add_edited_runs(database, count)
            page = (options.pages or kettle.scratch) / f"{count}.html"
            times = [kettle.command("log", "--html", page)[1] for _ in range(REPEATS)]
            sizes = [f"{path.stat().st_size / 1e6:.2f} MB" for path in (history, page)]
            print_row([f"{count:,}", *sizes, f"{statistics.median(times):.2f} s"])


if __name__ == "__main__":
    main()
