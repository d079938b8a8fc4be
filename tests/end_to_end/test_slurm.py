import os
import signal
import unittest

from far_side import FarSideTest
from kettle_testing import RIGHT, SMALL, is_running, python_kernel, wait_until
from slurm_cluster import SlurmTest, enter_own_network
from timed_kernels import SWEPT


class OnSlurm(FarSideTest, SlurmTest):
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

    def through_srun(self, *options, **machine):
        return self.add_machine("cluster", "srun", "--partition=quick", *options, **machine)

    def assert_no_job_is_left(self):
        wait_until(lambda: not self.slurm("squeue", "-h"))

    def test_srun_gives_the_local_results(self):
        on = self.through_srun()
        for body, code in (RIGHT, 0), (f"{RIGHT} * 2", 112), ("raise KeyError(7)", 1):
            here, there = (self.run_python(body, *SMALL, *way, expect=code) for way in ([], [on]))
            self.assertEqual(there.out.replace(" --on cluster", ""), here.out)
        run = self.kettle("sweep", self.write("k.cpp", SWEPT), "--param=A=8,0", *SMALL, on)
        self.assertEqual([point["verdict"] for point in run.result["points"]], ["pass", "fail"])
        self.assert_no_job_is_left()

    def test_what_srun_cannot_do_is_not_run(self):
        for on, words in [
            (lambda: self.through_srun("--gpus=1"), "cannot reach cluster: srun"),
            (lambda: self.through_srun(kettle="no-kettle-here"), "kettle install --on cluster"),
        ]:
            self.assertIn(words, self.run_python(RIGHT, *SMALL, on(), expect=4).err)

    def test_ctrl_c_or_a_cancelled_job_ends_both_ends_of_srun(self):
        for code in 130, 4:
            note = self.state / f"pid-{code}"
            hang = f"open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
            file = self.write("k.py", python_kernel(hang))
            process = self.start("test", file, *SMALL, self.through_srun(), start_new_session=True)
            worker = self.pid_written_to(note)
            if code == 130:
                os.killpg(process.pid, signal.SIGINT)
            else:
                self.slurm("scancel", self.slurm("squeue", "-h", "-o%A"))
            self.assertEqual(process.wait(timeout=60), code)
            wait_until(lambda worker=worker: not is_running(worker))
            self.assert_no_job_is_left()


if __name__ == "__main__":
    enter_own_network()
    unittest.main()
