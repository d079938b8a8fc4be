"""Sweeps on a real one-node Slurm, in a network namespace that has only a loopback."""

import fcntl
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import unittest

from kettle_testing import SMALL, KettleTest, wait_until
from timed_kernels import SWEPT

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MaxArraySize=2
KillWait=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=quick Nodes=localhost State=UP
"""


class OnSlurm(KettleTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = cls.state / "slurm"
        folder.mkdir()
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        cls.environment["SLURM_CONF"] = str(folder / "slurm.conf")

        def start(*command):
            with open(folder / f"{command[0]}.log", "w") as log:
                daemon = subprocess.Popen(command, env=cls.environment, stdout=log, stderr=log)
            cls.addClassCleanup(daemon.wait)
            cls.addClassCleanup(daemon.terminate)

        files = {"socket": "munge", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", "--force", *(f"--{k}={folder / name}" for k, name in files.items()))
        wait_until((folder / "munge").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        try:
            wait_until(lambda: cls.slurm("sinfo", "-h", "-o%T") == "idle", seconds=30)
        except AssertionError:
            logs = "".join(log.read_text()[-2000:] for log in folder.glob("*.log"))
            raise AssertionError(f"Slurm did not start:\n{logs}") from None

    @classmethod
    def slurm(cls, *command):
        done = subprocess.run(command, env=cls.environment, capture_output=True, text=True)
        return done.stdout.strip()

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


def bring_up_loopback():
    set_flags, set_address, up = 0x8914, 0x8916, 0x1
    # Slurm resolves names with AI_ADDRCONFIG, which finds none while 127.0.0.1 is the only address.
    second = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sh22x", b"lo", up))
        fcntl.ioctl(handle, set_address, second)
    socket.sethostname("localhost")


if __name__ == "__main__":
    os.environ["PATH"] += ":/usr/sbin"
    if "IN_OWN_NETWORK" in os.environ:
        bring_up_loopback()
        unittest.main()
    isolate = ["unshare", "--net", "--uts"]
    if not shutil.which("slurmctld") or subprocess.run([*isolate, "true"]).returncode != 0:
        print("skipped: this needs Debian's slurm-wlm and munge, and root")
        sys.exit(77)
    os.environ["IN_OWN_NETWORK"] = "1"
    os.execvp(isolate[0], [*isolate, sys.executable, "-B", *sys.argv])
