import json
import os
import shutil
import signal
import unittest
from pathlib import Path

from kettle_testing import RIGHT, ROOT, SMALL, KettleTest, python_kernel, wait_until
from timed_kernels import SWEPT, TWO_SIZES, python_sleeping, sleeping_by_size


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
            (["--param=A=1", "--journal=k.cpp"], "would overwrite k.cpp"),
            (["--param=A=1", "--journal=/dev/null"], "not a regular file"),
            (["--param=A=1,0.5"], "k.cpp:5: cannot sweep A"),
            (["--param=A=1", "-o", "best.py"], "must end in .cpp"),
            (["--param=A=1", "--gres=gpu:1"], "requires --slurm"),
        ]:
            self.assertIn(words, self.kettle("sweep", file, *arguments, expect=2).err)
        self.assertEqual((self.folder / file).read_text(), SWEPT)
        self.assertFalse((self.folder / "loads").exists())


class Winner(KettleTest):
    def sweep(self, text, *arguments):
        return self.kettle("sweep", self.write("k.py", text), *SMALL, *arguments)

    def test_it_can_replace_the_source_which_is_kept_with_its_line_endings(self):
        source = python_sleeping(30).replace("\n", "\r\n").encode()
        self.sweep(source, "--param=NAP=1", "-o", "k.py")
        self.assertEqual((self.folder / "k.py").read_bytes(), source.replace(b"= 30", b"= 1"))
        self.assertEqual((self.folder / "k.py.bak").read_bytes(), source)

    def test_with_no_win_nothing_is_edited(self):
        run = self.sweep(python_sleeping(1), "--param=NAP=30", "-o", "k.py")
        self.assertIn("left as it is", run.err)
        self.sweep(python_sleeping(1), "--param=NAP=30", "-o", "new.py")
        for name in "k.py", "new.py":
            self.assertEqual((self.folder / name).read_text(), python_sleeping(1))

    def test_a_file_saved_during_the_sweep_stays(self):
        source = python_sleeping(30) + "open('k.py', 'w').write('edited')\n"
        self.sweep(source, "--param=NAP=1", "-o", "k.py")
        self.assertEqual((self.folder / "k.py").read_text(), "edited")
        self.assertEqual((self.folder / "k.best.py").read_text(), source.replace("= 30", "= 1"))


class PerCase(KettleTest):
    def test_each_case_gets_its_winner_in_a_table_that_runs(self):
        text = sleeping_by_size("2 + 8 * N", "30 - 14 * N", 'N = 1\nMODE = "a"')
        arguments = ("sweep", self.write("k.py", text), "--param=N=0,1,2", "--param=MODE=b")
        self.assertNotIn("winners", self.kettle(*arguments, *TWO_SIZES).result)
        run = self.kettle(*arguments, *TWO_SIZES, "--per-case")
        self.assertIn("resuming: 3 of 3", run.err)
        small, large = run.result["winners"]
        self.assertEqual((small["params"]["N"], large["params"]["N"]), (0, 2))
        geomean = (small["score_s"] * large["score_s"]) ** 0.5
        self.assertAlmostEqual(run.result["geomean_s"], geomean)
        self.assertIn(run.result["dispatch_table"], run.out)
        table = {}
        exec(run.result["dispatch_table"], table)
        configs = {(10,): {"N": 0, "MODE": "b"}, (1000,): {"N": 2, "MODE": "b"}}
        self.assertEqual(table["CONFIGS"], configs)
        self.assertEqual(self.kettle(*arguments, *TWO_SIZES, "--per-case").out, run.out)

    def test_under_tritons_interpreter_there_is_a_grid_and_no_winner(self):
        header = """
        import triton, triton.language as tl
        BLOCK, WARPS = 8, 1
        @triton.jit
        def add_up(values, total, count, SIZE: tl.constexpr):
            places = tl.arange(0, SIZE)
            tl.store(total, tl.sum(tl.load(values + places, places < count, 0)))
        """
        body = "add_up[(1,)](*data, len(data[0]), BLOCK, num_warps=WARPS)\nreturn data[1][0]"
        file = self.write("k.py", python_kernel(body, header))
        grid = ("--param=WARPS=1,2", "--param=BLOCK=4,16")
        run = self.kettle("sweep", file, *grid, TWO_SIZES[0], "--per-case", "-o", file)
        self.assertRegex(run.out, r"BLOCK +4 +16\n +WARPS=1 +fail +pass\n +WARPS=2 +fail +pass\n")
        self.assertEqual({point["score_s"] for point in run.result["points"]}, {None})
        self.assertNotIn("winners", run.result)
        self.assertNotIn("The best is", run.out)
        self.assertEqual((self.folder / file).read_text(), python_kernel(body, header))


class Resuming(KettleTest):
    def verdicts(self, *arguments, **options):
        run = self.kettle(
            "sweep", "k.py", "--param=N=1", *SMALL, *arguments, expect=None, **options
        )
        return [point["verdict"] for point in run.result["points"]]

    def test_a_failure_that_may_be_the_machines_is_tried_again(self):
        for trouble, verdict in ("time.sleep(100)", "timeout"), ("os.abort()", "error"):
            self.write(
                "k.py", python_kernel(header=f"N = 0\nif N and 'BAD' in os.environ: {trouble}")
            )
            self.assertEqual(self.verdicts("--timeout=3", env={"BAD": "1"}), [verdict])
            self.assertEqual(self.verdicts(), ["pass"])

    def test_a_pass_lasts_only_as_long_as_the_files_that_it_read(self):
        header = "sys.path.insert(0, '.')\nfrom helper import F\nG = int(open('g').read())\nN = 0"
        self.write("k.py", python_kernel(RIGHT + " * F * G", header))
        self.assertEqual(self.verdicts(), ["error"])
        for f, g, verdict in (1, 1, "pass"), (2, 1, "fail"), (1, 1, "pass"), (1, 2, "fail"):
            self.write("helper.py", f"F = {f}")
            self.write("g", str(g))
            self.assertEqual(self.verdicts(), [verdict])

    def test_a_baseline_that_dies_midway_drops_no_point_for_that(self):
        body = (
            f"if NAP == 20 and os.path.exists('late'): os.abort()\ntime.sleep(NAP / 1000)\n{RIGHT}"
        )
        self.write("k.py", python_kernel(body, "NAP = 20\nif NAP == 1: open('late', 'w')"))
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # So that each point is a batch.
        run = self.kettle("sweep", "k.py", "--param=NAP=15,1", *SMALL)
        screened = json.loads(Path(run.result["journal"]).read_text().splitlines()[2])
        self.assertEqual((screened["params"], screened["stage"]), ({"NAP": "1"}, "screened"))
        self.assertEqual(run.result["points"][0]["params"], {"NAP": 1})
        self.assertIn("the unchanged file failed", run.err)


if __name__ == "__main__":
    unittest.main()
