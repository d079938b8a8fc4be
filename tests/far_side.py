"""Other machines for `--on`, each with its own cache and workers, and blind to the user's files."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from kettle_testing import KETTLE, NO_SPINNING, KettleTest, is_running, wait_until

RELAY = [sys.executable, "-S", "-B", str(Path(__file__).with_name("relay.py"))]

# The mount is the command's own, so an empty folder stands where the user's is.
HIDING = 'mount -t tmpfs none "$1" && cd / && shift && exec "$@"\n'
CAN_HIDE = subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode == 0
SSHD = shutil.which("sshd", path="/usr/sbin")

SSHD_CONFIGURATION = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
Banner {folder}/banner
PidFile none
StrictModes no
UsePAM no
SetEnv HOME={folder}
"""


class FarSideTest(KettleTest):
    """`self.folder` is hidden from the machines wherever a process may mount."""

    shares_workers = False  # ssh's socket needs a short path, and its connection must be stopped.

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.users_side = cls.state / "user"
        cls.users_side.mkdir()
        (cls.state / "hide").write_text(HIDING)
        cls.machines = {}
        cls.environment["KETTLE_MACHINES"] = str(cls.state / "machines.yml")

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.users_side))

    @classmethod
    def far_command(cls, name):
        """What a machine's own command ends with. No shell changes its words."""
        far = cls.state / f"{name}-side"
        own = {f"KETTLE_{kind}_DIR": far / kind for kind in ("CACHE", "DATA", "RUNTIME")}
        own |= {"HOME": far, "FAR_SIDE": far, "KETTLE_LOCK_DIR": cls.state}
        far.mkdir(exist_ok=True)
        kept = (
            "PATH",
            "LD_LIBRARY_PATH",
            "CUDA_HOME",
            "CUDA_VISIBLE_DEVICES",
            "KETTLE_KERNELGUARD",
        )
        kept += ("LANG", "LC_ALL", *NO_SPINNING)
        own |= {key: cls.environment[key] for key in kept if key in cls.environment}
        words = ["env", *(f"{key}={value}" for key, value in own.items())]
        cls.addClassCleanup(subprocess.run, [*words, KETTLE, "stop"], capture_output=True)
        hiding = ["unshare", "--mount", "sh", str(cls.state / "hide"), str(cls.users_side)]
        return [*(hiding if CAN_HIDE else []), *words]

    @classmethod
    def add_machine(cls, name, *way_there, side="far", kettle=KETTLE):
        """Returns the option that runs there. Those of one `side` are ways to one machine."""
        command = [*map(str, way_there), *cls.far_command(side)]
        cls.machines[name] = {"command": command, "kettle": str(kettle)}
        text = json.dumps({"format": 1, "machines": cls.machines})
        Path(cls.environment["KETTLE_MACHINES"]).write_text(text)
        return f"--on={name}"

    @classmethod
    def start_sshd(cls):
        """On loopback, with none of this account's start-up files. Returns ssh's command."""
        folder = cls.state / "ssh"
        folder.mkdir()
        for key in "host", "user":
            keygen = ["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", folder / key]
            subprocess.run(keygen, check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder / "banner").write_text("Welcome to the cluster.\n")
        (folder / "config").write_text(SSHD_CONFIGURATION.format(port=port, folder=folder))
        Path("/run/sshd").mkdir(exist_ok=True)
        sshd = subprocess.Popen([SSHD, "-D", "-f", folder / "config", "-E", folder / "log"])
        cls.sshd = sshd
        cls.addClassCleanup(sshd.wait)
        cls.addClassCleanup(sshd.terminate)
        wait_until(
            lambda: (folder / "log").exists() and "listening" in (folder / "log").read_text()
        )
        (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        options = ["-F", "none", "-o", f"UserKnownHostsFile={folder}/known", "-o", "BatchMode=yes"]
        return ["ssh", *options, "-i", folder / "user", "-p", port, "127.0.0.1"]

    def far_processes(self, side="far"):
        """The command lines of all but the warm servers and their spares."""
        mark = f"FAR_SIDE={self.state}/{side}-side\0".encode()
        found = {}
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                if mark in Path(f"/proc/{pid}/environ").read_bytes() and is_running(pid):
                    found[int(pid)] = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
            except OSError:
                continue
        return {pid: words for pid, words in found.items() if ".socket" not in " ".join(words)}

    def locks_held(self, side="far"):
        locks = [*(self.state / f"{side}-side").rglob("*lock"), *self.state.glob("*lock")]
        held = set(map(int, re.findall(r":(\d+) \d+ EOF", Path("/proc/locks").read_text())))
        return [lock for lock in locks if lock.stat().st_ino in held]
