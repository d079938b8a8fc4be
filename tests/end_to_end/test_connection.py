"""What `--on` does when the way to the machine is wrong, noisy or broken."""

import json
import os
import random
import signal
import sys
import time
import unittest

from far_side import RELAY, FarSideTest
from kettle_testing import RIGHT, SMALL, is_running, native_kernel, python_kernel, wait_until
from timed_kernels import SWEPT, native_sleeping

CUTS = 50


class Connections(FarSideTest):
    def through(self, *settings, name="box", side="far"):
        return self.add_machine(name, *RELAY, *settings, "--", side=side)

    def refusal(self, on, expect=4):
        run = self.run_python(RIGHT, *SMALL, on, expect=expect)
        return run.result["error"]

    def assert_nothing_is_left(self):
        wait_until(lambda: not self.far_processes() and not self.locks_held(), seconds=20)

    def start_hanging(self, on, **options):
        """Returns once the second case is running, with its process."""
        note = self.state / f"pid-{self.folder.name}"
        hang = f"open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
        file = self.write("k.py", python_kernel(f"if len(data[0]) == 7: {hang}\n{RIGHT}"))
        cases = (*SMALL, "--case=size: 7; seed: 1")
        process = self.start("test", file, *cases, on, "--json=-", **options)
        return process, self.pid_written_to(note)

    def test_a_wrong_machines_file_is_named_with_its_line(self):
        path = self.folder / "machines.yml"
        file = self.write("k.py", python_kernel())
        wrong = {
            "machines:\n  box: {command: ssh box}": "machines.yml:2: command must be a list",
            "machines:\n  box: {comand: [ssh]}": "did you mean 'command'",
            "format: 2\nplaces: {}": "format 2",
            "machines:\r\n  Box: {command: [env]}\r\n": "did you mean 'Box'",
        }
        for text, message in wrong.items():
            path.write_text(text)
            run = self.kettle(
                "test", file, "--on=box", expect=2, env={"KETTLE_MACHINES": str(path)}
            )
            self.assertIn(message, run.err)
        self.assertIn("neither", self.kettle("test", file, "--on=-oUser=x", expect=2).err)
        self.kettle("test", file, "--on=a", "--on=b", expect=2)

    def test_any_other_name_goes_to_ssh(self):
        self.write("bin/ssh", '#!/bin/sh\necho "no route for $*" >&2; exit 255')
        (self.folder / "bin/ssh").chmod(0o755)
        env = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        run = self.run_python(RIGHT, "--on", "me@gpu.invalid", expect=4, env=env)
        self.assertRegex(
            run.err, r"cannot reach me@gpu.invalid: .* me@gpu.invalid kettle serve \S+\n"
        )
        self.assertEqual(run.result["verdict"], "not-run")

    def test_what_is_wrong_with_a_machine_is_named(self):
        self.assertIn("no program no-such", self.refusal(self.add_machine("box", "no-such")))
        echo = [sys.executable, "-c", "print(input())"]
        self.assertIn("terminal", self.refusal(self.add_machine("box", *echo)))
        talk = [sys.executable, "-c", "print('Your password has expired.')"]
        self.assertIn("password has expired", self.refusal(self.add_machine("box", *talk)))

    def test_a_missing_or_other_kettle_gets_the_command_that_installs_this_one(self):
        others = {
            "missing": (None, "has no Kettle"),
            "later": ("echo kettle-serves 9.0.0+4; cat >/dev/null", "has Kettle 9.0.0"),
            "first": ("echo \"error: unknown command 'serve'\" >&2; exit 2", "an older Kettle"),
        }
        for name, (script, message) in others.items():
            program = self.state / name
            if script:
                program.write_text(f"#!/bin/sh\n{script}\n")
                program.chmod(0o755)
            error = self.refusal(self.add_machine("box", kettle=program))
            self.assertIn(message, error)
            self.assertTrue(error.endswith("kettle install --on box"), error)

    def test_noise_is_survived(self):
        for noise in "Last login: today\n", "\x1b[0m$ ":
            self.run_python(RIGHT, *SMALL, self.through(f"noise={noise}"))

    def test_ctrl_c_stops_both_ends_and_keeps_the_cases_that_ended(self):
        process, worker = self.start_hanging(self.through(), start_new_session=True)
        os.killpg(process.pid, signal.SIGINT)
        result = json.loads(process.communicate(timeout=30)[0])
        self.assertEqual((process.returncode, len(result["runs"]["test"]["cases"])), (130, 1))
        wait_until(lambda: not is_running(worker))
        self.assert_nothing_is_left()

    def test_killing_either_end_stops_the_run(self):
        process, worker = self.start_hanging(self.through())
        process.kill()
        wait_until(lambda: not is_running(worker))
        for how in signal.SIGTERM, signal.SIGKILL:
            self.setUp()
            self.assert_nothing_is_left()
            process, worker = self.start_hanging(self.through())
            os.kill(min(self.far_processes()), how)
            self.assertEqual(process.wait(timeout=30), 4)
            wait_until(lambda worker=worker: not is_running(worker))

    def test_a_connection_that_falls_silent_is_given_up_at_both_ends(self):
        on = self.through(f"freeze={self.state}/frozen")
        process, worker = self.start_hanging(on, env={"KETTLE_SILENCE_SECONDS": "2"})
        time.sleep(3)
        self.assertIsNone(process.poll())
        (self.state / "frozen").touch()
        wait_until(lambda: not is_running(worker))
        self.assertIn("nothing came for 2 s", process.communicate(timeout=30)[0])
        self.assertEqual(process.returncode, 4)
        self.assert_nothing_is_left()

    def test_cuts_at_random_moments_leave_nothing_and_give_no_wrong_verdict(self):
        files = {
            self.write("right.cpp", native_sleeping(30)): 0,
            self.write("wrong.cpp", native_kernel("return output.view({});")): 112,
        }
        for file, code in files.items():
            self.kettle("test", file, *SMALL, self.through(), expect=code)
        chance, cuts = random.Random(19), 0
        while cuts < CUTS:
            file, code = chance.choice(list(files.items()))
            cut = chance.choice(
                [f"cut_after={chance.randrange(7)}", f"cut_at={chance.random() / 8}"]
            )
            run = self.kettle("test", file, *SMALL, self.through(cut), expect=None)
            self.assertIn(run.code, (4, code), f"{cut}: {run.out}{run.err}")
            self.assertNotIn("kettle install", run.err)
            cuts += run.code == 4
            self.assert_nothing_is_left()

    def sweep(self, *machines, values="0,1,2,3", text=SWEPT, expect=0):
        grid = (f"--param=A={values}", *SMALL, "--journal=journal")
        return self.kettle("sweep", self.write("k.cpp", text), *grid, *machines, expect=expect)

    def test_a_sweep_shares_its_points_and_ranks_each_by_its_own_baseline(self):
        slow = 'std::strstr(std::getenv("FAR_SIDE"), "slow-side")'
        text = SWEPT.replace("usleep(4000 * A", f"usleep(({slow} ? 5 : 1) * (4000 * A")
        text = text.replace("noted);", "noted));").replace(
            "<cstdlib>", "<cstdlib>\n#include <cstring>"
        )
        machines = self.through(), self.through(name="slow", side="slow")
        points = self.sweep(*machines, values="5,0,4,3,6,2", text=text).result["points"]
        self.assertEqual([point["params"]["A"] for point in points], [0, 2, 3, 4, 5, 6])
        lines = map(json.loads, (self.folder / "journal").read_text().splitlines())
        ran_on = {line["params"]["A"]: line["machine"] for line in lines if "params" in line}
        self.assertEqual([ran_on[value] for value in "5043"], ["box", "slow"] * 2)

    def test_without_a_baseline_one_machine_runs_every_point(self):
        machines = self.through(), self.through(name="other", side="slow")
        run = self.sweep(*machines, values="0,2", text=SWEPT.replace("define A 6", "define A 8"))
        self.assertIn("cannot be compared", run.err)
        self.assertEqual({point["machine"] for point in run.result["points"]}, {"box"})

    def test_a_sweep_goes_on_without_a_lost_machine(self):
        gone = self.add_machine("gone", "false")
        run = self.sweep(gone, self.through("cut_after=6", name="cut", side="slow"), self.through())
        self.assertIn("going on without gone", run.err)
        self.assertIn("going on without cut", run.err)
        self.assertEqual([point["verdict"] for point in run.result["points"]], ["pass"] * 4)
        self.assertEqual(run.result["machine"], "box")

    def test_a_cut_loses_no_finished_point(self):
        journal = self.folder / "journal"
        grid = ("--param=A=0,1,2,3,4,5,6", "--param=b=0,1,2", *SMALL, f"--journal={journal}")
        process = self.start("sweep", self.write("k.cpp", SWEPT), *grid, self.through(), "--json=-")
        wait_until(lambda: journal.exists() and '"params"' in journal.read_text())
        os.kill(min(self.far_processes()), signal.SIGKILL)
        points = json.loads(process.communicate(timeout=60)[0])["points"]
        self.assertEqual(process.returncode, 4)
        done = [point["params"] for point in points if point["verdict"] == "pass"]
        self.assertEqual(len(done), journal.read_text().count('"params"'))
        first = [f"--param={name}={value}" for name, value in done[0].items()]
        again = self.kettle("sweep", "k.cpp", *first, *grid[2:], self.through())
        self.assertIn("resuming: 1 of 1", again.err)


if __name__ == "__main__":
    unittest.main()
