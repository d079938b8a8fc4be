"""Boards with their own references, on the CPU."""

import json
import unittest

from kettle_testing import BUILD, FAKE_DRIVER, ROOT, KettleTest, python_kernel, slow, torch_has_cuda
from python_tasks import HIDDEN_FAULTS, REFERENCE, RIGHT, SECOND, SOFTMAX, PythonTasks

ONE_CASE = ("--case", "n: 300; seed: 1")
PRINTING = """
import torch
def generate_input(**arguments):
    print(arguments, torch.initial_seed())
    return {}
def check_implementation(data, output):
    return {}
"""
TEXT_CHECKER = (
    REFERENCE
    + """
pair = check_implementation
def check_implementation(data, output):
    passed, message = pair(data, output)
    return "" if passed else message
"""
)


class Boards(PythonTasks, KettleTest):
    def test_the_example_runs_in_python_and_natively(self):
        self.assertIn("with the task's own reference", self.kettle("boards", "--task", SOFTMAX).out)
        for name in ("submission.py", "submission.cpp"):
            run = self.kettle("benchmark", SOFTMAX / name, "--task", SOFTMAX)
            self.assertEqual(run.flat("benchmark")["benchmark-count"], "2")

    @slow
    def test_every_dialect_that_takes_a_pair_ranks_a_right_kernel_and_fails_a_wrong_one(self):
        names = {path.stem for path in (BUILD / "share/kettle/task_specs/dialects").iterdir()}
        for dialect in sorted(names - {"pmpp1", "mla", "dist", "xent"}):
            with self.subTest(dialect):
                self.write_task(dialect)
                self.run_on_task(RIGHT, *ONE_CASE, "--seeds", "0", mode="check")
                self.run_on_task(
                    f"return x, {SECOND}", "--no-explain", mode="benchmark", expect=112
                )

    def test_hidden_faults_are_found(self):
        self.write_task("qr")
        options = (*ONE_CASE, "--seeds", "0")
        run = self.run_on_task(
            HIDDEN_FAULTS["reads-uninitialised-output"], *options, mode="check", expect=None
        )
        self.assertEqual(run.errors, ["reads-uninitialised-output"])
        self.write_task()
        run = self.run_on_task(HIDDEN_FAULTS["input-modified"], *options, mode="check")
        self.assertEqual(run.severities, {"input-modified": "warning"})
        run = self.run_on_task(HIDDEN_FAULTS["stale-result"], *options, mode="check", expect=None)
        self.assertEqual(run.errors, ["stale-result"])

    def test_seeds_that_fail_are_counted(self):
        self.write_task("nv15")
        body = f"return x * 2.5 + 3 + (x[0] > 0.999), {SECOND}"
        run = self.run_on_task(body, *ONE_CASE, "--seeds", "4000", mode="check", expect=5)
        self.assertEqual(run.errors, ["seed-failure"])
        self.assertEqual(run.result["seeds"]["cases"][0]["draws_per_upload"], 15)

    def printed_for(self, dialect, case, *options):
        self.write_task(dialect, PRINTING.format(0, '""' if dialect == "pmpp1" else '(True, "")'))
        file = self.write("kernel.py", python_kernel("pass"))
        return self.kettle("test", file, "--task", "task", "--case", case, *options).phase()[
            "stdout"
        ]

    def test_arguments_and_seeds_arrive_as_on_the_board(self):
        self.assertIn(
            "{'a': 'False', 'b': False}", self.printed_for("helion", "a: False; b: false")
        )
        self.assertIn("{'m': (1, 2)}", self.printed_for("nv15", "m: [1, 2]"))
        self.assertEqual(self.printed_for("chol", "seed: 5", "--secret-seed=7"), "{'seed': 83} 7\n")
        self.assertEqual(
            self.printed_for("chol", "seed: 5", "--secret-seed=0"), "{'seed': 20} 42\n"
        )
        self.assertEqual(self.printed_for("pmpp1", "seed: 5", "--secret-seed=0"), "{'seed': 5} 0\n")

    def test_the_oldest_script_ranks_the_last_line_and_reports_in_its_own_way(self):
        self.write_task("pmpp1", TEXT_CHECKER)
        flat = self.run_on_task(mode="leaderboard").flat("leaderboard")
        self.assertEqual(
            (flat["benchmark-count"], flat["benchmark.0.spec"]), ("1", "n: 3000; seed: 4")
        )
        self.assertNotIn("benchmark.0.best", flat)
        run = self.run_on_task("return None", "--ranked-only", mode="leaderboard", expect=112)
        self.assertEqual(
            run.flat("leaderboard"),
            {"test-count": "1", "test.0.status": "fail", "test.0.error": "expected a tuple"},
        )
        self.assertEqual(run.phase("leaderboard")["exit_code"], 0)
        # Its checker gets the very inputs that the kernel had.
        self.run_on_task(f"x.zero_()\nreturn x + 3, {SECOND}")

    def test_a_text_checker_breaks_only_the_recheck_of_a_script_that_takes_either(self):
        self.write_task("amd25", TEXT_CHECKER)
        run = self.run_on_task(RIGHT, "--no-explain", mode="leaderboard", expect=1)
        self.assertTrue(run.phase("benchmark")["passed"])
        self.assertIn("not enough values to unpack", run.result["error"])

    def test_only_the_named_parts_of_an_object_are_copied_for_the_checker(self):
        data = "types.SimpleNamespace(), torch.zeros(1), types.SimpleNamespace(length=0)"
        seen = 'f"{data[1].item()} {data[2].length}"'
        self.write_task("mla", "import types" + PRINTING.format(data, seen))
        file = self.write("kernel.py", python_kernel("data[1].add_(1)\ndata[2].length += 1"))
        run = self.kettle("test", file, "--task", "task", "--no-explain", expect=112)
        self.assertEqual(run.flat()["test.0.error"], "1.0 0")
        run = self.kettle("test", self.write_native(), "--task", "task", expect=2)
        self.assertIn("passes a 'SimpleNamespace'", run.result["error"])

    def test_a_caught_error_fails_the_case_and_any_other_ends_the_run(self):
        self.write_task("nv1")
        header, body = "class OpError(Exception): pass", "raise OpError('no such op')"
        run = self.run_on_task(body, "--no-explain", header=header, expect=112)
        self.assertEqual(run.flat()["test.1.error"], "no such op")
        run = self.run_on_task(body, "--no-explain", mode="benchmark", header=header, expect=112)
        self.assertEqual(run.flat("benchmark")["benchmark.0.error"], "Encountered no such op")
        self.assertIn("kernel.py:7: KeyError", self.run_on_task("{}[1]", expect=1).result["error"])

    def test_a_batch_needs_an_output_for_each_call(self):
        self.write_task("qr")
        body = f"kept = seen.setdefault(len(x), out)\nreturn kept.copy_(x * 2.5 + 3), {SECOND}"
        run = self.run_on_task(body, *ONE_CASE, mode="benchmark", expect=112)
        self.assertEqual(run.errors, ["reused-output"])

    def test_sweep_finds_the_constant_that_is_right(self):
        self.write_task()
        file = self.write_kernel(f"return x * 2.5 + SHIFT, {SECOND}", header="SHIFT = 3")
        run = self.kettle("sweep", file, "--task", "task", "--param", "SHIFT=2,3", *ONE_CASE)
        self.assertEqual([point["verdict"] for point in run.result["points"]], ["pass", "fail"])
        self.write_task(reference=REFERENCE.replace("[3]", "[2]"))
        run = self.kettle("sweep", file, "--task", "task", "--param", "SHIFT=2,3", *ONE_CASE)
        self.assertEqual(run.result["points"][0]["params"], {"SHIFT": 2})

    def test_helions_boards_cannot_be_packed(self):
        self.write_task("helion")
        run = self.kettle("pack", self.write_native(), "--task", "task", expect=3)
        self.assertIn("default queue", run.result["error"])
        self.assertFalse((self.folder / "submission.py").exists())

    def test_what_the_machine_lacks_is_said_before_anything_runs(self):
        starts = f"open({str(self.folder / 'ran')!r}, 'w')\n"
        fp4 = "\ndef unused(): torch._scaled_mm(torch.float4_e2m1fn_x2)"
        for added, need in [
            (
                "import not_a_package.part",
                "the Python module not_a_package, which is not installed",
            ),
            ("import aiter", "an AMD GPU"),
            (fp4, "a Blackwell GPU"),
        ]:
            with self.subTest(need):
                self.write_task(reference=starts + REFERENCE + added)
                self.assertIn(need, self.run_on_task(expect=4).result["error"])
                self.assertFalse((self.folder / "ran").exists())
                self.assertIn(f"needs     {need}", self.kettle("boards", "--task", "task").out)
                (self.folder / "ran").unlink()

    def test_boards_shows_the_quirks_that_apply(self):
        self.write_task("nv50", PRINTING.format(0, 0))
        spec = self.folder / "task/task.yml"
        spec.write_text(spec.read_text().replace("n: 300,", "masked: no,"))
        run = self.kettle("boards", "--task", "task")
        for quirk in ("'masked: False' arrives as", "mean of 50 calls", "only the last can fail"):
            self.assertIn(quirk, run.out)
        self.assertNotIn("only the last", self.kettle("boards", "sort_v2").out)

    def test_only_a_task_with_an_eval_script_needs_room_for_its_flush(self):
        def needs():
            return self.kettle("boards", "--task", "task").result["boards"][0]["needs"]

        self.write_task("nv50")
        self.assertEqual(needs(), [])
        self.add_eval_script()
        self.assertIn("62.5 GiB", needs()[0])

    @unittest.skipUnless(torch_has_cuda(), "needs a CUDA build of torch")
    def test_only_a_scripts_flush_is_made_small(self):
        def chosen():
            """The run itself fails, since the fake driver runs nothing."""
            options = {"mode": "benchmark", "env": FAKE_DRIVER, "expect": None}
            result = self.run_on_task(RIGHT, "--small-flush", "--cold", **options).result
            return result["engine"], result["small_flush"]

        self.write_task("nv1")
        self.assertEqual(chosen(), ("native", False))
        self.add_eval_script()
        self.assertEqual(chosen(), ("native", True))

    def test_a_faulty_task_is_told_its_fault(self):
        for reference, fault in [
            (REFERENCE.replace("(n, seed)", "(size, seed)"), "task.yml:8: invalid case"),
            (REFERENCE.replace("def check_", "def "), "does not define check_implementation"),
            (REFERENCE + "def (", "reference.py: not valid Python"),
        ]:
            with self.subTest(fault):
                self.write_task(reference=reference)
                self.assertIn(fault, self.kettle("boards", "--task", "task", expect=113).err)
                self.run_on_task(expect=113)
        self.write_task("pmpp3")
        self.assertIn("did you mean 'pmpp", self.kettle("boards", "--task", "task", expect=113).err)
        self.write_task(reference=REFERENCE.replace("x = torch.rand(n", "x = torch.rand(-n"))
        self.assertIn("reference.py:7: RuntimeError", self.run_on_task(expect=1).result["error"])

    @slow
    def test_the_signatures_on_file_are_those_of_the_built_in_references(self):
        """Another seed in the first test has the reference asked instead."""
        specs = sorted(ROOT.glob("task_specs/*/task.yml"))
        known = json.loads((ROOT / "task_specs/signatures.json").read_text())
        self.assertEqual([f"{name}_v2" for name in known], [spec.parent.name for spec in specs])
        for spec in specs:
            self.write("task.yml", spec.read_text().replace("seed: ", "seed: 1", 1))
            [asked] = self.kettle("boards", "--task", ".").result["boards"]
            no_torch = {"KETTLE_PYTHON": "false"}
            [filed] = self.kettle("boards", spec.parent.name, env=no_torch).result["boards"]
            self.assertNotEqual(asked["tests"][0], filed["tests"][0])
            self.assertTrue(filed["arguments"])
            for part in "arguments", "outputs":
                self.assertEqual(asked[part], filed[part])

    def test_a_checkouts_changed_board_wins(self):
        self.write_task()
        self.write("round.yaml", "problems: [{name: vectorsum_v2, directory: task}]")
        run = self.kettle("test", self.write_kernel(), "--board", "vectorsum_v2", "--problems", ".")
        self.assertIn("differs from the built-in one in its Python files", run.err)

    def test_new_starts_from_the_checkouts_sample(self):
        self.write("round.yaml", f"problems: [{{name: soft, directory: {ROOT}/examples/softmax}}]")
        run = self.kettle("new", "soft", "--problems", ".", with_json=False)
        self.assertIn("kettle test soft.py --problems .", run.out)
        self.kettle("test", "soft.py", "--problems", ".")


if __name__ == "__main__":
    unittest.main()
