"""Checkouts and Python environments to install from and into, and what every install must do."""

import importlib.util
import json
import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

from kettle_testing import BUILD, ROOT, SMALL, KettleTest, native_kernel, python_kernel
from private_packages import skip_outside_ci

TORCH = Path(importlib.util.find_spec("torch").origin).parent
VERSION_TEXT = (TORCH / "version.py").read_text()
TORCH_VERSION = re.search(r"__version__ = '(.*)'", VERSION_TEXT)[1]
OTHER_VERSION = TORCH_VERSION.split("+")[0] + "+other"
SITE_PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)

if not (shutil.which("git") and (ROOT / ".git").exists()):
    skip_outside_ci("this needs a git checkout")


def cached(name):
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return found[1] if found else ""


class Environment:
    """A virtual environment. Its torch is made of links to the real one, which pip must never
    write through: pass --no-deps wherever there is such a torch."""

    def __init__(self, folder):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        self.folder = folder
        self.python = folder / "bin/python"
        self.torch = folder / SITE_PACKAGES / "torch"

    def see_outer_packages(self):
        """As --system-site-packages does. torch is then found only by asking Python."""
        folders = [TORCH.parent, *site.getsitepackages()]
        (self.torch.parent / "outer.pth").write_text("".join(f"{path}\n" for path in folders))
        return self

    def add_torch(self):
        self.torch.mkdir()
        for entry in TORCH.iterdir():
            if entry.name not in ("version.py", "__pycache__"):
                (self.torch / entry.name).symlink_to(entry)
        self.set_torch_version(TORCH_VERSION)
        return self.see_outer_packages()

    def add_unloadable_torch(self):
        """It has no headers and no libraries."""
        about = self.torch.with_name(f"torch-{OTHER_VERSION}.dist-info")
        about.mkdir()
        (about / "METADATA").write_text(f"Name: torch\nVersion: {OTHER_VERSION}\n")
        self.torch.mkdir()
        (self.torch / "__init__.py").write_text("raise ImportError('undefined symbol')")
        self.set_torch_version(OTHER_VERSION)
        return self

    def set_torch_version(self, version):
        (self.torch / "version.py").write_text(VERSION_TEXT.replace(TORCH_VERSION, version))
        shutil.rmtree(self.torch / "__pycache__", ignore_errors=True)


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


class InstallTest(KettleTest):
    shares_workers = False

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        script = Path(__file__).with_name("reuse_objects.py")
        launcher = f"{sys.executable};-IS;{script};{BUILD}"
        cls.building = {
            **cls.environment,
            **{k: v for k, v in os.environ.items() if k == "KETTLE_SETUP_DIR"},
            "CMAKE_PREFIX_PATH": cached("CMAKE_PREFIX_PATH").replace(";", ":"),
            "CMAKE_CXX_COMPILER_LAUNCHER": launcher,
            "CMAKE_CUDA_COMPILER_LAUNCHER": launcher,
        }

    @classmethod
    def build_workers_quickly(cls):
        """With remembering_compiler.py, and without Kettle's own kernels."""
        compiler = cls.state / "c++"
        script = Path(__file__).with_name("remembering_compiler.py").read_text()
        compiler.write_text(f"#!{sys.executable} -IS\n{script}")
        compiler.chmod(0o755)
        cls.environment |= {
            "CXX": str(compiler),
            "CUDA_HOME": str(cls.state / "no-toolkit"),
            "REMEMBERED_OBJECTS": str(BUILD / "tests/remembered-objects"),
        }

    @classmethod
    def call(cls, *arguments, succeeds=True, env=None):
        done = subprocess.run(
            arguments,
            env={**cls.building, **(env or {})},
            cwd=cls.state,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, f"{arguments}:\n{done.stdout}"
        return done.stdout

    @classmethod
    def copy_checkout(cls, folder):
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, folder / name)
        return folder

    def assert_evaluates(self, prefix, version=TORCH_VERSION):
        self.program = prefix / "bin/kettle"
        for language, file in [("torch", "starter.py"), ("cpp", "starter.cpp")]:
            (self.folder / file).unlink(missing_ok=True)
            self.kettle("new", "vectorsum_v2", "--lang", language, "-o", file, with_json=False)
            run = self.kettle("test", file, *SMALL)
            self.assertTrue(run.was_warm, run.err)
            self.assertEqual(run.result["system"]["torch"], version)

    def assert_is_complete(self, prefix, python, env=None):
        self.assert_evaluates(prefix)
        self.kettle("test", "starter.cpp", "--cold", *SMALL)
        self.kettle("pack", "starter.cpp", "--no-verify")
        self.assertTrue((prefix / "include/kettle/submission.h").is_file())
        self.assertTrue((prefix / SITE_PACKAGES / "kettle/py.typed").is_file())
        if Path("/usr/share/doc/libxxhash0/copyright").exists():
            # Debian's package and conda-forge's, which the wheel has, are named differently.
            licences = prefix / "share/kettle/licences"
            [licence] = [*licences.glob("libxxhash0"), *licences.glob("xxhash/LICENSE*")]
            self.assertIn("BSD", licence.read_text())

        script = (
            "import json, kettle, sys\n"
            "print(json.dumps([kettle.test(sys.argv[1]).verdict, kettle.schema()['title']]))"
        )
        verdict, title = json.loads(
            self.call(python, "-c", script, self.folder / "starter.py", env=env)
        )
        self.assertEqual(verdict, "pass")
        self.assertIn("--json", title)

        # This machine has the libraries and a torch elsewhere too, so running shows too little.
        [worker] = [*prefix.glob("libexec/kettle/local/kettle-worker")] or self.cached_workers()
        for file in self.program, worker, worker.with_name("kettle_harness.so"):
            [paths] = re.findall(r"R(?:UN)?PATH.*\[(.*)\]", self.call("readelf", "-d", file))
            self.assertRegex(paths, r"^\$ORIGIN[^:]*$")
            loaded = self.call("ldd", file, env={"LD_LIBRARY_PATH": ""})
            for library in re.findall(r"lib(?:fmt|yaml-cpp|sqlite3|xxhash)\S* => (.*)", loaded):
                self.assertTrue(library.startswith(str(self.state)), library)

    def cached_workers(self):
        return list(self.state.glob("cache/workers/*/worker/kettle-worker"))

    def refusals(self, expect=4, **options):
        """Tries each way to a worker."""
        python, native = self.write("k.py", python_kernel()), self.write("k.cpp", native_kernel())
        self.write("swept.py", python_kernel(header="N = 1"))
        for command in [
            *(("test", file, *cold) for file in (python, native) for cold in ([], ["--cold"])),
            ("check", native),
            ("compare", python, native),
            ("sweep", "swept.py", "--param", "N=1,2"),
            ("profile", native),
        ]:
            run = self.kettle(*command, *SMALL, expect=expect, **options)
            self.assertIn(run.result["error"].splitlines()[0], run.out + run.err)
            yield run

    def command_in(self, run):
        return run.result["error"].splitlines()[-1]
