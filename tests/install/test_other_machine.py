"""`kettle install --on`, to a machine that has no Kettle."""

import shlex
import shutil
import sys
import unittest

from far_side import CAN_HIDE, RELAY, SSHD, FarSideTest
from installing import Environment, InstallTest
from kettle_testing import RIGHT, SMALL, slow


class OtherMachine(FarSideTest, InstallTest):
    def bare_machine(self, name, *way_there):
        self.programs = self.state / f"{name}-side/DATA/programs"
        return self.add_machine(name, *way_there, side=name, kettle="no-kettle-here")

    def refusal(self, *options):
        error = self.kettle("install", *options, expect=4, with_json=False).err
        self.assertEqual(list(self.programs.glob("*")), [])
        return error

    @unittest.skipUnless(SSHD and CAN_HIDE, "needs Debian's openssh-server, and root")
    @slow
    def test_the_command_that_is_offered_leads_to_a_verdict_through_ssh(self):
        self.build_workers_quickly()
        quick = [f"{name}={self.environment[name]}" for name in ("CXX", "REMEMBERED_OBJECTS")]
        on = self.bare_machine("box", *self.start_sshd(), "env", *quick)
        self.run_python(RIGHT, *SMALL, on, expect=4)  # Only this login shows the banner.
        error = self.run_python(RIGHT, *SMALL, on, expect=4).result["error"]
        _, *offered = shlex.split(error.rpartition(": ")[2])
        for _ in range(2):
            self.kettle(*offered, "--python", sys.executable, with_json=False)
        [_] = self.programs.iterdir()
        self.assertIn("building the worker", self.run_python(RIGHT, *SMALL, on).err)
        self.run_native("return input;", *SMALL, on, expect=112)
        self.kettle("stop", on, with_json=False)

        shutil.rmtree(self.programs)
        self.assertEqual(self.run_python(RIGHT, *SMALL, on, expect=4).result["error"], error)

    def test_the_python_that_is_named_runs_there_whatever_its_path(self):
        python = Environment(self.state / "it's $(mine)").python
        on = self.bare_machine("named", *RELAY, "noise=motd ", "--")
        self.assertIn("no program no-such", self.refusal(on, "--python=no-such"))
        self.kettle("install", on, "--python", python, with_json=False)
        self.assertIn(f"({python})", self.kettle("doctor", on).out)

    def test_a_script_that_is_cut_short_installs_nothing(self):
        on = self.bare_machine("cut", "sh", "-c", 'head -c 100000 | "$@"', "sh")
        self.assertIn("cannot install on cut", self.refusal(on))

    def test_a_build_that_does_not_run_there_is_named(self):
        rewrite = r"""sed 's|"bin/kettle",493,"....|"bin/kettle",493,"AAAA|' | "$@" """
        on = self.bare_machine("other", "sh", "-c", rewrite, "sh")
        self.assertIn("this build does not run on its", self.refusal(on))

    def test_a_folder_that_ssh_would_split_is_refused(self):
        self.assertIn("set KETTLE_DATA_DIR", self.refusal(self.bare_machine("two words")))


if __name__ == "__main__":
    unittest.main()
