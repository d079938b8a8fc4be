"""Slow inputs and expected outputs are kept, and a run cannot tell."""

import unittest

from kettle_testing import KettleTest
from python_tasks import TASK, UTILS

REFERENCE = """
import os, random, time, torch
calls = []

def generate_input(n, seed):
    time.sleep(0.3)
    {draw}
    return x, {{"view": x[1::2], "scale": 2.5}}

def ref_kernel(data):
    time.sleep(0.3)
    return data[0] * data[1]["scale"]

def made_with(reference):
    return lambda data, output: (torch.equal(output, reference(data)), "")

check_implementation = made_with(ref_kernel)
"""
KERNEL = """
import random, torch
{header}
def custom_kernel(data):
    x, named = data
    print(x.dtype, x.sum().item(), named["view"].sum().item(), {also})
    return {result}
"""
SEEDED = "x = torch.rand(n, generator=torch.Generator().manual_seed(seed))"
FROM_GLOBALS = "x = torch.rand(n) * random.random()"


class KeptResults(KettleTest):
    def prepare(self, draw, dialect="pmpp2", header="", also="", result="x * 2.5"):
        self.write("task/task.yml", TASK.format(dialect=dialect))
        self.write("task/utils.py", UTILS)
        self.write("task/reference.py", f"# {self.id()}" + REFERENCE.format(draw=draw))
        self.write("k.py", KERNEL.format(header=header, also=also, result=result))

    def seen(self, *arguments, expect=0, **options):
        """What the submission saw, and whether the generator and the reference slept."""
        run = self.kettle(
            "test",
            "k.py",
            "--task",
            "task",
            "--case",
            "n: 9; seed: 1",
            "--no-explain",
            *arguments,
            expect=expect,
            **options,
        )
        spent = run.result["runs"]["test"]["spent"]
        return run.phase()["stdout"], spent["inputs_s"] >= 0.3, spent["reference_s"] >= 0.3

    def test_the_second_run_gets_the_same_without_the_wait(self):
        self.prepare(SEEDED)
        seen, *slept = self.seen()
        self.assertEqual((slept, self.seen()), ([True, True], (seen, False, False)))
        self.assertEqual(self.seen("--cold"), (seen, True, True))
        self.prepare(SEEDED, result="x.mul_(2)")
        self.assertEqual(self.seen(expect=112), (seen, False, False))
        self.prepare(SEEDED)
        self.assertEqual(self.seen(), (seen, False, False))

    def test_the_global_generators_are_left_as_the_generator_leaves_them(self):
        options = {"dialect": "chol", "also": "torch.rand(1).item(), random.random()"}
        self.prepare(FROM_GLOBALS, **options)
        seen, *_ = self.seen()
        self.assertEqual(self.seen(), (seen, False, False))
        self.assertEqual(
            self.seen("--secret-seed", "5")[0], self.seen("--secret-seed", "5", "--cold")[0]
        )

    def test_all_that_they_depend_on_counts(self):
        self.prepare(SEEDED)
        self.seen()
        self.prepare(SEEDED, header="torch.set_default_dtype(torch.float64)")
        self.assertIn("float64", self.seen()[0])
        self.prepare(SEEDED + ' * float(os.environ["FACTOR"])')
        for _ in range(2):
            seen, *_ = self.seen(env={"FACTOR": "1"})
        self.assertNotEqual(self.seen(env={"FACTOR": "2"})[0], seen)

    def test_a_generator_that_is_not_repeatable_is_never_kept(self):
        for draw in (
            FROM_GLOBALS,
            "x = torch.full([n], time.time() % 1)",
            "x = torch.full([n], random.Random().random())",
            "torch.seed(); x = torch.rand(n)",
            "calls.append(n); x = torch.full([n], float(len(calls)))",
            "torch.set_float32_matmul_precision('medium'); x = torch.ones(n)",
        ):
            with self.subTest(draw):
                self.prepare(draw)
                self.assertEqual([self.seen()[1] for _ in range(3)], [True] * 3)

    def test_one_that_cannot_be_vouched_for_is_kept_once_two_runs_agree(self):
        self.prepare(
            "os.getpid(); torch.manual_seed(seed); x = torch.rand(n)", also="torch.rand(1)"
        )
        runs = [self.seen() for _ in range(3)]
        self.assertEqual([run[1] for run in runs], [True, True, False])
        self.assertEqual(len({run[0] for run in runs}), 1)

    def test_a_damaged_or_unwanted_cache_only_costs_time(self):
        self.prepare(SEEDED)
        seen, *_ = self.seen(env={"KETTLE_INPUTS_MIB": "0"})
        self.assertEqual(self.seen(), (seen, True, True))
        for file in self.state.glob("cache/inputs/*/result"):
            file.write_bytes(file.read_bytes()[:100])
        self.assertEqual(self.seen(), (seen, True, True))


if __name__ == "__main__":
    unittest.main()
