"""The wheel that tools/wheel makes, in an environment that has nothing else."""

import os
import shlex
import shutil
import zipfile

from installing import Environment, InstallTest
from kettle_testing import ROOT, SKIPS_SLOW, SMALL, main_if_slow_is_wanted, python_kernel
from private_packages import python_with, skip_outside_ci
from test_pip import pip

if not (SKIPS_SLOW or shutil.which("micromamba")):
    skip_outside_ci("this needs micromamba")


class Wheel(InstallTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Its compiler is another, so no object of the build under test will do.
        cls.building = {k: v for k, v in cls.building.items() if not k.startswith("CMAKE_")}
        cls.call(ROOT / "tools/wheel", cls.state)
        [cls.wheel] = cls.state.glob("kettle_eval-*.whl")

    def installed(self):
        home = Environment(self.folder / "my env")
        self.call(*pip(home, "install", "--no-index", self.wheel))
        self.program = home.folder / "bin/kettle"
        return home

    def test_it_is_for_every_python_and_glibc_2_28(self):
        self.assertTrue(self.wheel.name.endswith("-py3-none-manylinux_2_28_x86_64.whl"))
        auditor = python_with("auditwheel", "auditwheel", "patchelf")
        said = " ".join(self.call(auditor, "-m", "auditwheel", "show", self.wheel).split())
        self.assertRegex(said, r'following platform tag: "manylinux_2_(17|2[0-8])_x86_64"')
        with zipfile.ZipFile(self.wheel) as wheel:
            [metadata] = [name for name in wheel.namelist() if name.endswith("/METADATA")]
            self.assertNotIn(b"Requires-Dist", wheel.read(metadata))
            self.assertEqual([name for name in wheel.namelist() if "/local/" in name], [])

    def test_much_works_with_no_torch_and_no_compiler(self):
        home = self.installed()
        bare = {"env": {"PATH": str(home.folder / "bin")}}
        self.assertIn("vectorsum_v2", self.kettle("boards", **bare).out)
        [board] = self.kettle("boards", "matmul_v2", **bare).result["boards"]
        self.assertEqual([tensor["dtype"] for tensor in board["arguments"]], ["float16"] * 3)
        self.kettle("new", "sort_v2", "--lang", "triton", with_json=False, **bare)
        self.kettle("check", "--static", "sort_v2.py", **bare)
        self.kettle("check", "--static", self.write("bad.py", "def f(:"), expect=None, **bare)

        for run in self.refusals(**bare):
            python, *arguments = shlex.split(self.command_in(run))
            self.assertTrue(python.startswith(str(home.folder / "bin/python")), python)
            self.assertEqual(arguments, ["-m", "pip", "install", "torch==2.12.0", "numpy"])
        self.assertIn(self.command_in(run).strip(), self.kettle("doctor", **bare).out)
        self.assertIn("sort_v2.py", self.kettle("log", **bare).out)
        self.kettle("report", ROOT / "tests/released/1/test.json", with_json=False, **bare)

        # A task's own arguments come from running its Python.
        task = "--task", ROOT / "examples/softmax"
        run = self.kettle("boards", *task, **bare)
        self.assertRegex(run.out, r"not known: .* has no torch")
        self.assertTrue(run.result["boards"][0]["tests"])
        self.kettle("new", *task, with_json=False, **bare)
        run = self.kettle("new", *task, "--lang", "cuda", expect=4, with_json=False, **bare)
        self.assertIn("has no torch", run.err)

    def test_it_builds_its_worker_once_torch_is_there(self):
        home = self.installed().add_torch()
        self.assertEqual(self.program.read_bytes()[:4], b"\x7fELF")
        self.assert_is_complete(home.folder, home.python)
        if shutil.which("nvcc", path=os.environ["PATH"]):
            [worker] = self.cached_workers()
            self.assertIn(".nv_fatbin", self.call("readelf", "--sections", "--wide", worker))

        # Exceptions, signals and the build tracer all cross between the two compilers' code.
        self.run_native("return input;", *SMALL, expect=112).finding("shape-mismatch")
        crash = self.write("crash.py", python_kernel("os.abort()"))
        self.assertIn("SIGABRT", self.kettle("test", crash, *SMALL, expect=1).result["error"])
        for value, code in ("total", 0), ("-total", 112):
            self.write("part.h", f"#define RESULT {value}\n")
            self.run_native(
                "double total = 0;\n"
                "for (int64_t i = 0; i < input.numel(); ++i) total += input.data<float>()[i];\n"
                "*output.data<float>() = RESULT;\nreturn output.view({});",
                *SMALL,
                header='#include "part.h"',
                expect=code,
            )


if __name__ == "__main__":
    main_if_slow_is_wanted()
