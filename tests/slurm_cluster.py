"""A real one-node Slurm, in a network namespace that has only a loopback."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

from kettle_testing import KettleTest, wait_until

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
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:{gpu_count}
PartitionName=quick Nodes=localhost State=UP
"""


class SlurmTest(KettleTest):
    """With `uses_gpu`, the node has one GPU to give out."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = cls.state / "slurm"
        folder.mkdir()
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        # Nothing here uses cgroups, but v2's plugin would ask systemd for one all the same.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        gpus = sorted(Path("/dev").glob("nvidia[0-9]*"))[:1] if cls.uses_gpu else []
        (folder / "gres.conf").write_text("".join(f"Name=gpu File={gpu}\n" for gpu in gpus))
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, gpu_count=len(gpus)))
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


def bring_up_loopback():
    set_flags, set_address, up = 0x8914, 0x8916, 0x1
    # Slurm resolves names with AI_ADDRCONFIG, which finds none while 127.0.0.1 is the only address.
    second = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sh22x", b"lo", up))
        fcntl.ioctl(handle, set_address, second)
    socket.sethostname("localhost")


def enter_own_network():
    """Starts this script again inside it, or exits as skipped."""
    os.environ["PATH"] += ":/usr/sbin"
    if "IN_OWN_NETWORK" in os.environ:
        bring_up_loopback()
        return
    isolate = ["unshare", "--net", "--uts"]
    if not shutil.which("slurmctld") or subprocess.run([*isolate, "true"]).returncode != 0:
        print("skipped: this needs Debian's slurm-wlm and munge, and root")
        sys.exit(77)
    os.environ["IN_OWN_NETWORK"] = "1"
    os.execvp(isolate[0], [*isolate, sys.executable, "-B", *sys.argv])
