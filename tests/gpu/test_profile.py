import shutil
import subprocess
import unittest

from kettle_testing import ROOT, KettleTest, main_on_gpu, python_kernel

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
        [digest] = run.result["ncu_kernels"]
        self.assertEqual((digest["stall"], digest["spill_instructions"]), ("long_scoreboard", 0))
        self.assertGreater(digest["memory_share"], 0.5)

    def test_each_case_has_its_kernels_grouped_and_its_limit(self):
        body = "for _ in range(3):\n    out = data[0] @ data[1]\nreturn out"
        file = self.write("k.py", python_kernel(body, board="matmul_v2"))
        sides = (16, 4096)
        cases = [f"--case=m: {n}; n: {n}; k: {n}; seed: 1" for n in sides]
        run = self.kettle("profile", file, *cases, "--sass")
        for side, case in zip(sides, run.result["cases"], strict=True):
            self.assertEqual((case["operations"], case["kernels"][0]["count"]), (2 * side**3, 3))
            self.assertAlmostEqual(sum(kernel["share"] for kernel in case["kernels"]), 1)
        self.assertEqual(run.result["cases"][1]["limit"], "compute")
        self.assertIn("machine code: its kernels all come from libraries", run.out)


if __name__ == "__main__":
    main_on_gpu()
