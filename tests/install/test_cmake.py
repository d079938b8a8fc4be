import shutil
import sys
import unittest

from installing import SITE_PACKAGES, Environment, InstallTest, cached


class WithCMake(InstallTest):
    def configure(self, *settings, **options):
        self.checkout = self.copy_checkout(self.folder / "checkout")
        self.build = self.checkout / "build"
        settings = (f"-DPython_EXECUTABLE={sys.executable}", "-DKETTLE_BUILD_TESTS=OFF", *settings)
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
        self.assertEqual(self.cached_workers(), [])  # It came with one for this torch.

    def test_all_missing_libraries_are_named_in_one_command(self):
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "yaml-cpp")]
        said = self.configure(*hidden, succeeds=False)
        self.assertIn("sudo apt-get install libfmt-dev libyaml-cpp-dev\n", said)

    def test_without_torch_only_the_tests_are_refused(self):
        python = f"-DPython_EXECUTABLE={Environment(self.folder / 'bare').python}"
        self.assertIn("the worker will be built when first needed", self.configure(python))
        said = self.configure(python, "-DKETTLE_BUILD_TESTS=ON", succeeds=False)
        self.assertIn("The tests need the worker", said)


if __name__ == "__main__":
    unittest.main()
