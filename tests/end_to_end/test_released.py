"""What users stored or built with a release. The files in tests/released are never edited."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
import unittest

from kettle_testing import BUILD, RIGHT, ROOT, SMALL, KettleTest
from private_packages import make_importable

make_importable("schema", "jsonschema")
sys.path.insert(0, str(BUILD / "python"))

from jsonschema import validate  # noqa: E402

import kettle  # noqa: E402


class Format1(KettleTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/released/1", self.folder, dirs_exist_ok=True)

    def test_results_fit_the_schema_and_open_in_python_and_as_a_page(self):
        schema = json.loads((BUILD / "share/kettle/result.schema.json").read_text())
        for command, words in [
            ("test", "swept.cpp"),
            ("leaderboard", "swept.cpp"),
            ("compare", "swept.cpp"),
            ("sweep", "SLIP"),
        ]:
            with self.subTest(command):
                stored = json.loads((self.folder / f"{command}.json").read_text())
                validate(stored, schema)
                record = kettle.Result(stored)
                self.assertEqual({key: getattr(record, key) for key in stored}, stored)
                self.kettle("report", f"{command}.json", "-o", "page.html", with_json=False)
                self.assertIn(words, (self.folder / "page.html").read_text())

    def test_a_journal_is_resumed_with_nothing_run_again(self):
        journal = self.folder / "journal.jsonl"
        stored = journal.read_text()
        # A shard is told the kind of device, which is otherwise this machine's.
        sweep = ("sweep", "swept.cpp", "--task=task", "--journal", journal, "--place=any")
        for shard in "0/1", "finals":
            self.kettle(*sweep, "--param=SLIP=0,1", "--shard", shard)
        self.assertEqual(journal.read_text(), stored)

        self.kettle(*sweep, "--param=SLIP=0,1,2", "--shard=0/1")
        added = json.loads(journal.read_text().removeprefix(stored))
        self.assertEqual((added["params"], added["exit_code"]), ({"SLIP": "2"}, 112))

    def test_a_task_spec_and_a_source_give_the_same_cases_and_verdict(self):
        stored = json.loads((self.folder / "leaderboard.json").read_text())
        result = self.kettle("leaderboard", "swept.cpp", "--task=task").result
        for phase, run in stored["runs"].items():
            self.assertEqual(
                [(case["case"], case["passed"]) for case in result["runs"][phase]["cases"]],
                [(case["case"], True) for case in run["cases"]],
            )

    def test_a_library_finds_each_argument_and_service_where_it_was(self):
        compiler = ["cc", "-shared", "-fPIC", "library.c", "-o", "k.so"]
        subprocess.run(compiler, cwd=self.folder, check=True)
        self.kettle("test", "k.so", "--task=task")
        summing = ("test", "k.so", "--board=vectorsum_v2")
        self.kettle(*summing, *SMALL)
        failed = self.kettle(*summing, "--case=size: 13; seed: 1", expect=1)
        self.assertIn("thirteen", failed.result["error"])


class HistoryFormat1(KettleTest):
    def test_its_runs_are_listed_shown_run_again_and_added_to(self):
        (self.state / "data").mkdir()
        with contextlib.closing(sqlite3.connect(self.state / "data/history.sqlite")) as database:
            database.executescript((ROOT / "tests/released/2/history.sql").read_text())
        listed = [
            (run["id"], run["verdict"], run["note"]) for run in self.kettle("log").result["history"]
        ]
        self.assertEqual(listed, [(2, "fail", None), (1, "pass", "a plain loop")])
        self.assertEqual(self.kettle("show", "best").result["run_id"], 1)
        self.assertEqual(self.kettle("test", "run:1", *SMALL).result["run_id"], 3)
        self.kettle("test", "run:2", *SMALL, expect=112)


class MachinesFormat1(KettleTest):
    def test_each_machine_is_reached_by_its_command_and_program(self):
        env = {
            "KETTLE_MACHINES": str(ROOT / "tests/released/2/machines.yml"),
            "PATH": f"{BUILD}/bin:{self.environment['PATH']}",
        }
        body = f"assert os.environ['PLACE'] == 'one'\n{RIGHT}"
        self.run_python(body, *SMALL, "--on=here", env=env)
        run = self.run_python(body, *SMALL, "--on=absent", env=env, expect=4)
        self.assertIn("/no/such/kettle", run.err)


if __name__ == "__main__":
    unittest.main()
