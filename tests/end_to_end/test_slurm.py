import signal
import unittest

from kettle_testing import SMALL, wait_until
from slurm_cluster import SlurmTest, enter_own_network
from timed_kernels import SWEPT


class OnSlurm(SlurmTest):
    def arguments(self, *grid):
        file = self.write("k.cpp", SWEPT)
        return ("sweep", file, *grid, *SMALL, "--slurm", "--partition=quick", "--journal=journal")

    def test_an_array_within_the_limit_runs_every_point_once_and_then_the_finals(self):
        grid = ["--param=A=8,0", "--param=b=" + ",".join(map(str, range(0, 18, 2)))]
        run = self.kettle(*self.arguments(*grid), "--sbatch=--job-name=mine", "-o", "best.cpp")
        self.assertEqual(run.result["points"][0]["params"], {"A": 0, "b": 0})
        self.assertEqual([p["verdict"] for p in run.result["points"]], ["pass"] * 9 + ["fail"] * 9)
        self.assertEqual((self.folder / "journal").read_text().count('\n{"params"'), 18)
        self.assertIn("#define A 0", (self.folder / "best.cpp").read_text())
        tasks = self.slurm("squeue", "-h", "--states=all", "--array", "--name=mine", "-o%K")
        self.assertEqual(sorted(tasks.split()), ["0", "0", "1"])

    def test_a_lost_task_is_run_again(self):
        process = self.start(*self.arguments("--param=A=50"))
        job = wait_until(lambda: self.slurm("squeue", "-h", "--states=running", "-o%F"))
        self.slurm("scancel", job)
        out, err = process.communicate(timeout=300)
        self.assertEqual(process.returncode, 0, out + err)
        self.assertIn("trying again", err)

    def test_ctrl_c_cancels_the_job(self):
        process = self.start(*self.arguments("--param=A=5000"))
        job = wait_until(lambda: self.slurm("squeue", "-h", "--states=running", "-o%F"))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=60), 130)
        wait_until(lambda: self.slurm("squeue", "-h", "-tall", f"-j{job}", "-o%T") == "CANCELLED")

    def test_slurms_own_refusal_is_passed_on(self):
        run = self.kettle(*self.arguments("--param=A=0"), "--gres=gpu:1", expect=1)
        self.assertIn("sbatch failed", run.result["error"])


if __name__ == "__main__":
    enter_own_network()
    unittest.main()
