"""Runs each `console` block of the manual, and expects the lines that it shows."""

import re
import shlex
import shutil
import subprocess
import sys
import unittest

from kettle_testing import BUILD, KETTLE, ROOT, KettleTest

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAMS = {"kettle": KETTLE, "python": sys.executable}
MEASURED = r"[\d.]+( ± [\d.]+)? [nµm]?s\b|\d+\.\d+|\d+ runs|\b(faster|slower|same|unclear)$"


def timeless(text):
    """Its lines, without what depends on this machine's speed, and those that stand for others."""
    lines = (re.sub(MEASURED, "#", " ".join(line.split())) for line in text.splitlines())
    return [line for line in lines if line not in ("", "…")]


class Manual(KettleTest):
    def run_example(self, command):
        program, *arguments = shlex.split(command)
        return subprocess.run(
            [PROGRAMS.get(program, program), *arguments],
            cwd=self.folder,
            env={**self.environment, "PYTHONPATH": str(BUILD / "python")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout

    def test_each_example_prints_what_the_page_shows(self):
        count = 0
        for name in "examples", "submissions":
            shutil.copytree(ROOT / name, self.folder / name)
        for page in PAGES:
            blocks = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE):
                count += 1
                with self.subTest(page=page.name, command=command):
                    printed = self.run_example(command)
                    rest = iter(timeless(printed))
                    self.assertEqual(
                        [line for line in timeless(shown) if line not in rest], [], printed
                    )
        self.assertGreater(count, len(PAGES))

    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                    slugs = [
                        re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
                    ]
                    self.assertIn(anchor, slugs, f"{page.name}: {file}")


if __name__ == "__main__":
    unittest.main()
