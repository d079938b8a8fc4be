"""A task of one's own, in the clean dialect, and the starters that are generated for any task."""

import unittest

from kettle_testing import HAS_NVCC, KettleTest, python_kernel
from python_tasks import FACTORS, PythonTasks

SOFTMAX = "return torch.softmax(data[0] / data[1], 1)"

TYPED = """
import torch

def generate_input(n, dtype, eps, causal, shape, seed):
    assert (dtype, eps, causal, shape) == ("bf16", 1e-6, False, (2, 3)) and causal is False
    return torch.ones(n)

def ref_kernel(data):
    return data + 1
"""

# An argument of each kind, and outputs whose sizes follow from theirs.
MIXED = """
import torch

def generate_input(n, seed):
    packed = torch.zeros(8, n, dtype=torch.uint8).view(torch.float8_e4m3fn).T
    new = torch.ones(n * 2, 3, dtype=torch.bfloat16)
    return packed, {"up.stream": new, "eps": 0.5}, True, torch.empty(n, dtype=torch.half)

def ref_kernel(data):
    _, named, is_causal, out = data
    sums = named["up.stream"].float().view(-1, 4, 3).sum(1)
    return out.fill_(1), sums

def check_implementation(data, output):
    torch.testing.assert_close(output, ref_kernel(data))
"""


class OwnTask(KettleTest):
    def setUp(self):
        super().setUp()
        self.kettle("new-task", "my task", with_json=False)
        self.reference = (self.folder / "my task/reference.py").read_text()
        self.spec = (self.folder / "my task/task.yml").read_text()

    def run_body(self, body=SOFTMAX, mode="test", **options):
        file = self.write("k.py", python_kernel(body))
        return self.kettle(mode, file, "--task=my task", **options)

    def with_checker(self, body):
        checker = f"\ndef check_implementation(data, output):\n    {body}\n"
        self.write("my task/reference.py", self.reference + checker)

    def test_the_scaffold_passes_and_overwrites_nothing(self):
        run = self.kettle("leaderboard", "my task/submission.py", "--task=my task")
        self.assertEqual(run.result["board"], "my task")
        self.assertNotIn("unknown key", run.err)
        self.write("my task/task.yml", "mine")
        run = self.kettle("new-task", "my task", with_json=False, expect=2)
        self.assertIn("already exists", run.err)
        self.assertEqual((self.folder / "my task/task.yml").read_text(), "mine")

    def test_a_tolerance_stands_in_for_a_checker_and_causes_are_named(self):
        self.run_body(SOFTMAX + " * 1.00005")
        self.assertEqual(self.run_body(SOFTMAX + " * 1.001", expect=112).errors, ["scaled"])
        self.assertEqual(self.run_body("return None", expect=112).errors, ["not-a-tensor"])
        self.run_body(SOFTMAX + " * 2", mode="leaderboard", expect=112)

    def test_values_are_typed_however_they_are_spelt(self):
        self.write("my task/reference.py", TYPED)
        for values in (
            "eps: 1e-6, causal: false",
            "causal: FALSE, eps: 0.000001",
            "eps: 1.0E-6, causal: no",
        ):
            cases = f"[{{n: 5, dtype: bf16, {values}, shape: [2, 3], seed: 1}}]"
            head = self.spec.partition("tests:")[0]
            self.write("my task/task.yml", f"{head}tests: {cases}\nbenchmarks: {cases}\n")
            self.run_body("return data + 1")

    def test_a_checker_may_assert_or_return_what_its_author_would(self):
        for body in [
            "torch.testing.assert_close(output, ref_kernel(data))",
            "return torch.allclose(output, ref_kernel(data))",
            "return torch.isclose(output, ref_kernel(data)).all()",
            "return torch.allclose(output, ref_kernel(data)), 'far off'",
            "return '' if torch.allclose(output, ref_kernel(data)) else 'far off'",
        ]:
            with self.subTest(body):
                self.with_checker(body)
                self.run_body()
                self.assertEqual(
                    self.run_body(SOFTMAX + ".flip(1)", expect=112).errors, ["reversed"]
                )

    def test_a_fault_in_the_tasks_code_is_the_tasks(self):
        lines = self.reference.splitlines()
        for old, new in [("torch.randn(", "torch.random("), ("dim=1", "dim=9"), ("1e-7", "tiny")]:
            with self.subTest(new):
                self.write("my task/reference.py", self.reference.replace(old, new))
                line = next(i for i, text in enumerate(lines, 1) if old in text)
                error = self.run_body(expect=113).result["error"]
                self.assertIn(f"reference.py:{line}: ", error)
                self.assertIn("the task's own code", error)
        self.with_checker("return output.sizes() == data[0].shape")
        self.assertIn(f"reference.py:{len(lines) + 3}: ", self.run_body(expect=113).result["error"])
        self.with_checker("return (output - ref_kernel(data)).abs().max()")
        self.assertIn("returned a 'float'", self.run_body(expect=113).result["error"])
        self.with_checker("return output.shape == data[0].shape")
        self.run_body("return None", expect=112)

    def test_a_mistyped_key_is_told_the_nearest(self):
        for typo, meant in [
            ("rank_by", "ranking_by"),
            ("test_timout", "test_timeout"),
            ("GPUs", "gpus"),
        ]:
            with self.subTest(typo):
                self.write("my task/task.yml", f"{typo}: 5\nshapes: 1\n{self.spec}")
                note = f"task.yml:1: unknown key '{typo}' is ignored; did you mean '{meant}'?"
                run = self.run_body()
                self.assertIn(note, run.err)
                self.assertNotIn("shapes", run.err)
        self.assertIn(note, self.kettle("boards", "--task=my task").err)
        self.write("my task/task.yml", self.spec.replace("benchmarks:", "benchmark:"))
        self.assertIn("did you mean 'benchmarks'?", self.run_body(expect=113).err)


class Starters(KettleTest):
    write_task = PythonTasks.write_task

    def new(self, language, name, expect=0):
        options = ("--task=task", "--lang", language, "-o", name)
        return self.kettle("new", *options, with_json=False, expect=expect)

    def test_boards_lists_what_the_generator_makes(self):
        self.write_task("clean", MIXED)
        run = self.kettle("boards", "--task=task")
        [board] = run.result["boards"]
        self.assertEqual(
            [tuple(argument.values()) for argument in board["arguments"]],
            [
                (0, "packed", [300, 8], "float8_e4m3fn", [1, 300]),
                (1, "up_queue", [600, 3], "bfloat16", [3, 1]),
                (4, "out", [300], "float16", [1]),
            ],
        )
        outputs = [
            (output["name"], output["shape"], output["dtype"]) for output in board["outputs"]
        ]
        self.assertEqual(outputs, [("out", [300], "float16"), ("sums", [150, 3], "float32")])
        self.assertRegex(run.out, r"3  is_causal +bool True")
        self.assertIn("task/reference.py", run.out)
        self.assertIn("the usual tolerance for its dtype", run.out)

    def test_a_built_in_sum_has_no_dimensions(self):
        [board] = self.kettle("boards", "vectorsum_v2").result["boards"]
        self.assertEqual(
            [a["shape"] for a in board["arguments"] + board["outputs"]], [[1023], [1], []]
        )

    def test_a_triton_starter_has_all_but_its_kernel(self):
        self.write_task("clean", MIXED)
        self.assertIn("still to write", self.new("triton", "k.py").out)
        self.assertEqual(
            self.kettle("test", "k.py", "--task=task", expect=112).errors, ["unwritten-output"]
        )
        text = (self.folder / "k.py").read_text()
        self.write(
            "k.py", text.replace("    count = ", "    out.fill_(1), sums.fill_(4)\n    count = ")
        )
        self.kettle("benchmark", "k.py", "--task=task")

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_a_cuda_starter_builds_and_packs(self):
        for name, reference in [("mixed.cu", MIXED), ("factors.cu", FACTORS)]:
            with self.subTest(name):
                self.write_task("clean", reference)
                self.new("cuda", name)
                self.assertIn("it compiled", self.kettle("test", name, "--task=task", expect=4).out)
        self.kettle("pack", name, "--task=task", "-o", "packed.py", "--no-verify")

    def test_an_object_among_the_arguments_is_the_reason_for_none(self):
        self.write_task("clean", MIXED.replace(", True,", ", range(3),"))
        self.assertIn("it passes a 'range'", self.new("cuda", "k.cu", expect=2).err)
        self.assertFalse((self.folder / "k.cu").exists())


if __name__ == "__main__":
    unittest.main()
