"""Plants each kind of fault in a board's right answer, and holds Kettle to its finding.

With KETTLE_PROBLEMS set, they are planted on each of that checkout's boards that runs here too.
"""

import math
import os
import sys
import unittest

from fault_kinds import FAULTS, planted_sources
from kettle_testing import python_kernel
from python_tasks import FACTORS, PythonTasks

PROBLEMS = os.environ.get("KETTLE_PROBLEMS")
REFERENCE = "from reference import ref_kernel"


def smallest_test(board):
    """As a case line, from what `kettle boards --json` says."""

    def size(case):
        values = [value for name, value in case.items() if name != "seed"]
        numbers = [n for value in values for n in (value if isinstance(value, list) else [value])]
        return math.prod(max(n, 1) for n in numbers if isinstance(n, int))

    return "; ".join(f"{name}: {value}" for name, value in min(board["tests"], key=size).items())


class PlantedFaults:
    """For a `KettleTest`."""

    write_task = PythonTasks.write_task

    def test_on_a_built_in_board(self):
        self.assert_named(self.plant_all(["--board=grayscale_v2"], "size: 48; seed: 1"), 1)

    def test_on_a_task_that_compares_two_outputs(self):
        self.write_task()
        self.assert_named(self.plant_all(["--task=task"], "n: 300; seed: 1"), 1)

    def test_on_a_task_that_tests_properties(self):
        self.write_task(reference=FACTORS)
        self.assert_named(self.plant_all(["--task=task"], "n: 24; seed: 1", outputs=2), 1)

    @unittest.skipUnless(PROBLEMS, "needs a checkout of gpu-mode/reference-kernels")
    def test_on_every_board_of_a_checkout(self):
        right = self.write("right.py", python_kernel("return ref_kernel(data)", REFERENCE))
        found = {}
        for board in self.kettle("boards", "--problems", PROBLEMS).result["boards"]:
            options = ["--problems", PROBLEMS, "--board", board["name"]]
            case = smallest_test(board)
            trial = self.kettle("test", right, *options, "--case", case, "--timeout=5", expect=None)
            if trial.code != 0 or board["engine"] != "native":
                print(f"{board['name']}: {trial.result['error']}", file=sys.stderr)
                continue
            outputs = len(self.kettle("boards", *options).result["boards"][0]["outputs"])
            own = self.plant_all(options, case, min(outputs, 2))
            with self.subTest(board["name"]):
                named = self.assert_named(own, 0)
                print(f"{board['name']}: {named} of {len(own)} named", file=sys.stderr)
            found.update({(board["name"], *key): run for key, run in own.items()})
        missed = [key for key, run in found.items() if run.errors != [FAULTS[key[1]].code]]
        print(f"{len(missed)} of {len(found)} not named: {missed}", file=sys.stderr)
        self.assertLessEqual(len(missed), 0.1 * len(found))

    def plant_all(self, options, case, outputs=1):
        """The faults that fail the board, each with the errors that it got."""
        found = {}
        for key, text in planted_sources(outputs).items():
            file = self.write("planted.py", text)
            run = self.kettle("test", file, *options, "--case", case, expect=None)
            if run.code != 0:
                found[key] = run
        return found

    def assert_named(self, found, least_share):
        """Any other code but `unexplained` is a wrong one."""
        self.assertGreater(len(found), 3)
        named = 0
        for (name, which), run in found.items():
            with self.subTest(fault=name, output=which):
                self.assertIn(run.errors, ([FAULTS[name].code], ["unexplained"]), run.out)
                if run.errors == [FAULTS[name].code]:
                    named += 1
                    self.assertEqual(run.result["findings"][0].get("output", which), which)
        missed = [key for key, run in found.items() if run.errors == ["unexplained"]]
        self.assertGreaterEqual(named, least_share * len(found), missed)
        return named
