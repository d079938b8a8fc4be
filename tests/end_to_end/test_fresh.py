"""A run sees what the board's would, and judges the bytes that it reports."""

import os
import shutil
import subprocess
import unittest

from fresh_process import FreshProcessTests
from kettle_testing import (
    NATIVE_RIGHT,
    RIGHT,
    ROOT,
    SMALL,
    KettleTest,
    native_kernel,
    python_kernel,
)

CHILD = """
import multiprocessing
child = multiprocessing.get_context("fork").Process(target=print)
child.start()
child.join()
"""


class Process(FreshProcessTests, KettleTest):
    def test_a_module_of_the_users_own_wins_over_a_preloaded_one(self):
        self.write("lib/triton.py", "MINE = True")
        self.run_python(RIGHT, *SMALL, header="sys.path.insert(0, 'lib')\nfrom triton import MINE")

    def test_a_module_is_read_again_though_its_size_and_time_are_the_same(self):
        header = "sys.path.insert(0, '.')\nfrom helper import FACTOR"
        for factor, code in (1, 0), (2, 112):
            self.write("helper.py", f"FACTOR = {factor}")
            os.utime(self.folder / "helper.py", (1e9, 1e9))
            env = {"PYTHONDONTWRITEBYTECODE": ""}
            self.run_python(RIGHT + " * FACTOR", *SMALL, header=header, expect=code, env=env)

    def test_a_pools_process_can_start_no_other(self):
        for way in [], ["--cold"]:
            run = self.run_python(RIGHT, *SMALL, *way, header=CHILD, expect=1)
            self.assertIn("daemonic processes are not allowed", run.result["error"])

    def test_a_script_with_no_pool_lets_it(self):
        shutil.copytree(ROOT / "examples/softmax", self.folder / "task")
        self.write("k.py", CHILD + (self.folder / "task/submission.py").read_text())
        self.kettle("test", "k.py", "--task=task")


class SavedMeanwhile(KettleTest):
    def saving_program(self, name, file, text, then):
        """A stand-in for a program that Kettle runs, which first saves `file`."""
        self.write("saved", text)
        self.write(name, f"#!/bin/sh\ncp '{self.folder}/saved' '{self.folder}/{file}'\n{then}\n")
        (self.folder / name).chmod(0o755)
        return str(self.folder / name)

    def test_check_judges_the_bytes_that_it_hashes(self):
        shutil.copytree(ROOT / "examples/softmax", self.folder / "task")
        right = (self.folder / "task/submission.py").read_text()
        arguments = ("check", self.write("k.py", right), "--task=task", "--seeds=0")
        guard = self.saving_program("guard", "unused", "", 'cat > "$(dirname "$0")/guarded"')
        untouched = self.kettle(*arguments, "--static").result["source_hash"]
        # Python is first run between the upload rules and KernelGuard, to read the task's files.
        self.write(
            "site/sitecustomize.py", f"open({str(self.folder / 'k.py')!r}, 'w').write('1/0')"
        )
        env = {"PYTHONPATH": str(self.folder / "site"), "KETTLE_KERNELGUARD": guard}
        run = self.kettle(*arguments, env=env)
        self.assertEqual((self.folder / "k.py").read_text(), "1/0")
        self.assertEqual(run.result["source_hash"], untouched)
        self.assertEqual((self.folder / "guarded").read_text(), right)

    def test_pack_verifies_what_it_packed(self):
        file = self.write("k.cpp", native_kernel())
        guard = self.saving_program("guard", file, "// kettle: nonsense", "")
        self.kettle("pack", file, *SMALL, env={"KETTLE_KERNELGUARD": guard})

    def test_every_phase_loads_the_library_that_was_read(self):
        include = f"-I{ROOT}/evaluator/include"
        replacing = 'std::rename("wrong.so", "k.so");'
        for name, body in ("k", replacing + NATIVE_RIGHT), ("wrong", "return output;"):
            source = self.write(f"{name}.cpp", native_kernel(body))
            command = ["c++", "-std=c++20", "-shared", "-fPIC", include, source, "-o", f"{name}.so"]
            subprocess.run(command, cwd=self.folder, check=True)
        self.kettle("leaderboard", "k.so", "--board=vectorsum_v2", *SMALL)
        self.assertFalse((self.folder / "wrong.so").exists())

    def test_a_file_too_large_to_read_is_still_refused(self):
        self.write("k.py", python_kernel())
        os.truncate(self.folder / "k.py", 5 << 30)
        self.assertIn("5368709120 bytes", self.kettle("check", "k.py", expect=3).out)


if __name__ == "__main__":
    unittest.main()
