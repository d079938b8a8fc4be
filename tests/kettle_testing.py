"""Runs the built `kettle` as a user would, giving each test class its own cache and history."""

import ctypes
import dataclasses
import importlib.util
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

from shared_workers import borrow_runtime_folder

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ["KETTLE_UNDER_TEST"])
KETTLE = BUILD / "bin/kettle"
SMALL = ("--case", "size: 1000; seed: 1")
FAKE_DRIVER = {"LD_LIBRARY_PATH": str(BUILD / "tests/fake-driver"), "CUDA_VISIBLE_DEVICES": "4,6"}
RIGHT = "return data[0].sum(dtype=torch.float64).float()"
NATIVE_RIGHT = """
double total = 0;
for (int64_t i = 0; i < input.numel(); ++i) total += input.data<float>()[i];
*output.data<float>() = total;
return output.view({});
"""

# Its rows are the table of finding codes, so each finding that any test meets is held to that.
MANUAL = (ROOT / "docs/findings.md").read_text()

HAS_NVCC = bool(shutil.which("nvcc"))

# For a test that takes half a minute or more on two cores, and that CI has no time for.
SKIPS_SLOW = os.environ.get("KETTLE_TEST_SLOW") == "0"
slow = unittest.skipIf(SKIPS_SLOW, "KETTLE_TEST_SLOW is 0")

# install/test_other_torch.py runs a script in a Python that the build's own worker is not for.
OTHER_TORCH = (
    {"KETTLE_PYTHON": sys.executable, "KETTLE_WORKERS_DIR": os.environ["WORKERS_UNDER_TEST"]}
    if "WORKERS_UNDER_TEST" in os.environ
    else {}
)

# torch's threads would spin while they wait for one that has lost its core to another test.
NO_SPINNING = {"OMP_WAIT_POLICY": "passive"}


def python_kernel(body=RIGHT, header="", board="vectorsum_v2"):
    """The body's first line is line 5 if there is no header."""
    return (
        f"#!POPCORN leaderboard {board}\nimport os, sys, time, torch\n{textwrap.dedent(header)}\n"
        f"def custom_kernel(data):\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"
    )


def native_kernel(body=NATIVE_RIGHT, header=""):
    """The body's first line is line 6 if there is no header."""
    return (
        f"//!POPCORN leaderboard vectorsum_v2\n#include <kettle/submission.h>\n{header}\n"
        "kettle::Tensor custom_kernel(kettle::Call& call) {\n"
        "const kettle::Tensor input = call.tensor(0), output = call.tensor(1);\n"
        f"{body.strip()}\n}}\nKETTLE_SUBMISSION(custom_kernel)\n"
    )


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.02)
    return value


@dataclasses.dataclass
class Run:
    code: int
    out: str
    err: str
    result: dict

    def phase(self, name="test"):
        return self.result["runs"][name]["run"]

    def flat(self, name="test"):
        return self.phase(name)["result"]

    def finding(self, code):
        found = [finding for finding in self.result["findings"] if finding["code"] == code]
        assert found, f"no {code} in:\n{self.out}"
        return found[0]

    @property
    def errors(self):
        return [f["code"] for f in self.result["findings"] if f["severity"] == "error"]

    @property
    def severities(self):
        """By code. What depends on the machine's load, or on packing, is left out."""
        passing = {("noisy-device", "warning"), ("launch-bound", "warning"), ("bad-file", "note")}
        return dict({(f["code"], f["severity"]) for f in self.result["findings"]} - passing)

    @property
    def was_warm(self):
        return all(phase["warm"] for phase in self.result["runs"].values())


class KettleTest(unittest.TestCase):
    uses_gpu = False
    program = KETTLE
    # Off for tests that count, stop or break warm workers, or that start another Kettle's.
    shares_workers = True

    @classmethod
    def setUpClass(cls):
        state = Path(tempfile.mkdtemp(prefix="kettle-test-"))
        cls.addClassCleanup(shutil.rmtree, state)
        cls.state = state
        shares = cls.shares_workers and not cls.uses_gpu
        cls.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("KETTLE_", "PYTHONPATH"))},
            "KETTLE_CACHE_DIR": str(state / "cache"),
            "KETTLE_DATA_DIR": str(state / "data"),
            "KETTLE_RUNTIME_DIR": str(borrow_runtime_folder(BUILD) if shares else state / "run"),
            "KETTLE_LOCK_DIR": str(state),
            "KETTLE_KERNELGUARD": str(state / "not-installed"),
            "TORCH_EXTENSIONS_DIR": str(state / "extensions"),
            **OTHER_TORCH,
            **({} if cls.uses_gpu else {"CUDA_VISIBLE_DEVICES": "", **NO_SPINNING}),
        }
        if not shares:
            stop = [KETTLE, "stop"]
            cls.addClassCleanup(subprocess.run, stop, env=cls.environment, capture_output=True)

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.state))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        process = subprocess.Popen(
            [self.program, *arguments],
            env={**self.environment, **(env or {})},
            cwd=self.folder,
            **options,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def kettle(self, *arguments, expect=0, env=None, with_json=True):
        report = self.folder / "result.json"
        report.unlink(missing_ok=True)
        process = self.start(*arguments, *(["--json", report] if with_json else []), env=env)
        out, err = process.communicate(timeout=600)
        if expect is not None:
            self.assertEqual(process.returncode, expect, f"\n{out}\n{err}")
        result = json.loads(report.read_text()) if report.exists() else {}
        for finding in result.get("findings", []):
            self.assertRegex(MANUAL, rf"\| `{finding['code']}` \| [a-z, ]*{finding['severity']}")
        return Run(process.returncode, out, err, result)

    def run_python(self, body=RIGHT, *arguments, header="", mode="test", **options):
        file = self.write("kernel.py", python_kernel(body, header))
        return self.kettle(mode, file, *arguments, **options)

    def run_native(self, body=NATIVE_RIGHT, *arguments, header="", mode="test", **options):
        file = self.write(
            "kernel.cu" if self.uses_gpu else "kernel.cpp", native_kernel(body, header)
        )
        return self.kettle(mode, file, *arguments, **options)

    def assert_replays(self, run, **options):
        """Each finding comes again. One of a case that the board leaves out fails that case."""
        for finding in run.result["findings"]:
            if finding["code"] in ("bad-file", "noisy-device", "launch-bound"):
                continue
            words = shlex.split(finding["replay"])
            again = self.kettle(*words[1:], expect=None, **options)
            if (finding["code"], words[1]) == ("input-failure", "test"):
                self.assertIn(again.code, (1, 112))
            else:
                again.finding(finding["code"])

    def servers(self, **options):
        return self.kettle("doctor", **options).result["servers"]

    def pid_written_to(self, name):
        path = self.folder / name
        return int(wait_until(lambda: path.exists() and path.read_text()))


def torch_has_cuda():
    version = Path(importlib.util.find_spec("torch").origin).with_name("version.py")
    return runpy.run_path(str(version))["cuda"] is not None


def main_if_slow_is_wanted():
    """For a script whose every test is slow, so that it is reported as skipped."""
    if SKIPS_SLOW:
        print("skipped: KETTLE_TEST_SLOW is 0")
        sys.exit(77)
    unittest.main()


def has_driver():
    """Asked before torch is, which takes seconds to import."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


def main_on_gpu():
    """Exits as skipped, never as passed, where there is no GPU."""
    has_gpu = has_driver() and importlib.import_module("torch").cuda.is_available()
    if not (has_gpu and HAS_NVCC):
        print("skipped: this needs a GPU and nvcc")
        sys.exit(77)
    unittest.main()
