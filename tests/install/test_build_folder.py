"""tools/kettle keeps one build for each Python, by whatever way that was reached."""

import subprocess
import unittest

from kettle_testing import ROOT, KettleTest


class Pyenv(KettleTest):
    def chosen(self, first_on_path, **variables):
        script = 'source "$0" && echo "$kettle_build"'
        return subprocess.check_output(
            ["/bin/bash", "-c", script, ROOT / "tools/setup/prepare.sh"],
            env={"PATH": f"{self.folder / first_on_path}:/usr/bin:/bin", **variables},
            cwd=self.folder,
        )

    def test_a_shim_and_a_program_that_it_started_choose_the_same_build(self):
        for folder in "shims", "versions/3.11.9/bin", "versions/3.12.1/bin":
            (self.folder / self.write(f"pyenv/{folder}/python3", "")).chmod(0o755)
        self.write("pyenv/version", "3.11.9\n")
        older = self.chosen("pyenv/versions/3.11.9/bin", PYENV_VERSION="3.11.9")
        newer = self.chosen("pyenv/versions/3.12.1/bin", PYENV_VERSION="3.12.1")
        self.assertNotEqual(older, newer)
        self.assertEqual(self.chosen("pyenv/shims"), older)
        self.assertEqual(self.chosen("pyenv/shims", PYENV_VERSION="3.12.1:3.11.9"), newer)
        self.write(".python-version", "3.12.1\r\n")
        self.assertEqual(self.chosen("pyenv/shims"), newer)


if __name__ == "__main__":
    unittest.main()
