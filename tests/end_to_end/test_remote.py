"""Every command gives the local result through a real sshd, which cannot see the user's files."""

import json
import os
import re
import signal
import subprocess
import sys
import unittest

from far_side import CAN_HIDE, RELAY, SSHD, FarSideTest
from kettle_testing import NATIVE_RIGHT, RIGHT, SMALL, native_kernel, python_kernel, wait_until
from python_tasks import PythonTasks
from timed_kernels import SWEPT, TWO_SIZES, native_sleeping, sleeping_by_size

VARYING = re.compile(
    r"start|end|duration|warm|cached|run_id|machine|command|journal|rounds|spent|samples_ns|.*_s"
    r"|ratio.*|process_spread|seeds|benchmark\.\d+\.(runs|mean|std|err|best|worst)"
)


def steady(value):
    """Without what differs from one run to the next."""
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items() if not VARYING.fullmatch(key)}
    if isinstance(value, str):
        return re.sub(r" --on \w+", "", value)
    return list(map(steady, value)) if isinstance(value, list) else value


class ThroughSsh(FarSideTest):
    write_task = PythonTasks.write_task

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ssh = cls.start_sshd()
        cls.on = cls.add_machine("box", *cls.ssh)

    def both(self, *arguments, expect=0, prints_the_same=True, **options):
        """Returns the remote run."""
        here = self.kettle(*arguments, expect=expect, **options)
        there = self.kettle(*arguments, self.on, expect=expect, **options)
        self.maxDiff = None
        self.assertEqual(steady(there.result), steady(here.result))
        self.assertEqual((here.result["machine"], there.result["machine"]), (None, "box"))
        self.assertNotIn("mirrors", json.dumps(there.result) + there.out + there.err)
        if prints_the_same:
            self.assertEqual(steady(there.out), here.out)
        return there

    def test_the_far_side_cannot_see_the_users_files(self):
        body = f"assert not os.path.exists({str(self.folder / 'kernel.py')!r})\n{RIGHT}"
        self.run_python(body, *SMALL, expect=1)
        self.run_python(body, *SMALL, self.on)

    def test_each_verdict(self):
        bodies = {0: f"print('héllo')\n{RIGHT}", 112: f"{RIGHT} * 2", 1: "raise KeyError(7)"}
        for code, body in bodies.items():
            with self.subTest(body):
                file = self.write("it's a $(file); é.py", python_kernel(body))
                self.both("test", file, *SMALL, expect=code)
                self.both("test", self.folder / file, *SMALL, expect=code)
        self.write("broken.cpp", native_kernel("return nothing;"))
        self.both("test", "broken.cpp", *SMALL, expect=None)

    def test_each_mistake(self):
        file = self.write("k.py", python_kernel())
        self.both("test", "missing.py", expect=2)
        self.both("test", file, "--board=vectorsum", expect=2)
        self.both("test", file, "--case=size 5", expect=113)
        self.both("test", file, "--task=nowhere", expect=None)
        self.both("test", file, "--problems=nowhere", expect=2)

    def test_a_replay_runs_there_too(self):
        run = self.run_python(f"{RIGHT} * 2", *SMALL, self.on, expect=112)
        self.assertIn("--on box", run.finding("scaled")["replay"])
        self.assert_replays(run)

    def test_timed_runs_land_in_the_local_history(self):
        self.write("nap.h", "#define NAP 1000\n")
        body = f"usleep(NAP);{NATIVE_RIGHT}"
        file = self.write("k.cpp", native_kernel(body, '#include <unistd.h>\n#include "nap.h"'))
        self.both("leaderboard", file, *SMALL, prints_the_same=False)
        run = self.both("benchmark", file, *SMALL, "--budget=0.1", prints_the_same=False)
        self.assertGreater(run.result["score_s"], 1e-3)
        past = f"run:{run.result['run_id']}"
        self.assertEqual(self.kettle("show", past).result, run.result)
        (self.folder / "nap.h").unlink()
        self.both("test", past, *SMALL)
        self.kettle("test", file, *SMALL, self.on, expect=1)

    def test_check_pack_and_profile(self):
        self.write("include/zero.h", "#define ZERO 0\n")
        header = "// kettle: c++ -I../include\n#include <zero.h>"
        file = self.write("src/k.cpp", native_kernel(NATIVE_RIGHT, header))
        self.both("check", file, *SMALL, "--seeds=2", prints_the_same=False)
        self.both("profile", file, *SMALL, prints_the_same=False)
        self.both("pack", file, *SMALL, "--no-verify", "-o", "here.py")
        run = self.kettle("pack", file, *SMALL, "-o", "there.py", self.on)
        self.assertEqual((run.result["command"], run.result["file"]), ("check", "there.py"))
        self.assertEqual(*((self.folder / name).read_text() for name in ("here.py", "there.py")))

    def test_compare_takes_a_revision(self):
        file = self.write("k.cpp", native_sleeping(4))
        git = ["git", "-C", self.folder, "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for words in ["init"], ["add", file], ["commit", "-m", "First"]:
            subprocess.run([*git, *words], check=True, capture_output=True)
        self.write(file, native_sleeping(1))
        run = self.both(
            "compare", f"{file}@HEAD", self.folder / file, *SMALL, prints_the_same=False
        )
        self.assertEqual(run.result["variants"][1]["outcome"], "faster")

    def test_sweep_keeps_its_journal_and_its_winner_here(self):
        sweep = ("sweep", self.write("k.cpp", SWEPT), "--param=A=8,0,4", *SMALL, self.on)
        run = self.kettle(*sweep, "--journal=journal", "-o", "best.cpp")
        points = [(p["params"]["A"], p["verdict"], p["machine"]) for p in run.result["points"]]
        self.assertEqual(points, [(0, "pass", "box"), (4, "pass", "box"), (8, "fail", "box")])
        self.assertEqual((run.result["device"], run.result["machine"]), ("cpu", "box"))
        self.assertIn("#define A 0", (self.folder / "best.cpp").read_text())
        self.assertIn("resuming: 3 of 3", self.kettle(*sweep, "--journal=journal").err)

    def test_sweep_finds_each_cases_winner(self):
        file = self.write("k.py", sleeping_by_size("2 + 6 * A", "14 - 6 * A", "A = 1"))
        run = self.kettle("sweep", file, "--param=A=0,2", *TWO_SIZES, "--per-case", self.on)
        self.assertEqual([winner["params"]["A"] for winner in run.result["winners"]], [0, 2])

    def test_a_task_and_a_checkout_are_sent(self):
        self.write_task()
        right = python_kernel("return ref_kernel(data)", "from reference import ref_kernel", "mine")
        file = self.write("k.py", right)
        self.both("test", file, "--task=task")
        self.write("contest.yaml", "problems: [{name: mine, directory: task, gpus: [H100]}]")
        self.both("test", file, env={"KETTLE_PROBLEMS": str(self.folder)})

    def test_the_files_that_it_uses_are_sent(self):
        self.write("shared/lib/scale.py", "from lib.deep import (\n  one,\n)\nFACTOR = one.ONE\n")
        self.write("shared/lib/deep/one.py", "ONE = 1\n")
        self.write("real/data/zero.txt", "0")
        self.write("real/secret.txt", "not named")
        header = """
            from pathlib import Path
            sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "shared"))
            from lib.scale import FACTOR
            ZERO = int((Path(__file__).parent / "data" / "zero.txt").read_text())
            """
        self.write("real/k.py", python_kernel(f"{RIGHT} * FACTOR + ZERO", header))
        os.symlink("real", self.folder / "link")
        self.assertEqual(self.both("test", "link/k.py", *SMALL).result["notices"], [])
        self.assertEqual(list((self.state / "far-side").rglob("secret.txt")), [])

    def test_a_file_with_a_computed_name_is_sent_once_it_is_missed(self):
        self.write("src/part0", "0")
        self.write("part1", "0")
        opens = "int(open('src/' * (N == 0) + 'part' + str(N)).read())"
        file = self.write("src/k.py", python_kernel(f"{RIGHT} + {opens}", "N = 0"))
        self.assertIn("also opens", self.kettle("test", file, *SMALL, self.on).err)
        self.assertNotIn("also opens", self.both("test", file, *SMALL).err)
        self.write(file, python_kernel(f"{RIGHT} + {opens}", "N = 1"))
        self.assertIn(
            "part1, which was not sent", self.kettle("test", file, *SMALL, self.on, expect=4).out
        )

    def test_an_edit_sends_only_itself_and_runs_warm(self):
        count = self.state / "count"
        on = self.add_machine("counted", *RELAY, f"count={count}", "--", *self.ssh)
        self.write("table.h", "".join(f"// {os.urandom(40).hex()}\n" for _ in range(4000)))
        sizes = []
        for edit in range(2):
            run = self.run_native(NATIVE_RIGHT, *SMALL, on, header=f'#include "table.h" // {edit}')
            sizes.append(int(count.read_text()))
        self.assertGreater(sizes[0], 320_000)
        self.assertLess(sizes[1], 10_000)
        self.assertTrue(run.was_warm)
        self.assertTrue(
            self.kettle("test", "kernel.cpp", *SMALL, on).result["runs"]["test"]["compilation"][
                "cached"
            ]
        )

    def test_what_the_far_side_has_lost_is_sent_again(self):
        self.run_python(RIGHT, *SMALL, self.on)
        for kept in "received", "mirrors":
            subprocess.run(["rm", "-r", self.state / "far-side/CACHE" / kept], check=True)
        self.run_python(RIGHT, *SMALL, self.on)

    def test_watch_runs_again_and_outlasts_its_connection(self):
        self.write("zero.h", "#define ZERO 0\n")
        body = NATIVE_RIGHT.replace("total = 0", "total = ZERO")
        file = self.write("k.cpp", native_kernel(body, '#include "zero.h"'))
        process = self.start("test", file, *SMALL, "--watch", self.on, stderr=subprocess.STDOUT)

        def read_until(text):
            self.assertTrue(any(text in line for line in process.stdout))

        read_until("watching")
        self.write("zero.h", "#define ZERO 1000\n")
        read_until("last run: pass -> fail")
        read_until("watching")
        [server] = self.far_processes()
        os.kill(server, signal.SIGKILL)
        self.write("zero.h", "#define ZERO 0\n")
        read_until("last run: fail -> pass")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=30), 130)
        wait_until(lambda: not self.far_processes())

    def test_doctor_and_stop_are_about_that_machine(self):
        self.run_python(RIGHT, *SMALL, self.on)
        run = self.kettle("doctor", self.on)
        self.assertEqual(run.result["machine"], "box")
        self.assertIn("far-side/CACHE", run.out)
        self.assertTrue(run.result["servers"])
        self.assertIn("stopped", self.kettle("stop", self.on, with_json=False).out)
        self.assertEqual(self.kettle("doctor", self.on).result["servers"], [])


if __name__ == "__main__":
    if not (SSHD and CAN_HIDE):
        print("skipped: this needs Debian's openssh-server, and root")
        sys.exit(77)
    unittest.main()
