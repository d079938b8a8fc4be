"""With KETTLE_PROBLEMS set, it also takes each of that checkout's boards that runs here."""

import os
import sys
import unittest

from kettle_testing import KettleTest, python_kernel
from planted_faults import FAULTS, PlantedFaults, smallest_test
from python_tasks import FACTORS, PythonTasks

PROBLEMS = os.environ.get("KETTLE_PROBLEMS")
REFERENCE = "from reference import ref_kernel"


class Planted(PlantedFaults, KettleTest):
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


if __name__ == "__main__":
    unittest.main()
