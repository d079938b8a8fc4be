"""Causes on a board whose checker tests properties, and those that only its timing shows."""

import unittest

from kettle_testing import KettleTest, python_kernel
from python_tasks import FACTORS, PythonTasks

ONE_CASE = ("--case", "n: 24; seed: 1")
# With other signs than the reference's.
SOLVE = "w, q = torch.linalg.eigh(data.double())\nq, w = q.float(), w.float()\nq[..., ::2] *= -1\n"

LAZY = """
class Owed(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        return super().__torch_function__(func, types, args, kwargs)
"""

CACHE = """
import torch

class Cache(torch.nn.Module):
    def __init__(self, n):
        super().__init__()
        self.register_buffer("log", torch.ones(n))
        self.weights = {"scale": torch.rand(n)}

def generate_input(n, seed):
    torch.manual_seed(seed)
    return torch.rand(n), Cache(n)

def ref_kernel(data):
    x, cache = data
    cache.log.copy_(x)
    return x * cache.weights["scale"]

def check_implementation(data, output):
    return torch.allclose(output, ref_kernel(data)), ""
"""

FILLED = """
import torch

def generate_input(n, seed):
    torch.manual_seed(seed)
    return torch.rand(n), torch.FILL(n)

def ref_kernel(data):
    return data[0] * 2

def check_implementation(data, output):
    return torch.allclose(output, ref_kernel(data)), ""
"""


class Causes(KettleTest):
    write_task = PythonTasks.write_task

    def run_kernel(self, body, *options, mode="test", header="", expect=112):
        file = self.write("k.py", python_kernel(body, header, "mine"))
        seeds = ["--seeds=0"] * (mode == "check")
        return self.kettle(mode, file, "--task=task", *ONE_CASE, *options, *seeds, expect=expect)

    def test_a_fault_is_named_in_an_answer_by_another_route(self):
        self.write_task(reference=FACTORS)
        for code, output, words, body in [
            ("wrong-region", 0, "entry 3, which", "q[3], w[3] = q[2], w[2]\nreturn q, w"),
            ("wrong-region", 0, "column 7", "q[..., 7] = 0\nreturn q, w"),
            ("wrong-region", 0, "entries 2 to 3", "q[2:] = q[0]\nreturn q, w"),
            ("scaled", 0, "3 times", "return 3 * q, w"),
            ("reversed", 0, "dimension 2", "return q.flip(-1), w.flip(-1)"),
            ("transposed", 0, "1 and 2", "return q.mT, w"),
            ("rounding", 0, "exact in fp16", "return q.half().float(), w"),
            ("dtype-mismatch", 1, "float64", "return q, w.double()"),
            ("shape-mismatch", None, "1 tensor", "return q"),
        ]:
            with self.subTest(body):
                run = self.run_kernel(SOLVE + body)
                self.assertEqual(run.errors, [code], run.out)
                self.assertEqual(run.finding(code).get("output"), output)
                self.assertIn(words, run.finding(code)["message"])
                self.assert_replays(run)

    def test_rounding_that_fails_one_entry_is_no_tile(self):
        self.write_task(reference=FACTORS)
        body = "data[3] = data[3].bfloat16()\n" + SOLVE + "return q, w"
        self.assertEqual(self.run_kernel(body).errors, ["rounding"])

    def test_a_batch_has_a_map_of_its_first_wrong_matrix(self):
        self.write_task(reference=FACTORS)
        run = self.run_kernel(SOLVE + "q[2, -6:, -6:] += 1\nreturn q, w")
        finding = run.finding("wrong-region")
        self.assertIn("the trailing 6 x 6 block of batch entry 2", finding["message"])
        self.assertEqual(finding["matrix_map"]["entry"], [2])
        self.assertEqual(finding["matrix_map"]["rows"], ["." * 24] * 6 + ["." * 18 + "#" * 6] * 2)
        self.assertIn("matrix: [2]", run.out)

    def test_a_right_answer_by_another_route_gets_no_finding(self):
        self.write_task(reference=FACTORS)
        run = self.run_kernel(SOLVE + "return q, w", mode="check", expect=0)
        self.assertEqual(run.severities, {})

    def test_a_distribution_that_the_cases_leave_out_is_tried(self):
        self.write_task(reference=FACTORS)
        body = SOLVE + "return q * data[:, :1, :1].ne(0), w"
        run = self.run_kernel(body, mode="check", expect=0)
        self.assertEqual(run.severities, {"input-failure": "warning"})
        finding = run.finding("input-failure")
        self.assertEqual(finding["case"], "n: 24; seed: 1; kind: singular")
        self.assertIn("does not test this today", finding["message"])
        self.assert_replays(run)

    def test_a_shape_that_the_reference_refuses_is_not_legal(self):
        in_pairs = "data[0].view(-1, 2).flatten() * 2"
        for reference, severities in [
            ("data[0] * 2", {"input-failure": "warning"}),
            (in_pairs, {}),
        ]:
            self.write_task(
                reference=FILLED.replace("FILL", "empty").replace("data[0] * 2", reference)
            )
            run = self.run_kernel(f"return {in_pairs}", mode="check", expect=0)
            self.assertEqual(run.severities, severities)

    def test_an_output_may_be_reused_only_where_a_sample_is_one_call(self):
        body = SOLVE + "return seen.setdefault(q.shape, q).copy_(q), w"
        self.write_task("pmpp2", FACTORS)
        run = self.run_kernel(body, header="seen = {}", mode="check", expect=0)
        self.assertEqual(run.severities, {})
        self.write_task("nv15", FACTORS)
        run = self.run_kernel(body, header="seen = {}", mode="benchmark")
        self.assertEqual(run.errors, ["reused-output"])
        self.assert_replays(run)

    def test_work_on_every_other_call_is_nothing_remembered(self):
        self.write_task(reference=FACTORS)
        for start in (0, 1):
            header = f"import itertools\ncalls = itertools.count({start})"
            body = SOLVE + "return q, w.clone() if next(calls) % 2 else w"
            self.run_kernel(body, header=header, mode="check", expect=0)

    def test_a_result_with_code_of_its_own_is_deferred_work_and_a_named_tuple_is_not(self):
        self.write_task(reference=FACTORS)
        run = self.run_kernel(
            SOLVE + "return q, w.as_subclass(Owed)", header=LAZY, mode="check", expect=5
        )
        self.assertEqual(run.errors, ["deferred-work"])
        self.assert_replays(run)
        header = "import collections\nPair = collections.namedtuple('Pair', 'q w')"
        self.run_kernel(SOLVE + "return Pair(q, w)", header=header, mode="check", expect=0)

    def test_tensors_in_objects_are_guarded_and_only_the_references_may_change(self):
        self.write_task("amd25", CACHE)
        start = "x, cache = data\ncache.log.copy_(x)\nscale = cache.weights['scale']\n"
        run = self.run_kernel(start + "return x * scale", mode="check", expect=0)
        self.assertEqual(run.severities, {})
        overrun = "ctypes.c_float.from_address(scale.data_ptr() + scale.nbytes).value = 1\n"
        body = start + overrun + "return x * scale"
        run = self.run_kernel(body, header="import ctypes", mode="check", expect=5)
        self.assertEqual(run.errors, ["out-of-bounds-write"])

    def test_an_output_buffer_may_come_zeroed_or_full_of_noise(self):
        for fill, right in [("zeros", "out.add_(x * 2)"), ("rand", "out.copy_(x * 2)")]:
            with self.subTest(fill):
                self.write_task(reference=FILLED.replace("FILL", fill))
                run = self.run_kernel(f"x, out = data\nreturn {right}", mode="check", expect=0)
                self.assertEqual(run.severities, {})
                run = self.run_kernel("x, out = data\nout[:16] = x[:16] * 2\nreturn out")
                self.assertEqual(run.severities, {"unwritten-output": "error"})

    def test_a_failed_allocation_is_named(self):
        self.write_task(reference=FACTORS)
        run = self.run_kernel("return torch.zeros(1 << 50, device='cpu')", expect=1)
        self.assertEqual(run.errors, ["out-of-memory"])
        self.assertIn("of the host's memory", run.finding("out-of-memory")["message"])
        self.assert_replays(run)


if __name__ == "__main__":
    unittest.main()
