"""Budgets for timing, and what is said during a wait."""

import unittest

from kettle_testing import RIGHT, SMALL, KettleTest
from python_tasks import SECOND, PythonTasks

# The board's rules would take all of its 100 samples.
UNSTEADY = f"time.sleep(0.05 + time.time() * 977 % 0.05)\n{RIGHT}"


class Waits(KettleTest):
    write_task, write_kernel, run_on_task = (
        PythonTasks.write_task,
        PythonTasks.write_kernel,
        PythonTasks.run_on_task,
    )

    def samples(self, run):
        return len(run.result["runs"]["benchmark"]["cases"][0]["samples_ns"])

    def test_a_budget_ends_the_timing_and_is_labelled(self):
        run = self.run_python(UNSTEADY, *SMALL, "--budget", "0.001", mode="benchmark")
        self.assertEqual((self.samples(run), run.result["budget_s"]), (2, 0.001))
        self.assertIn("budget 0.001 s a case   (not a board score", run.out)

    def test_the_cpu_has_one_by_default_which_is_no_timeout(self):
        run = self.run_python(UNSTEADY, *SMALL, "--timeout", "2.5", mode="benchmark")
        self.assertEqual(run.result["budget_s"], 3)
        self.assertLess(self.samples(run), 62)
        self.assertIsNone(self.run_python(RIGHT, *SMALL).result["budget_s"])

    def test_a_kernel_that_is_stuck_still_times_out(self):
        run = self.run_python(
            "time.sleep(99)", *SMALL, "--timeout", "1", mode="benchmark", expect=None
        )
        self.assertEqual(run.result["verdict"], "timeout")

    def test_a_budget_must_be_a_positive_number(self):
        for budget in "0", "-1", "nan", "soon":
            self.run_python(RIGHT, "--budget", budget, mode="benchmark", expect=2)

    def test_a_long_wait_is_named_once_without_a_terminal(self):
        run = self.run_python(RIGHT, *SMALL, header="time.sleep(3)")
        self.assertEqual(run.err.count("waiting: test: loading the submission\n"), 1)

    def test_the_verdict_comes_first_and_a_slow_board_is_probed_on_its_smallest_failure(self):
        self.write_task()
        cases = [word for n in (900, 20, 40, 700) for word in ("--case", f"n: {n}; seed: 1")]
        body = f"time.sleep(0.2)\nreturn (x * 2.5 + 3) * (1 + (len(x) > 30)), {SECOND}"
        run = self.run_on_task(body, *cases, expect=112)
        self.assertEqual(run.finding("scaled")["case"], "n: 40; seed: 1")
        self.assertNotIn("other_cases", run.finding("scaled"))
        self.assertLess(run.out.index("fail; looking for the cause"), run.out.index("scaled"))

    def test_a_failure_that_needs_an_earlier_case_is_still_explained(self):
        self.write_task()
        cases = [word for seed in (1, 2, 3) for word in ("--case", f"n: 50; seed: {seed}")]
        body = f"time.sleep(0.2)\nreturn seen.setdefault(0, x * 2.5 + 3).clone(), {SECOND}"
        self.assertEqual(self.run_on_task(body, *cases, expect=112).errors, ["stale-result"])


if __name__ == "__main__":
    unittest.main()
