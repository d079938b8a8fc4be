import shlex
import shutil
import unittest
import zipfile

from installing import OTHER_VERSION, SITE_PACKAGES, TORCH_VERSION, Environment, InstallTest
from kettle_testing import SMALL, native_kernel, python_kernel, wait_until
from private_packages import python_with

PIP = python_with("pip", "pip")


def pip(environment, *arguments):
    return PIP, "-m", "pip", "--python", environment.python, *arguments


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


class FromGit(InstallTest):
    def test_it_builds_against_the_users_torch_and_outlives_the_repository(self):
        checkout = self.copy_checkout(self.folder / "checkout")
        git = "git", "-C", checkout, "-c", "user.name=a", "-c", "user.email=a@example.invalid"
        self.call(*git, "init")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "All")
        home = Environment(self.folder / "home").see_outer_packages()
        self.call(*pip(home, "install", "--no-deps", "--no-cache-dir", f"git+file://{checkout}"))
        shutil.rmtree(checkout)
        self.assert_is_complete(home.folder, home.python)

    def test_without_torch_the_build_says_what_to_install(self):
        checkout = self.copy_checkout(self.folder / "checkout")
        bare = Environment(self.folder / "bare")
        only_this = {"KETTLE_PYTHON": str(bare.python)}
        said = self.call(*pip(bare, "install", checkout), succeeds=False, env=only_this)
        self.assertIn("pip install torch==2.12.0", said)


class FromWheel(InstallTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        checkout = cls.copy_checkout(cls.state / "checkout")
        builder = Environment(cls.state / "builder").add_torch()
        cls.call(*pip(builder, "wheel", "--no-deps", "--wheel-dir", cls.state, checkout))
        [cls.wheel] = cls.state.glob("kettle_eval-*.whl")
        shutil.rmtree(checkout)
        shutil.rmtree(builder.folder)

    def installed(self):
        home = Environment(self.folder / "my env")
        self.call(*pip(home, "install", "--no-index", self.wheel))
        self.program = home.folder / "bin/kettle"
        return home

    def refusals(self):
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
            run = self.kettle(*command, *SMALL, expect=2)
            self.assertIn(run.result["error"], run.out + run.err)
            yield run

    def test_it_works_in_another_environment_and_is_rebuilt_when_torch_changes(self):
        home = self.installed().add_torch()
        self.assertEqual(self.program.read_bytes()[:4], b"\x7fELF")
        self.assert_is_complete(home.folder, home.python)

        home.set_torch_version(OTHER_VERSION)  # While warm workers hold the old one.
        [command] = {self.command_in(run) for run in self.refusals()}
        self.call(*shlex.split(command))
        self.assert_evaluates(home.folder, OTHER_VERSION)

    def test_another_torch_is_left_alone_and_never_loaded(self):
        with zipfile.ZipFile(self.wheel) as wheel:
            [metadata] = [name for name in wheel.namelist() if name.endswith("/METADATA")]
            self.assertNotIn(b"Requires-Dist", wheel.read(metadata))
        home = Environment(self.folder / "home").add_unloadable_torch()
        before = files_in(home.folder)
        self.call(*pip(home, "install", "--no-index", self.wheel))
        self.program = home.folder / "bin/kettle"

        for run in self.refusals():
            self.assertIn(f"built for torch {TORCH_VERSION} ", run.result["error"])
            self.assertIn(f"has torch {OTHER_VERSION} ", run.result["error"])
        self.assertIn(self.command_in(run).strip(), self.kettle("doctor").out)

        self.call(*pip(home, "uninstall", "--yes", "kettle-eval"))
        self.assertEqual(files_in(home.folder), before)

    def test_without_torch_it_names_the_one_to_install_and_still_applies_the_upload_rules(self):
        self.installed()
        for run in self.refusals():
            python, *arguments = shlex.split(self.command_in(run))
            self.assertTrue(python.startswith(str(self.folder / "my env/bin/python")), python)
            release = TORCH_VERSION.split("+")[0]
            self.assertEqual(arguments, ["-m", "pip", "install", f"torch=={release}"])
        self.kettle("check", "--static", "k.py")
        self.assertIn("vectorsum_v2", self.kettle("boards").out)

    def test_the_torch_that_counts_is_the_one_that_python_would_import(self):
        self.installed().add_torch()
        other = Environment(self.folder / "other").add_unloadable_torch()
        for variables, words in [
            ({"PYTHONPATH": str(other.folder / SITE_PACKAGES)}, OTHER_VERSION),
            ({"KETTLE_PYTHON": str(other.python)}, OTHER_VERSION),
            ({"KETTLE_PYTHON": "no-such-python"}, "cannot find no-such-python"),
        ]:
            self.assertIn(words, self.run_native(env=variables, expect=2).result["error"])

    def test_a_watch_notices_that_torch_has_changed(self):
        home = self.installed().add_torch()
        report = self.folder / "watched.json"
        self.start(
            "test", self.write("k.cpp", native_kernel()), *SMALL, "--watch", "--json", report
        )
        wait_until(report.exists)
        home.set_torch_version(OTHER_VERSION)
        self.write("k.cpp", native_kernel() + "// saved\n")
        wait_until(lambda: "rebuild.py" in report.read_text(), seconds=30)

    def test_a_libtorch_on_the_library_path_is_not_loaded(self):
        self.installed().add_torch()
        self.write("stray/libc10.so", "not a library")
        self.run_native(env={"LD_LIBRARY_PATH": str(self.folder / "stray")})


if __name__ == "__main__":
    unittest.main()
