import shlex
import shutil
import sys
import unittest

from installing import SITE_PACKAGES, Environment, InstallTest, cached
from kettle_testing import BUILD


class WithCMake(InstallTest):
    def configure(self, *settings, **options):
        self.checkout = self.copy_checkout(self.folder / "checkout")
        self.build = self.checkout / "build"
        settings += (f"-DPython_EXECUTABLE={sys.executable}", "-DKETTLE_BUILD_TESTS=OFF")
        if headers := cached("Python_INCLUDE_DIR"):
            settings += (f"-DPython_INCLUDE_DIR={headers}",)
        command = cached("CMAKE_COMMAND"), "-S", self.checkout, "-B", self.build, "-G", "Ninja"
        return self.call(*command, *settings, **options)

    def test_an_installation_outlives_the_checkout_and_can_be_moved(self):
        self.configure()
        cmake = cached("CMAKE_COMMAND")
        self.call(cmake, "--build", self.build)
        self.call(cmake, "--install", self.build, "--prefix", self.folder / "first")
        shutil.rmtree(self.checkout)
        prefix = (self.folder / "first").rename(self.folder / "moved")
        self.assert_is_complete(prefix, sys.executable, {"PYTHONPATH": str(prefix / SITE_PACKAGES)})

    def test_all_missing_libraries_are_named_in_one_command(self):
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "yaml-cpp")]
        said = self.configure(*hidden, succeeds=False)
        self.assertIn("sudo apt-get install libfmt-dev libyaml-cpp-dev\n", said)

    def test_a_build_folder_is_told_to_build_again(self):
        other = Environment(self.folder / "other").add_unloadable_torch()
        run = self.run_native(env={"KETTLE_PYTHON": str(other.python)}, expect=2)
        build = str(BUILD.resolve())
        self.assertEqual(
            shlex.split(self.command_in(run)),
            [
                "cmake",
                f"-DPython_EXECUTABLE={other.python}",
                build,
                "&&",
                "cmake",
                "--build",
                build,
            ],
        )


if __name__ == "__main__":
    unittest.main()
