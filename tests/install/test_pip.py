import shutil

from installing import Environment, InstallTest, files_in
from kettle_testing import main_if_slow_is_wanted
from private_packages import python_with

PIP = python_with("pip", "pip")


def pip(environment, *arguments):
    return PIP, "-m", "pip", "--python", environment.python, *arguments


class FromGit(InstallTest):
    def test_it_needs_no_torch_until_it_runs_and_outlives_the_repository(self):
        checkout = self.copy_checkout(self.folder / "checkout")
        git = "git", "-C", checkout, "-c", "user.name=a", "-c", "user.email=a@example.invalid"
        self.call(*git, "init")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "All")
        home = Environment(self.folder / "my env")
        self.call(*pip(home, "install", "--no-cache-dir", f"git+file://{checkout}"))
        shutil.rmtree(checkout)

        self.build_workers_quickly()
        self.assert_is_complete(home.see_outer_packages().folder, home.python)

        self.call(*pip(home, "uninstall", "--yes", "kettle-eval"))
        left = [str(path.relative_to(home.folder)) for path in files_in(home.folder)]
        self.assertEqual([name for name in left if "kettle" in name], [])


if __name__ == "__main__":
    main_if_slow_is_wanted()
