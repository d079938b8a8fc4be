import shutil
import subprocess
import unittest

from kettle_testing import ROOT, KettleTest, main_on_gpu

SUMS = ROOT / "submissions/vectorsum_v2"


class Profile(KettleTest):
    uses_gpu = True

    def test_a_native_call_is_its_memset_and_its_kernel(self):
        run = self.kettle("profile", SUMS / "tree_atomic.cu", "--sass")
        memset, kernel = run.result["kernels"]
        self.assertIn("Memset", memset["name"])
        self.assertEqual(kernel["name"], "add_into(float*, float const*, long)")
        self.assertEqual((kernel["grid"], kernel["spill_bytes"]), ([512, 1, 1], 0))
        self.assertGreaterEqual(kernel["shared_bytes"], 2048)
        self.assertGreaterEqual(kernel["gap_s"], 0)
        self.assertIn("LDG.E.128", kernel["sass"])
        self.assertIn("as a copy on this card", run.out)

    def test_tritons_kernels_are_shown_and_the_checkers_are_not(self):
        run = self.kettle("profile", SUMS / "two_pass.py", "--sass")
        self.assertEqual([k["name"] for k in run.result["kernels"]], ["sum_share", "sum_shares"])
        for kernel in run.result["kernels"]:
            self.assertEqual(kernel["spill_bytes"], 0)
            self.assertIn("DADD", kernel["sass"])

    @unittest.skipUnless(shutil.which("ncu"), "needs Nsight Compute")
    def test_nsight_compute_gets_one_call_and_leaves_the_clocks_alone(self):
        run = self.kettle("profile", SUMS / "tuned.cu", "--ncu")
        command = ["ncu", "--import", self.folder / run.result["ncu_report"]]
        details = subprocess.check_output(command, text=True)
        self.assertEqual(details.count("Section: Occupancy"), 1)
        self.assertIn("sum_all", details)
        session = subprocess.check_output([*command, "--page=session"], text=True)
        self.assertIn("--clock-control=none", "".join(session.split()))


if __name__ == "__main__":
    main_on_gpu()
