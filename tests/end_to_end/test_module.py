"""The Python module `kettle`."""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import typing
import unittest
from pathlib import Path
from unittest import mock

from kettle_testing import (
    BUILD,
    RIGHT,
    KettleTest,
    is_running,
    native_kernel,
    python_kernel,
    wait_until,
)
from timed_kernels import SWEPT, native_sleeping

sys.path.insert(0, str(BUILD / "python"))

import kettle

SMALL = ["size: 1000; seed: 1"]


class Module(KettleTest):
    shares_workers = False

    def setUp(self):
        super().setUp()
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        stack.enter_context(mock.patch.dict(os.environ, self.environment, clear=True))
        stack.callback(os.chdir, Path.cwd())
        os.chdir(self.folder)

    def test_on_takes_a_machine_or_several(self):
        ways = {name: {"command": ["env"], "kettle": str(self.program)} for name in "ab"}
        os.environ["KETTLE_MACHINES"] = self.write("machines.yml", json.dumps({"machines": ways}))
        file = self.write("k.cpp", SWEPT)
        self.assertEqual(kettle.test(file, cases=SMALL, on="a").machine, "a")
        points = kettle.sweep(file, {"A": [0, 1, 2, 3]}, cases=SMALL, on=["a", "b"]).points
        self.assertLessEqual({point.machine for point in points}, {"a", "b"})
        self.assertRaises(kettle.Error, kettle.test, file, on=["a", "b"])

    def test_a_result_is_the_json_with_attributes(self):
        file = self.write("-k.py", python_kernel(f"print('hello')\n{RIGHT}"))
        result = kettle.leaderboard(Path(file), cases=[{"size": 1000, "seed": 1}], secret_seed=0)
        self.assertTrue(result.passed)
        self.assertEqual(
            (result.secret_seed, list(result.runs)), (0, ["test", "benchmark", "leaderboard"])
        )
        self.assertEqual(result.runs["test"].run.result["test.0.spec"], SMALL[0])
        self.assertIn("hello", result.runs["test"].run.stdout)
        self.assertEqual(result.score_s, result["score_s"])
        self.assertEqual(json.loads(json.dumps(result)), result)
        self.assertEqual(pickle.loads(pickle.dumps(result)).system.torch, result.system.torch)
        self.assertEqual((result.variants, result.journal), ([], None))
        self.assertRaises(AttributeError, getattr, result, "scor_s")
        self.assertIn("verdict='pass'", repr(result))
        self.assertLess(len(repr(result)), 1000)

    def test_what_a_submission_does_is_a_result(self):
        wrong = kettle.test(self.write("k.cpp", native_kernel("return output;")), cases=SMALL)
        self.assertEqual((wrong.passed, wrong.verdict, wrong.exit_code), (False, "fail", 112))
        self.assertEqual((wrong.findings[0].code, wrong.findings[0].line), ("shape-mismatch", None))
        self.assertIn(
            "SIGABRT",
            kettle.benchmark(self.write("k.py", python_kernel("os.abort()")), cases=SMALL).error,
        )
        slow = self.write("k.py", python_kernel("time.sleep(60)"))
        self.assertEqual(kettle.test(slow, timeout=0.5).verdict, "timeout")
        banned = self.write("k.py", python_kernel(f"# stream\n{RIGHT}"))
        self.assertEqual(kettle.check(banned, static=True).verdict, "refused")

    def test_a_mistake_in_the_call_is_an_exception(self):
        file = self.write("k.py", python_kernel())
        for kind, words, call in [
            (kettle.Error, "missing.py", lambda: kettle.test("missing.py")),
            (kettle.Error, "vectorsum_v2", lambda: kettle.test(file, board="vectorsum_v3")),
            (kettle.Error, "^--timeout must be above zero$", lambda: kettle.test(file, timeout=0)),
            (kettle.Error, "size", lambda: kettle.test(file, cases=["size"])),
            (kettle.Error, "checkout", lambda: kettle.test(file, engine="official")),
            (kettle.Error, "sort_v2", lambda: kettle.boards("sort_v3")),
            (TypeError, "'case'", lambda: kettle.test(file, case=SMALL)),
            (TypeError, "must be a list", lambda: kettle.test(file, cases=SMALL[0])),
            (ValueError, "empty", lambda: kettle.test(file, cases=[])),
            (TypeError, "must be a list", lambda: kettle.sweep(file, {"A": "12"})),
            (ValueError, "comma", lambda: kettle.sweep(file, {"A": ["1,2"]})),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(kind, words, call)

    def test_compare_takes_its_threshold_as_a_share(self):
        files = [self.write(f"{ms}.cpp", native_sleeping(ms)) for ms in (20, 1)]
        result = kettle.compare(*files, cases=SMALL, budget=1, threshold=0.02)
        self.assertEqual(result.threshold, 0.02)
        self.assertEqual([variant.file for variant in result.variants], files)
        self.assertLess(result.variants[1].ratio, 1)

    def test_sweep_writes_the_winner(self):
        result = kettle.sweep(
            self.write("k.cpp", SWEPT), {"A": [8, 0]}, cases=SMALL, output="best.cpp"
        )
        self.assertEqual(
            [(p.params["A"], p.verdict) for p in result.points], [(0, "pass"), (8, "fail")]
        )
        self.assertIn("#define A 0", Path("best.cpp").read_text())

    def test_the_other_commands_get_their_options(self):
        file = self.write("k.cpp", native_kernel())
        self.assertEqual(kettle.check(file, cases=SMALL, seeds=3).seeds.tried, 3)
        self.assertEqual(
            list(kettle.leaderboard(file, cases=SMALL, ranked_only=True).runs), ["leaderboard"]
        )
        self.assertFalse(kettle.test(file, cold=True, html="page.html").runs["test"].warm)
        self.assertTrue(Path("page.html").exists())
        self.assertGreater(kettle.profile(file, cases=SMALL).score_s, 0)
        self.assertEqual(kettle.pack(file, "up.py", cases=SMALL, gpu="A100").file, "up.py")
        self.assertIn("A100", Path("up.py").read_text())
        self.assertTrue(self.servers())
        kettle.stop()
        self.assertFalse(self.servers())

    def test_a_boards_cases_can_be_passed_back(self):
        self.assertIn("sort_v2", [board.name for board in kettle.boards()])
        [board] = kettle.boards("vectorsum_v2")
        result = kettle.test(self.write("k.py", python_kernel()), cases=board.tests[1:3])
        self.assertEqual([case.passed for case in result.runs["test"].cases], [True, True])

    def test_one_broken_task_does_not_hide_the_others(self):
        self.write(
            "checkout/problems/round.yaml", "problems: [{name: broken, directory: r/broken}]"
        )
        self.write("checkout/problems/r/broken/task.yml", "tests: [")
        with self.assertWarnsRegex(UserWarning, "task.yml"):
            self.assertTrue(kettle.boards(problems="checkout"))

    def test_an_interrupt_ends_the_submission(self):
        self.write(
            "k.py", python_kernel("open('pid', 'w').write(str(os.getpid())); time.sleep(600)")
        )
        script = (
            "import kettle, time\n"
            "try: kettle.test('k.py')\n"
            "except KeyboardInterrupt: time.sleep(600)"
        )
        environment = {**self.environment, "PYTHONPATH": str(BUILD / "python")}
        notebook = subprocess.Popen(
            [sys.executable, "-B", "-c", script],
            env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(notebook.wait)
        self.addCleanup(notebook.kill)
        worker = self.pid_written_to("pid")
        notebook.send_signal(signal.SIGINT)
        wait_until(lambda: not is_running(worker), seconds=8)
        self.assertIsNone(notebook.poll())

    def test_the_records_declare_the_schemas_fields(self):
        definitions = kettle.schema()["$defs"]
        for name in "board_list", "doctor", "history", "machine_check", "server", "runs", "verdict":
            del definitions[name]
        for name, definition in definitions.items():
            with self.subTest(name):
                record = getattr(kettle.records, name.title().replace("_", ""))
                self.assertEqual(
                    typing.get_type_hints(record).keys(), definition["properties"].keys()
                )


if __name__ == "__main__":
    unittest.main()
