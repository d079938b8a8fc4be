"""A copy of `installation_files`, which has no worker until it builds one."""

import contextlib
import os
import pty
import shutil
import signal
import subprocess
import sys

from installing import OTHER_VERSION, SITE_PACKAGES, TORCH_VERSION, Environment, InstallTest
from kettle_testing import (
    BUILD,
    ROOT,
    SMALL,
    is_running,
    main_if_slow_is_wanted,
    native_kernel,
    python_kernel,
    wait_until,
)

UNITS = ["core", "probes", "python"]


class OnDemand(InstallTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build_workers_quickly()

    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "it's a copy"
        listing = subprocess.check_output([BUILD / "tests/print_installation"], text=True)
        for mode, name in (line.split(" ", 1) for line in listing.splitlines()):
            (self.prefix / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(BUILD / name, self.prefix / name).chmod(int(mode, 8))
        self.program = self.prefix / "bin/kettle"
        self.home = Environment(self.folder / "home").add_torch()
        self.log = self.folder / "units"
        self.log.touch()
        self.environment = {
            **self.environment,
            "PATH": f"{self.home.python.parent}:{self.environment['PATH']}",
            "KETTLE_WORKERS_DIR": str(self.folder / "workers"),
            "UNIT_LOG": str(self.log),
        }
        self.test = "test", self.write("k.py", python_kernel()), *SMALL

    def compiled(self):
        return sorted(self.log.read_text().split()[::2])

    def worker_row(self):
        return next(
            row for row in self.kettle("doctor").result["checks"] if row["name"] == "worker"
        )

    def start_stalled(self, **options):
        """Returns once the last unit is under way, and so another is done."""
        one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
        process = self.start(*self.test, env={"STALL_ON": "probes"}, **one_core, **options)
        wait_until(lambda: "probes" in self.compiled(), seconds=600)
        return process, int(self.log.read_text().split()[-1])

    def test_one_build_serves_every_run_and_outlasts_the_compiler_and_a_move(self):
        self.assertIn("not built yet", self.worker_row()["here"])
        self.kettle("boards", "vectorsum_v2")
        [task] = self.kettle("boards", "--task", ROOT / "examples/softmax").result["boards"]
        self.assertTrue(task["arguments"])
        self.assertEqual(self.compiled(), [])

        for process in [self.start(*self.test) for _ in range(3)]:
            self.assertEqual(process.wait(timeout=600), 0, process.stderr.read())
        self.assert_evaluates(self.prefix)
        self.assertIn("built for this torch", self.worker_row()["here"])

        self.program = self.prefix.rename(self.folder / "moved") / "bin/kettle"
        self.kettle(*self.test, "--cold", env={"CXX": "no-such-compiler"})
        self.assertEqual(self.compiled(), UNITS)

    def test_each_torch_gets_its_own_even_during_a_watch(self):
        report = self.folder / "watched.json"
        self.start(*self.test, "--watch", "--json", report)
        wait_until(report.exists, seconds=600)
        self.home.set_torch_version("2.99.0+cu130")
        self.write("k.py", python_kernel() + "# saved\n")
        wait_until(lambda: "2.99.0" in report.read_text())
        self.assertIn('"verdict": "pass"', report.read_text())
        self.assertRegex(self.kettle(*self.test).err, "note: torch 2.99.0.* is newer than those")

        self.home.set_torch_version(TORCH_VERSION)
        self.assertNotIn("is newer", self.kettle(*self.test).err)
        self.assertEqual(self.compiled(), sorted(UNITS * 2))

    def test_a_killed_build_leaves_no_compiler_and_is_taken_up_by_one_that_waited(self):
        builder, compiler = self.start_stalled()
        waiter = self.start(*self.test)
        self.assertIn("waiting: another Kettle is building", self.line_with("waiting", waiter))
        self.assertRegex(
            self.line_with("step 3", builder),
            r"^waiting: building the worker for torch \S+, step 3 of 5\n$",
        )
        builder.kill()
        wait_until(lambda: not is_running(compiler))
        self.assertEqual(waiter.wait(timeout=600), 0)
        self.assertEqual(self.compiled(), ["core", "probes", "probes", "python"])

    def line_with(self, text, process):
        return next(line for line in process.stderr if text in line)

    def test_a_terminal_shows_a_bar_and_ctrl_c_ends_the_build(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.environment["TERM"] = "xterm"
        process, compiler = self.start_stalled(stderr=terminal)
        os.close(terminal)
        process.send_signal(signal.SIGINT)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        self.assertEqual(process.wait(), 130)
        self.assertRegex(shown.decode(), r"\r\S*building the worker .*\[#+\.+\] \d+%")
        self.assertFalse(is_running(compiler))

    def test_a_missing_or_failing_compiler_is_not_run(self):
        for run in self.refusals(env={"CXX": "no-such-compiler"}):
            self.assertEqual(run.result["verdict"], "not-run")
            self.assertIn("needs a C++ compiler", run.result["error"])

        old = self.folder / self.write("old", "#!/bin/sh\necho 'error: no gnu++20' >&2\nexit 1\n")
        old.chmod(0o755)
        error = self.kettle(*self.test, env={"CXX": str(old)}, expect=4).result["error"]
        self.assertIn("error: no gnu++20", error)
        [log] = self.folder.glob("workers/*/build.log")
        self.assertIn(str(log), error)
        self.kettle(*self.test)

    def test_a_failing_nvcc_costs_only_kettles_own_kernels(self):
        self.write("toolkit/lib64/libcudart_static.a", "")
        nvcc = self.folder / self.write("toolkit/bin/nvcc", '#!/bin/sh\n: >"$0.ran"\nexit 1\n')
        nvcc.chmod(0o755)
        self.kettle(*self.test, env={"CUDA_HOME": str(nvcc.parents[1])})
        self.assertTrue(nvcc.with_suffix(".ran").exists())

    def test_without_pythons_headers_native_files_still_run(self):
        hide = self.home.torch.with_name("hide.pth")
        hide.write_text("import sysconfig; sysconfig.get_path = lambda name: '/nowhere'\n")
        self.assertIn("python3-dev", self.kettle(*self.test, expect=4).result["error"])
        self.run_native()
        self.assertIn("python3-dev", self.worker_row()["advice"])
        hide.unlink()
        self.kettle(*self.test)

    def test_the_torch_that_counts_is_the_one_that_python_would_import(self):
        other = Environment(self.folder / "other").add_unloadable_torch()
        for variables in [
            {"PYTHONPATH": str(other.folder / SITE_PACKAGES)},
            {"KETTLE_PYTHON": str(other.python)},
        ]:
            run = self.run_native(env=variables, expect=4)
            self.assertEqual(run.result["system"]["torch"], OTHER_VERSION)
            self.assertIn(f"{other.torch} has no include/", run.result["error"])
        run = self.run_native(env={"KETTLE_PYTHON": "no-such-python"}, expect=2)
        self.assertIn("cannot find no-such-python", run.result["error"])

    def test_a_build_folder_uses_its_own_worker_only_for_its_own_torch(self):
        self.program = BUILD / "bin/kettle"
        self.write("k.cpp", native_kernel())
        self.write("stray/libc10.so", "not a library")
        stray = {"LD_LIBRARY_PATH": str(self.folder / "stray")}
        for python in sys.executable, self.home.python:
            self.kettle("test", "k.cpp", *SMALL, env={"KETTLE_PYTHON": str(python), **stray})
        self.assertEqual(self.compiled(), [])
        self.home.set_torch_version(OTHER_VERSION)
        self.kettle(*self.test, env={"KETTLE_PYTHON": str(self.home.python)})
        self.assertEqual(self.compiled(), UNITS)


if __name__ == "__main__":
    main_if_slow_is_wanted()
