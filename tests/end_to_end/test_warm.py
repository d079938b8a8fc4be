import os
import signal
import stat
import unittest
from pathlib import Path

from kettle_testing import (
    NATIVE_RIGHT,
    RIGHT,
    SMALL,
    KettleTest,
    is_running,
    native_kernel,
    python_kernel,
    wait_until,
)

PAUSE = """
open("paused", "w").write(str(os.getpid()))
while not os.path.exists("go"):
    time.sleep(0.01)
"""


def descendants(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [each for child in children for each in (int(child), *descendants(child))]


class PythonWorkers(KettleTest):
    shares_workers = False

    def test_the_checker_leaves_cublas_an_empty_setting_as_the_boards_does(self):
        header = (
            "import ctypes\ngetenv = ctypes.CDLL(None).getenv\ngetenv.restype = ctypes.c_char_p"
        )
        body = f"print(getenv(b'CUBLAS_WORKSPACE_CONFIG'))\n{RIGHT}"
        run = self.run_python(body, *SMALL, *SMALL, header=header)
        self.assertEqual((run.phase()["stdout"], run.was_warm), ("None\nb''\n", True))

    def test_nothing_carries_over_between_phases_or_runs(self):
        header = "print(os.getpid(), hasattr(torch, 'mark'), torch.rand(1).item()); torch.mark = 1"
        runs = [self.run_python(RIGHT, *SMALL, header=header, mode="leaderboard") for _ in range(2)]
        self.assertTrue(all(run.was_warm for run in runs))
        printed = [run.phase(name)["stdout"].split() for run in runs for name in run.result["runs"]]
        pids, marks, draws = map(set, zip(*printed, strict=True))
        self.assertEqual((len(pids), marks, len(draws)), (6, {"False"}, 6))

    def test_a_worker_takes_the_callers_environment_and_folder(self):
        header = "print(os.environ.get('MINE'), os.popen('echo $MINE').read().strip(), os.getcwd())"
        self.run_python(env={"MINE": "first"})
        server = self.servers()[0]["pid"]
        for env, value in [({"MINE": "second"}, "second second"), ({}, "None ")]:
            self.setUp()
            run = self.run_python(header=header, env=env)
            self.assertEqual(run.phase()["stdout"], f"{value} {self.folder}\n")
        self.assertEqual(self.servers()[0]["pid"], server)

    def test_the_collector_runs_in_a_warm_worker(self):
        self.assertTrue(self.run_python(header="import gc; assert gc.isenabled()").was_warm)

    def test_signals_are_handled_as_in_a_cold_worker(self):
        header = "print(*(line for line in open('/proc/self/status') if 'SigIgn' in line))"
        warm, cold = (self.run_python(RIGHT, *start, header=header) for start in ([], ["--cold"]))
        self.assertEqual(warm.phase()["stdout"], cold.phase()["stdout"])

    def test_a_variable_that_is_read_at_start_up_makes_the_run_cold(self):
        setting = "os.environ['PYTORCH_CUDA_ALLOC_CONF'] = 'max_split_size_mb:64'\n"
        for run in (self.run_python(header=setting), self.run_python(setting + RIGHT)):
            self.assertFalse(run.was_warm)
            self.assertIn("running cold: the submission sets PYTORCH_CUDA_ALLOC_CONF", run.err)
        harmless = "os.environ.update(TORCH_EXTENSIONS_DIR='x', CUBLAS_WORKSPACE_CONFIG=':16:8')"
        self.assertTrue(self.run_python(header=harmless).was_warm)

    def test_the_server_has_one_thread_and_no_port(self):
        self.run_python()
        process = Path(f"/proc/{self.servers()[0]['pid']}")
        self.assertEqual(len(list((process / "task").iterdir())), 1)
        opened = [os.readlink(fd) for fd in (process / "fd").iterdir()]
        sockets = {name[8:-1] for name in opened if name.startswith("socket:")}
        local = {line.split()[6] for line in Path("/proc/net/unix").read_text().splitlines()}
        self.assertLessEqual(sockets, local)
        self.assertEqual(stat.S_IMODE((self.state / "run").stat().st_mode), 0o700)

    def test_a_second_timing_waits_and_says_so(self):
        first = self.start("benchmark", self.write("first.py", python_kernel(header=PAUSE)), *SMALL)
        self.pid_written_to("paused")
        self.write("second.py", python_kernel(header="assert os.path.exists('go')"))
        second = self.start("benchmark", "second.py", *SMALL)
        wait_until(lambda: "waiting for another Kettle" in second.stderr.readline())
        self.write("go", "")
        self.assertEqual((first.wait(), second.wait()), (0, 0))

    def test_a_server_that_cannot_start_says_why_and_the_run_goes_on(self):
        self.write(
            "site/sitecustomize.py", "import sys\nif 'serve' in sys.argv: sys.exit('no room')"
        )
        run = self.run_python(env={"PYTHONPATH": "site"})
        self.assertRegex(run.err, "running cold: no warm worker came up. .*no room")

    def test_a_run_survives_the_servers_death(self):
        self.write("k.py", python_kernel(header=PAUSE))
        process = self.start("leaderboard", "k.py", *SMALL)
        self.pid_written_to("paused")
        os.kill(self.servers()[0]["pid"], signal.SIGKILL)
        self.write("go", "")
        self.assertIn("running cold", process.communicate()[1])
        self.assertEqual(process.returncode, 0)


class Lifetime(KettleTest):
    shares_workers = False

    def warm_server(self, **options):
        self.assertTrue(self.run_native(**options).was_warm)
        [server] = self.servers()
        self.assertEqual(server["spares"], 3)
        wait_until(lambda: len(descendants(server["pid"])) == 6)
        return [server["pid"], *descendants(server["pid"])]

    def test_stop_ends_it_and_cold_does_not_start_it(self):
        processes = self.warm_server()
        self.assertIn("stopped", self.kettle("stop", with_json=False).out)
        self.assertFalse(any(map(is_running, processes[2::2])))
        wait_until(lambda: not any(map(is_running, processes)))
        self.assertFalse(self.run_native(NATIVE_RIGHT, "--cold").was_warm)
        self.assertEqual(self.servers(), [])

    def test_it_recovers_when_any_of_its_processes_is_killed(self):
        for victim in range(3):  # The server, a keeper, a spare.
            processes = self.warm_server()
            os.kill(processes[victim], signal.SIGKILL)
            gone = processes if victim == 0 else processes[1:3]
            wait_until(lambda gone=gone: not any(map(is_running, gone)))
        self.warm_server()

    def test_it_is_replaced_when_a_start_up_variable_changes(self):
        old = self.warm_server()
        self.warm_server(env={"OMP_NUM_THREADS": "1"})
        wait_until(lambda: not any(map(is_running, old)))

    def test_it_leaves_when_idle(self):
        processes = self.warm_server(env={"KETTLE_IDLE_SECONDS": "4"})
        wait_until(lambda: not any(map(is_running, processes)))
        self.assertEqual(list(self.state.glob("run/*.socket")), [])

    def test_runs_do_not_make_it_grow(self):
        descriptors = Path(f"/proc/{self.warm_server()[0]}/fd")
        before = len(list(descriptors.iterdir()))
        for _ in range(30):
            self.run_native()
        self.warm_server()
        wait_until(lambda: len(list(descriptors.iterdir())) <= before)

    def test_a_folder_that_others_can_open_is_not_used(self):
        self.folder.chmod(0o755)
        run = self.run_native(env={"KETTLE_RUNTIME_DIR": str(self.folder)})
        self.assertIn("only you can open", run.err)
        self.assertFalse(run.was_warm)


class Watch(KettleTest):
    def test_each_kind_of_save_runs_it_again(self):
        self.write("scale.h", "#define SCALE 1")
        source = native_kernel(
            NATIVE_RIGHT.replace("= total", "= total * SCALE"), '#include "scale.h"'
        )
        process = self.start("benchmark", self.write("k.cpp", source), *SMALL, "--watch")

        def next_line(start):
            return next(line for line in process.stdout if line.startswith(start))

        next_line("pass")
        os.replace(self.folder / self.write("k.cpp~", source + "// saved"), self.folder / "k.cpp")
        self.assertRegex(next_line("last run"), r"s -> .*s, [-+]\d")
        self.write("scale.h", "#define SCALE oops")
        self.assertIn("pass -> error", next_line("last run"))
        self.write("scale.h", "#define SCALE 2")
        self.assertIn("error -> fail", next_line("last run"))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 130)


if __name__ == "__main__":
    unittest.main()
