"""The official engine, on a small task that speaks the server's protocol and needs no torch."""

import unittest

from kettle_testing import ROOT, KettleTest

TASK = """
files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: judge.py, source: ../judge.py}
config: {main: judge.py}
tests: [{n: 1}, {n: 2}]
benchmarks: [{n: 3}, {n: 4}]
"""

JUDGE = """
import os, sys
from submission import double

mode, cases = sys.argv[1], open(sys.argv[2]).read().splitlines()
kind = "test" if mode == "test" else "benchmark"
lines = open(int(os.environ["POPCORN_FD"]), "w", buffering=1)
print(f"{kind}-count: {len(cases)}", file=lines)
print("seed:", os.environ.get("POPCORN_SEED"), file=lines)
print("pre-run:", open("pre-run").read(), file=lines)
wrong = False
for i, case in enumerate(cases):
    n = int(case.split(":")[1])
    print(f"{kind}.{i}.spec: {case}", file=lines)
    if double(n, mode) != 2 * n:
        wrong = True
        print(f"{kind}.{i}.status: fail\\n{kind}.{i}.error: not: twice", file=lines)
    elif mode == "test":
        print(f"test.{i}.status: pass", file=lines)
    else:
        print(f"benchmark.{i}.mean: {n}000.0", file=lines)
print("check:", "fail" if wrong else "pass", file=lines)
sys.exit(112 if wrong and mode != "leaderboard" else 0)
"""

SUBMISSION = """#!POPCORN leaderboard doubling
import os, time
def double(n, mode):
    return {}
if __name__ == "__main__":
    open("pre-run", "a").write(os.environ["POPCORN_SEED"])
    raise SystemExit("a failed pre-run is ignored")
"""


class OfficialEngine(KettleTest):
    def setUp(self):
        super().setUp()
        self.write(
            "checkout/problems/round.yaml", "problems: [{name: doubling, directory: r/double}]"
        )
        self.write("checkout/problems/r/double/task.yml", TASK)
        self.write("checkout/problems/r/judge.py", JUDGE)
        (self.folder / "tmp").mkdir()

    def evaluate(self, expression, mode, *arguments, expect=0):
        self.write("mine.py", SUBMISSION.format(expression))
        env = {
            "KETTLE_PROBLEMS": "checkout",
            "POPCORN_SEED": "99",
            "TMPDIR": str(self.folder / "tmp"),
        }
        run = self.kettle(mode, "mine.py", *arguments, env=env, expect=expect)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return run

    def test_it_runs_each_phase_as_the_server_does(self):
        run = self.evaluate("2 * n", "leaderboard")
        self.assertEqual((run.result["engine"], run.result["score_s"]), ("official", 4e-6))
        self.assertIn(
            "official engine for doubling: Kettle does not recognise its eval script", run.err
        )
        self.assertEqual(run.flat("test")["test-count"], "2")
        self.assertEqual(
            run.flat("leaderboard"),
            {
                "benchmark-count": "1",
                "seed": "None",
                "pre-run": "111",
                "benchmark.0.spec": "n: 4",
                "benchmark.0.mean": "4000.0",
                "check": "pass",
            },
        )

    def test_it_passes_on_the_secret_seed_and_cases(self):
        flat = self.evaluate("2 * n", "test", "--secret-seed", "0", "--case", "n: 8").flat()
        self.assertEqual((flat["seed"], flat["test.0.spec"]), ("0", "n: 8"))

    def test_a_ranked_failure_fails_though_the_script_exits_with_zero(self):
        run = self.evaluate("0 if mode == 'leaderboard' else 2 * n", "leaderboard", expect=112)
        self.assertEqual(run.phase("leaderboard")["exit_code"], 0)
        self.assertIn("not: twice", run.out)

    def test_crashes_and_hangs_keep_earlier_cases(self):
        run = self.evaluate("2 * n // (2 - n)", "test", expect=1)
        self.assertIn("ZeroDivisionError", run.result["error"])
        self.assertIn('File "mine.py", line 4', run.phase()["stderr"])
        run = self.evaluate(
            "2 if n == 1 else time.sleep(600)", "test", "--timeout", "2", expect=114
        )
        self.assertEqual((run.phase()["exit_code"], run.flat()["test.0.status"]), (114, "pass"))
        self.assertIn("no verdict", self.evaluate("os._exit(0)", "test", expect=1).result["error"])

    def test_a_script_in_a_folder_may_import_from_a_path_that_it_adds(self):
        files = "sub/judge.py, source: ../judge.py}\n  - {name: lib/extra.py, source: ../extra.py}"
        task = TASK.replace("judge.py, source: ../judge.py}", files)
        self.write("checkout/problems/r/double/task.yml", task.replace("main: ", "main: sub/"))
        self.write("checkout/problems/r/extra.py", "")
        start = "import sys\nsys.path.extend(['.', 'lib'])\nimport extra"
        self.write("checkout/problems/r/judge.py", start + JUDGE)
        self.evaluate("2 * n", "test")

    def test_a_missing_module_or_gpu_is_named_before_the_script_runs(self):
        self.write("checkout/problems/r/judge.py", "import not_a_package" + JUDGE)
        run = self.evaluate("2 * n", "test", expect=4)
        self.assertIn("module not_a_package", run.result["error"])
        self.assertIsNone(run.phase())
        task = TASK.replace("{n: 1}", "{world_size: 8}") + "multi_gpu: true"
        self.write("checkout/problems/r/double/task.yml", task)
        self.assertIn("needs 8 GPUs", self.evaluate("2 * n", "test", expect=4).result["error"])

    def test_what_it_cannot_run_is_refused(self):
        self.assertIn(
            "only on the official", self.evaluate("0", "test", "--engine", "native", expect=2).err
        )
        starter = ROOT / "submissions/vectorsum_v2/starter.cpp"
        self.assertIn(
            "only .py", self.kettle("test", starter, "--engine", "official", expect=2).err
        )

    def test_boards_lists_the_checkout_too(self):
        boards = self.kettle("boards", "--problems", "checkout/problems").result["boards"]
        self.assertEqual(
            [(b["name"], b["dialect"]) for b in boards if b["engine"] == "official"],
            [("doubling", None)],
        )


if __name__ == "__main__":
    unittest.main()
