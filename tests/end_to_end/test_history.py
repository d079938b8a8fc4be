import contextlib
import json
import math
import os
import random
import resource
import shlex
import sqlite3
import sys
import time
import unittest
from unittest import mock

from kettle_testing import (
    BUILD,
    NATIVE_RIGHT,
    RIGHT,
    ROOT,
    SMALL,
    KettleTest,
    native_kernel,
    python_kernel,
)

sys.path.insert(0, str(BUILD / "python"))

import kettle

QUICK = (*SMALL, "--budget=0.05")


def sleeping(seconds, header=""):
    return python_kernel(f"time.sleep({seconds})\n{RIGHT}", header)


class History(KettleTest):
    def setUp(self):
        super().setUp()
        self.environment = {**self.environment, "KETTLE_DATA_DIR": str(self.folder / "data")}
        self.database = self.folder / "data/history.sqlite"

    def log(self, *options):
        return self.kettle("log", *options).result["history"]

    def time(self, text, *options, **expected):
        return self.kettle("benchmark", self.write("k.py", text), *QUICK, *options, **expected)

    def query(self, statement):
        with contextlib.closing(sqlite3.connect(self.database)) as connection:
            return connection.execute(statement).fetchall()

    def test_a_run_is_kept_with_its_note_its_result_and_its_source(self):
        self.assertEqual(self.log(), [])
        note = "'); DROP TABLE runs; -- \x1b[31m µ"
        text = "\ufeff" + python_kernel().replace("\n", "\r\n")
        run = self.time(text, "--note", note)
        self.assertIsNone(self.time(text, "--no-log").result["run_id"])
        self.kettle("test", "k.py", *SMALL)
        tested, timed = self.log()
        self.assertEqual(
            (tested["command"], tested["score_s"], tested["note"]), ("test", None, None)
        )
        self.assertEqual((timed["id"], timed["note"]), (run.result["run_id"], note))
        for key in (
            "command",
            "board",
            "file",
            "source_hash",
            "device",
            "verdict",
            "score_s",
            "score_err_s",
        ):
            self.assertEqual(timed[key], run.result[key])
        shown = self.kettle("show", str(timed["id"]))
        self.assertEqual(shown.result, run.result)
        self.assertIn("size: 1000; seed: 1", shown.out)
        self.assertNotIn("\x1b", shown.out + self.kettle("log").out)
        self.assertEqual(self.query("SELECT count(*) FROM sources"), [(1,)])

        self.write("mine.py", "my work")
        self.assertIn("mine.py", self.kettle("show", "run:1", "-o", "mine.py").err)
        self.assertEqual((self.folder / "mine.py").read_bytes(), text.encode())
        self.assertIn(b"my work", [path.read_bytes() for path in self.folder.glob("mine*")])

    def test_the_log_can_be_narrowed(self):
        self.kettle("check", self.write("a.py", python_kernel()), "--static")
        self.kettle("check", self.write("b.py", python_kernel(board="sort_v2")), "--static")
        self.assertEqual([run["file"] for run in self.log("--board=sort_v2")], ["b.py"])
        self.assertEqual(
            [run["file"] for run in self.log("--file", self.folder / "a.py")], ["a.py"]
        )
        self.assertEqual([run["id"] for run in self.log("--limit=1")], [2])

    def test_the_scores_error_follows_from_its_cases(self):
        task = ROOT / "examples/softmax"
        run = self.kettle("benchmark", task / "submission.py", "--task", task, "--budget=0.05")
        flat = run.flat("benchmark")
        shares = [
            float(flat[f"benchmark.{i}.err"]) / float(flat[f"benchmark.{i}.mean"]) for i in (0, 1)
        ]
        self.assertAlmostEqual(
            run.result["score_err_s"] / run.result["score_s"], math.hypot(*shares) / 2
        )

    def test_a_past_run_has_its_headers_as_they_were_and_its_board(self):
        self.write("common/factor.h", "#define FACTOR 1")
        text = native_kernel(
            NATIVE_RIGHT.replace("= total;", "= total * FACTOR;"), '#include "../common/factor.h"'
        )
        self.write("src/k.cpp", text.partition("\n")[2])
        self.kettle("test", "src/k.cpp", *SMALL, "--board=vectorsum_v2")
        self.write("common/factor.h", "#define FACTOR 2")
        self.kettle("test", "src/k.cpp", *SMALL, "--board=vectorsum_v2", expect=112)
        self.write("src/k.cpp", "gone")
        self.assertEqual(self.kettle("test", "run:1", *SMALL).result["file"], "run:1")
        run = self.kettle("test", "RUN:2", *SMALL, expect=112)
        self.assertIn("kettle test run:2 ", run.finding("scaled")["replay"])
        self.assert_replays(run)
        for name, words in [
            ("run:99", "no run 99"),
            ("run:last", "names no run"),
            ("run:best", "no best run"),
        ]:
            self.assertIn(words, self.kettle("test", name, expect=2).err)

    def test_a_timed_run_is_told_how_it_stands_and_how_to_settle_it(self):
        self.assertIn("run 1 is the first score", self.time(sleeping(0.02)).out)
        self.assertIn("is the first score", self.time(sleeping(0), "--case=size: 9; seed: 1").out)
        [line] = [line for line in self.time(sleeping(0)).out.splitlines() if "best so far" in line]
        self.assertRegex(line, r"run 3: .* against the best so far, run 1: ")
        run = self.kettle(*shlex.split(line.partition("To settle it: kettle")[2]), "--budget=0.1")
        self.assertEqual(
            [variant["file"] for variant in run.result["variants"]], ["run:1", "run:3"]
        )

    def test_a_script_gets_the_true_best_of_many_edits(self):
        chance = random.Random(1)
        right = [sleeping(0.004, f"# edit {i}") for i in range(26)]
        never_best = [
            *(python_kernel(header=f"# upstream {i}") for i in range(8)),
            *(python_kernel(f"return data[0].sum() + {i + 1}e6") for i in range(8)),
            *(python_kernel(f"return (  # {i}") for i in range(7)),
        ]
        # It is fast and right on the timed case, and wrong on the board's tests.
        narrow = python_kernel(f"{RIGHT} * (len(data[0]) == 1000)")
        edits = [*right, *never_best, narrow]
        chance.shuffle(edits)
        file, case, scores = self.folder / "k.py", [{"seed": 1, "size": 1000}], {}
        with mock.patch.dict(os.environ, self.environment, clear=True):
            for text in edits:
                file.write_text(text)
                result = kettle.benchmark(file, cases=case, budget=0.01, note="--an edit")
                if text in right:
                    scores[text] = result.score_s
                if text == narrow:
                    self.assertTrue(result.passed and not kettle.test(file).passed)
            best = kettle.show("best", file, cases=[SMALL[1]])
            self.assertEqual(best.score_s, min(scores.values()))
            self.assertEqual(scores[file.read_text()], best.score_s)
            self.assertEqual(kettle.test("run:best").source_hash, best.source_hash)
            self.assertEqual(sum(run.note == "--an edit" for run in kettle.log(file=file)), 50)

    def test_the_cache_keeps_the_files_of_500_recalled_runs(self):
        recalled = self.folder / "cache/runs"
        for number in range(500):
            os.utime(self.folder / self.write(f"cache/runs/{number:032x}/.lock", ""), (number,) * 2)
        self.kettle("check", "--static", self.write("k.py", python_kernel()))
        self.kettle("check", "--static", "run:1", env={"KETTLE_CACHE_DIR": str(recalled.parent)})
        self.assertEqual(len(list(recalled.iterdir())), 500)
        self.assertFalse((recalled / f"{0:032x}").exists())

    def test_an_interpreted_time_is_never_the_best(self):
        run = self.kettle("benchmark", ROOT / "submissions/vectorsum_v2/starter.py", *QUICK)
        self.assertTrue(run.result["interpreted"])
        self.assertIn("no best run", self.kettle("show", "best", expect=2).err)

    def test_a_history_that_cannot_be_used_changes_no_verdict_and_is_left_alone(self):
        self.time(python_kernel())
        whole = self.database.read_bytes()
        later = whole[:60] + (2).to_bytes(4, "big") + whole[64:]
        for content in (b"not a database" * 100, whole[:5000], later):
            with self.subTest(content[:20]):
                self.database.write_bytes(content)
                run = self.time(python_kernel())
                self.assertIsNone(run.result["run_id"])
                self.assertIn("this run is not in the history", run.err)
                self.assertIn("history.sqlite", self.kettle("log", expect=2).err)
                self.assertEqual(self.database.read_bytes(), content)
        self.database.write_bytes(whole)
        with contextlib.closing(sqlite3.connect(self.database)) as other:
            other.execute("BEGIN IMMEDIATE")
            self.assertIn("locked", self.time(python_kernel("return -data[1][0]"), expect=112).err)
        self.assertEqual(len(self.log()), 1)

    def test_a_full_disk_changes_no_verdict_and_leaves_the_history_whole(self):
        self.time(python_kernel())
        whole = self.database.read_bytes()

        def fill_the_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole), len(whole)))

        for body, verdict, code in [(RIGHT, "pass", 0), ("return -data[1][0]", "fail", 112)]:
            file = self.write("k.py", python_kernel(body))
            arguments = ("test", file, *SMALL, "--cold", "--json=-", "--note", "long " * 20_000)
            process = self.start(*arguments, preexec_fn=fill_the_disk)
            out, err = process.communicate()
            result = json.loads(out)
            self.assertEqual((result["verdict"], process.returncode), (verdict, code), err)
            self.assertIsNone(result["run_id"])
            self.assertIn("this run is not in the history", err)
            self.assertEqual([run["id"] for run in self.log()], [1])
            self.assertEqual(self.database.read_bytes(), whole)
        self.assertEqual(self.time(python_kernel()).result["run_id"], 2)

    def test_an_output_never_replaces_the_history(self):
        self.time(python_kernel())
        for command in (["log", "--json"], ["show", "1", "-o"], ["test", "k.py", "--json"]):
            self.kettle(*command, self.database, expect=2, with_json=False)
        self.assertEqual(len(self.log()), 1)

    def test_eight_writers_and_a_hundred_kills_lose_no_finished_run(self):
        file = self.write("k.cpp", native_kernel())
        chance, finished, kills = random.Random(2), set(), 0
        start = time.monotonic()
        self.kettle("check", file, "--static", "--no-log")
        seconds = time.monotonic() - start
        for turn in range(200):
            notes = [f"{turn}.{i}" for i in range(8)]
            writers = [self.start("check", file, "--static", "--note", note) for note in notes]
            for writer in chance.sample(writers, 4):
                time.sleep(chance.random() * seconds)
                writer.kill()
            for note, writer in zip(notes, writers, strict=True):
                _, err = writer.communicate()
                kills += writer.returncode < 0
                if writer.returncode == 0:
                    self.assertNotIn("history", err)
                    finished.add(note)
            if kills >= 100:
                break
        self.assertGreaterEqual(kills, 100)
        kept = self.log()
        self.assertLessEqual(finished, {run["note"] for run in kept})
        self.assertEqual(self.query("PRAGMA integrity_check"), [("ok",)])
        results = self.query("SELECT json FROM results JOIN files USING (run)")
        self.assertEqual(
            {json.loads(text)["run_id"] for (text,) in results}, {run["id"] for run in kept}
        )


if __name__ == "__main__":
    unittest.main()
