"""Runs tools/benchmarks/remote.py through the tests' own sshd and Slurm, with these arguments.

It needs root, and KETTLE_UNDER_TEST set to the build's folder. See docs/remote.md.
"""

import os
import shlex
import shutil
import subprocess
import sys

from far_side import RELAY, SSHD, FarSideTest
from kettle_testing import KETTLE, ROOT
from slurm_cluster import SlurmTest, enter_own_network

DELAY = [*RELAY, "delay=0.05", "--"]


class Machines(FarSideTest, SlurmTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        ssh, *login = cls.start_sshd()
        # "distant" has the delay under ssh, as a network does, so ssh's own round trips pay it.
        proxy = shlex.join([*DELAY, SSHD, "-i", "-f", str(cls.state / "ssh/config")])
        ways = {
            "ssh": [ssh, *login],
            "ssh-delayed": [ssh, *login, *DELAY],
            "ssh-distant": [ssh, f"-oProxyCommand={proxy}", *login],
            "ssh-unshared": [ssh, "-Snone", *login],
            "ssh-unshared-delayed": [ssh, "-Snone", *login, *DELAY],
            "ssh-unshared-distant": [ssh, "-Snone", f"-oProxyCommand={proxy}", *login],
            "srun": ["srun", "--partition=quick"],
            "srun-delayed": [*DELAY, "srun", "--partition=quick"],
        }
        if shutil.which("bwrap"):
            ways["bwrap"] = shlex.split("bwrap --bind / / --dev /dev --proc /proc --unshare-net")
        # They differ in resource limits or locale, and so would replace each other's warm workers.
        for name, way in ways.items():
            cls.add_machine(name, *way, side=name)


def main():
    enter_own_network()
    try:
        Machines.setUpClass()
        named = {name: Machines.environment[name] for name in ("KETTLE_MACHINES", "SLURM_CONF")}
        script = [sys.executable, "-B", ROOT / "tools/benchmarks/remote.py", *Machines.machines]
        options = ["--kettle", KETTLE, "--only=edits", *sys.argv[1:]]
        return subprocess.run([*script, *options], env=os.environ | named).returncode
    finally:
        Machines.doClassCleanups()


if __name__ == "__main__":
    sys.exit(main())
