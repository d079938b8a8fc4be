import json
import shutil
import signal
import unittest

from kettle_testing import ROOT, SMALL, KettleTest, wait_until
from timed_kernels import SWEPT, python_sleeping


class Sweep(KettleTest):
    def test_it_ranks_the_points_lists_the_failures_and_writes_the_winner(self):
        file = self.write("k.cpp", SWEPT)
        grid = ["--param", "A=9,8,7,30,0", "--param", "b=5,1"]
        run = self.kettle("sweep", file, *grid, *SMALL, "-o", "best.cpp", "--html=page.html")
        points = run.result["points"]
        self.assertEqual([p["params"] for p in points[:2]], [{"A": 0, "b": 1}, {"A": 0, "b": 5}])
        self.assertEqual(points[0]["stage"], "finalist")
        self.assertEqual((points[0]["outcome"], points[-1]["outcome"]), ("faster", None))
        reasons = {p["params"]["A"]: (p["verdict"], p["error"]) for p in points[4:]}
        for value, verdict, words in [
            (9, "error", "SIGABRT"),
            (8, "fail", "SIZE"),
            (7, "error", "seven"),
        ]:
            self.assertEqual(reasons[value][0], verdict)
            self.assertIn(words, reasons[value][1])
        winner = SWEPT.replace("#define A 6", "#define A 0").replace("b = 6", "b = 1")
        self.assertEqual((self.folder / "best.cpp").read_text(), winner)
        self.assertIn("Heat map", (self.folder / "page.html").read_text())

    def test_a_python_constant_is_swept_and_clear_losers_are_dropped(self):
        file = self.write("k.py", python_sleeping(5))
        run = self.kettle("sweep", file, "--param=NAP=1,2,3,4,60", *SMALL)
        self.assertEqual(run.result["points"][-1]["params"], {"NAP": 60})
        self.assertEqual(run.result["points"][-1]["stage"], "dropped")

    def test_a_killed_sweep_resumes_and_runs_nothing_twice(self):
        journal, loads = self.folder / "journal", self.folder / "loads"
        arguments = (
            "sweep",
            self.write("k.cpp", SWEPT),
            "--param=A=8",
            "--param=b=" + ",".join(map(str, range(18))),
            *SMALL,
            "--journal",
            journal,
        )
        process = self.start(*arguments)
        wait_until(lambda: journal.exists() and journal.read_text().count("\n") > 1)
        process.kill()
        process.wait()
        before = journal.read_text()
        done = {json.loads(line)["params"]["b"] for line in before.split("\n")[1:-1]}
        loads.write_text("")

        run = self.kettle(*arguments, expect=112)
        self.assertEqual([p["verdict"] for p in run.result["points"]], ["fail"] * 18)
        self.assertTrue(journal.read_text().startswith(before))
        self.assertEqual(journal.read_text().count("\n"), 1 + 18)
        self.assertFalse({f"8 {b}" for b in done} & set(loads.read_text().splitlines()))
        self.assertIn("resuming", run.err)

    def test_points_that_ctrl_c_cuts_off_are_not_run_and_have_not_failed(self):
        arguments = ("sweep", self.write("k.cpp", SWEPT), *SMALL, "--journal=journal")
        self.kettle(*arguments, "--param=A=8", expect=112)
        process = self.start(*arguments, "--param=A=8,50000,60000", "--json=cut.json")
        wait_until(lambda: "50000 6" in (self.folder / "loads").read_text())
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
        self.assertEqual(process.returncode, 130)
        points = json.loads((self.folder / "cut.json").read_text())["points"]
        self.assertEqual([point["verdict"] for point in points], ["fail", "not-run", "not-run"])
        self.assertIn("2 of 3 points are left", out)
        self.assertNotIn("A=50000", out)

    def test_a_finished_sweep_is_read_back_until_the_source_changes(self):
        arguments = ("sweep", self.write("k.cpp", SWEPT), "--param=A=0", *SMALL)
        first = self.kettle(*arguments)
        (self.folder / "loads").unlink()
        self.assertEqual(self.kettle(*arguments).result["points"], first.result["points"])
        self.assertFalse((self.folder / "loads").exists())
        self.write("k.cpp", SWEPT + "// edited\n")
        run = self.kettle(*arguments, "--journal", first.result["journal"], expect=2)
        self.assertIn("another source", run.err)

    def test_a_journal_is_refused_once_the_task_is_timed_or_ranked_in_another_way(self):
        shutil.copytree(ROOT / "tests/released/1", self.folder, dirs_exist_ok=True)
        arguments = ("sweep", "swept.cpp", "--task=task", "--param=SLIP=1", "--journal=journal")
        self.kettle(*arguments, expect=112)
        spec = (self.folder / "task/task.yml").read_text()
        for old, new in ("pmpp2", "pmpp1"), ("mean", "geom"):
            self.write("task/task.yml", spec.replace(old, new))
            self.assertIn("another source", self.kettle(*arguments, expect=2).err)
        self.write("task/task.yml", spec.replace("Scale a vector", "Reworded"))
        self.assertIn("resuming", self.kettle(*arguments, expect=112).err)

    def test_bad_usage_runs_nothing(self):
        file = self.write("k.cpp", SWEPT)
        for arguments, words in [
            (["--param=BLOCK=1"], "has no macro or constexpr called BLOCK"),
            (["--param=A=1", "--param=A=2"], "given twice"),
            (["--param=A=1", "--journal=k.cpp"], "not a sweep's journal"),
            (["--param=A=1", "-o", "best.py"], "must end in .cpp"),
            (["--param=A=1", "--gres=gpu:1"], "requires --slurm"),
        ]:
            self.assertIn(words, self.kettle("sweep", file, *arguments, expect=2).err)
        self.assertEqual((self.folder / file).read_text(), SWEPT)
        self.assertFalse((self.folder / "loads").exists())


if __name__ == "__main__":
    unittest.main()
