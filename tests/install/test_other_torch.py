"""Runs other tests on the torch that KETTLE_TEST_TORCH names, with a worker built on demand.

Their names may follow it in that variable. The default is those that reach furthest into torch.
"""

import os
import subprocess
import sys
import unittest

from kettle_testing import ROOT, SMALL, KettleTest
from private_packages import python_packages, setting_up

CHOSEN = ["inputs", "python", "interpreter"]

if not os.environ.get("KETTLE_TEST_TORCH"):
    print("skipped: KETTLE_TEST_TORCH names no second torch")
    sys.exit(77)


class OtherTorch(KettleTest):
    shares_workers = False

    def test_the_same_build_passes_there(self):
        version, *names = os.environ["KETTLE_TEST_TORCH"].split()
        with setting_up():
            python = python_packages.ensure_torch(version, "KETTLE_TEST_TORCH asks for it")
        workers = str(self.state / "workers")
        run = self.run_native(
            "return input;",
            *SMALL,
            env={"KETTLE_PYTHON": str(python), "KETTLE_WORKERS_DIR": workers},
            expect=112,
        )
        self.assertTrue(run.result["system"]["torch"].startswith(version))
        self.assertNotIn("Kettle is tested with", run.err)

        for name in names or CHOSEN:
            with self.subTest(name):
                done = subprocess.run(
                    [python, "-B", ROOT / f"tests/end_to_end/test_{name}.py"],
                    env={**os.environ, "WORKERS_UNDER_TEST": workers},
                    capture_output=True,
                    text=True,
                )
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
