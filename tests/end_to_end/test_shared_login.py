"""ssh's connection is kept between commands. Logins are counted in a real sshd's log."""

import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from far_side import RELAY, SSHD, FarSideTest
from kettle_testing import NATIVE_RIGHT, SMALL, is_running, native_kernel, wait_until


def children_of(pid):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    return [child for child, parent in parents.items() if parent == pid and is_running(child)]


class SharedLogin(FarSideTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ssh = cls.start_sshd()

    def setUp(self):
        super().setUp()
        self.on = self.add_machine("box", *self.ssh)
        self.addCleanup(self.stop_and_see_all_log_out)

    def stop_and_see_all_log_out(self, *options):
        self.kettle("stop", *options, with_json=False)
        wait_until(lambda: not self.logged_in())
        self.assertEqual(self.sockets(), [])

    def logged_in(self):
        """sshd has one process for each connection."""
        return children_of(self.sshd.pid)

    def sockets(self):
        return list(self.state.glob("run/*.ssh"))

    def logins_for(self, runs, on=None, **options):
        log = self.state / "ssh/log"
        before = log.read_text().count("Accepted publickey")
        for _ in range(runs):
            self.run_native(NATIVE_RIGHT, *SMALL, on or self.on, **options)
        return log.read_text().count("Accepted publickey") - before

    def with_configuration(self, text, name="configured"):
        path = self.folder / self.write(name, text)
        return self.add_machine(name, *(path if word == "none" else word for word in self.ssh))

    def test_one_login_serves_every_command_until_stop(self):
        self.assertEqual(self.logins_for(3), 1)
        self.assertEqual(self.logins_for(1, self.add_machine("same", *self.ssh, *RELAY, "--")), 0)
        self.stop_and_see_all_log_out()
        self.assertEqual(self.logins_for(2), 1)
        self.stop_and_see_all_log_out(self.on)

    def test_other_settings_get_a_login_of_their_own(self):
        other = self.with_configuration("Compression yes")
        self.assertEqual([self.logins_for(2), self.logins_for(2, other)], [1, 1])
        self.kettle("stop", other, with_json=False)
        self.assertEqual([self.logins_for(1), self.logins_for(1, other)], [0, 1])

    def test_an_idle_login_ends_by_itself(self):
        self.logins_for(1, env={"KETTLE_IDLE_SECONDS": "1"})
        wait_until(lambda: not self.logged_in() and not self.sockets())

    def test_a_killed_ssh_is_replaced(self):
        self.logins_for(1)
        [socket] = self.sockets()
        check = ["ssh", "-F", "none", "-S", socket, "-O", "check", "127.0.0.1"]
        said = subprocess.run(check, capture_output=True, text=True, check=True).stderr
        os.kill(int(said.partition("pid=")[2].partition(")")[0]), signal.SIGKILL)
        wait_until(lambda: not self.logged_in())
        self.assertEqual(self.logins_for(2), 1)

    def test_a_connection_that_fell_silent_while_idle_is_replaced(self):
        self.logins_for(1, env={"KETTLE_SILENCE_SECONDS": "3"})
        [connection] = self.logged_in()
        os.kill(connection, signal.SIGSTOP)
        self.addCleanup(os.kill, connection, signal.SIGKILL)
        self.assertEqual(self.logins_for(2), 1)

    def test_a_killed_command_leaves_the_login_and_no_run(self):
        note = self.state / "pid"
        hang = f'std::ofstream("{note}") << getpid(); sleep(600); return output;'
        self.logins_for(1)
        self.write("hang.cpp", native_kernel(hang, "#include <fstream>\n#include <unistd.h>"))
        process = self.start("test", "hang.cpp", *SMALL, self.on)
        worker = self.pid_written_to(note)
        process.kill()
        wait_until(lambda: not is_running(worker) and not self.far_processes())
        self.assertEqual(self.logins_for(1), 0)

    def test_the_users_own_sharing_is_used_and_left_running(self):
        socket = self.state / "mine"
        on = self.with_configuration(f"ControlMaster auto\nControlPath {socket}\nControlPersist 60")
        self.assertEqual(self.logins_for(2, on), 1)
        self.assertEqual(self.sockets(), [])
        self.kettle("stop", on, with_json=False)
        leave = ["ssh", "-F", "none", "-S", socket, "-O", "exit", "127.0.0.1"]
        self.assertEqual(subprocess.run(leave, capture_output=True).returncode, 0)

    def test_it_steps_aside_and_each_login_finds_the_same_warm_workers(self):
        ssh, *login = self.ssh
        self.logins_for(1, self.add_machine("plain", ssh, "-Snone", *login))
        servers = list(self.state.glob("far-side/RUNTIME/*.socket"))
        self.assertEqual(len(servers), 1)
        for on, env in [
            ("--on=plain", {}),
            (self.add_machine("refusing", ssh, "-o", "ControlMaster=no", *login), {}),
            (self.with_configuration(f"LocalForward {self.state}/near {self.state}/far"), {}),
            (self.on, {"KETTLE_IDLE_SECONDS": "0"}),
            (self.on, {"KETTLE_RUNTIME_DIR": str(self.state / ("long" * 20))}),
            (self.on, {"KETTLE_RUNTIME_DIR": str(self.state / "100%")}),
        ]:
            with self.subTest(on=on, env=env):
                self.assertEqual(self.logins_for(1, on, env=env), 1)
                self.assertEqual(list(self.state.rglob("*.ssh")), [])
        self.assertEqual(list(self.state.glob("far-side/RUNTIME/*.socket")), servers)


if __name__ == "__main__":
    if not (SSHD and os.geteuid() == 0):
        print("skipped: this needs Debian's openssh-server, and root")
        sys.exit(77)
    unittest.main()
