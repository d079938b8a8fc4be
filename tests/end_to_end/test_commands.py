import json
import os
import pty
import unittest

from kettle_testing import (
    FAKE_DRIVER,
    HAS_NVCC,
    ROOT,
    SMALL,
    KettleTest,
    native_kernel,
    torch_has_cuda,
)

STARTER = ROOT / "submissions/vectorsum_v2/starter.cpp"
SPEC = (ROOT / "task_specs/vectorsum_v2/task.yml").read_text()


class Modes(KettleTest):
    def small_task(self, extra=""):
        benchmarks = "benchmarks: [{size: 4000, seed: 1}, {size: 64000, seed: 2}]\n"
        return self.write("task.yml", SPEC.partition("benchmarks:")[0] + benchmarks + extra)

    def test_leaderboard_runs_three_phases_and_scores_the_last(self):
        run = self.kettle("leaderboard", STARTER, *SMALL)
        result = run.result
        self.assertEqual(list(result["runs"]), ["test", "benchmark", "leaderboard"])
        self.assertEqual(
            [result[key] for key in ("schema", "verdict", "board", "device", "engine", "success")],
            [1, "pass", "vectorsum_v2", "cpu", "native", True],
        )
        ranked = run.flat("leaderboard")
        samples = result["runs"]["leaderboard"]["cases"][0]["samples_ns"]
        self.assertEqual(int(ranked["benchmark.0.runs"]), len(samples))
        self.assertEqual(float(ranked["benchmark.0.best"]), min(samples))
        self.assertEqual(result["score_s"], float(ranked["benchmark.0.mean"]) / 1e9)
        self.assertFalse(result["is_board_score"])
        self.assertIn("inputs and times are not the board's", run.err)
        self.assertRegex(run.out, r"± .* best .* worst ")

    def test_all_cases_times_every_benchmark_and_still_ranks_the_last(self):
        task = ("--task", self.small_task())
        self.assertEqual(
            self.kettle("benchmark", STARTER, *task).flat("benchmark")["benchmark-count"], "1"
        )
        run = self.kettle("benchmark", STARTER, *task, "--all-cases")
        first, last = (float(run.flat("benchmark")[f"benchmark.{i}.mean"]) / 1e9 for i in (0, 1))
        self.assertEqual(run.result["score_s"], last)
        self.assertAlmostEqual(run.result["geomean_s"] / (first * last) ** 0.5, 1)

    def test_ranked_only_skips_the_other_phases(self):
        run = self.kettle("leaderboard", STARTER, *SMALL, "--ranked-only")
        self.assertEqual(list(run.result["runs"]), ["leaderboard"])

    def test_a_failed_phase_is_the_last(self):
        run = self.run_native("return output;", mode="leaderboard", expect=112)
        self.assertEqual(list(run.result["runs"]), ["test"])
        self.assertEqual((run.result["verdict"], run.result["score_s"]), ("fail", None))
        self.assertEqual(
            run.flat()["test.4.error"],
            "mismatch found! custom implementation doesn't match reference: SIZE MISMATCH",
        )
        self.assertIn("shape (1,), and the board expects shape ()", run.out)
        self.assertEqual([f["code"] for f in run.result["findings"]], ["shape-mismatch"])

    def test_a_secret_seed_changes_the_inputs_but_not_the_case_line(self):
        zero = "*output.data<float>() = 0; return output.view({});"
        secret = self.run_native(
            zero, "--case", "size: 9; seed: 5", "--secret-seed", "7", expect=112
        )
        mixed = self.run_native(zero, "--case", "size: 9; seed: 83", expect=112)
        self.assertEqual(secret.flat()["test.0.spec"], "size: 9; seed: 5")
        self.assertEqual(secret.flat()["test.0.error"], mixed.flat()["test.0.error"])

    def test_a_slow_case_on_the_cpu_is_announced_first(self):
        process = self.start("leaderboard", STARTER)
        process.stderr.readline()
        self.assertRegex(process.stderr.readline(), "can take minutes on a CPU.*--case")
        self.assertNotIn("minutes", self.kettle("benchmark", STARTER, *SMALL).err)

    def test_json_has_stdout_to_itself(self):
        self.write("loud.cpp", native_kernel('std::puts("hello"); return output;'))
        run = self.kettle("test", "loud.cpp", "--json", "-", with_json=False, expect=112)
        self.assertIn("hello", json.loads(run.out)["runs"]["test"]["run"]["stdout"])

    def on_terminal(self, env):
        master, slave = pty.openpty()
        self.start("test", STARTER, stdout=slave, stderr=slave, env={"TERM": "xterm", **env}).wait()
        os.close(slave)
        with open(master, "rb", buffering=0) as terminal:
            return terminal.read(1 << 16).decode()

    def test_colour_and_progress_are_only_for_a_terminal(self):
        self.assertRegex(self.on_terminal({"NO_COLOR": ""}), r"\x1b\[1;32mpass")
        plain = self.on_terminal({"NO_COLOR": "1"})
        self.assertIn("\rtest [1/5]", plain)
        self.assertNotRegex(plain, r"\x1b\[[\d;]*m")
        piped = self.kettle("test", STARTER)
        self.assertNotRegex(piped.out + piped.err, "[\x1b\r]")


class Usage(KettleTest):
    def test_mistakes_get_their_exit_code_and_cause(self):
        self.write("bare.py", "")
        self.write("typo.py", "\n#!POPCORN leaderboard sort\n")
        self.write("bad.yml", SPEC.replace("size: 1024", "size: 10.5"))
        for arguments, code, words in [
            (["tset", STARTER], 2, "did you mean 'test'?"),
            (["test", STARTER, "--al-cases"], 2, "did you mean '--all-cases'?"),
            (["test", STARTER, "--board", "vectorsun"], 2, "did you mean 'vectorsum_v2'?"),
            (["test", "typo.py"], 2, "typo.py:2: unknown board 'sort'; did you mean 'sort_v2'?"),
            (["test", "bare.py"], 2, "names no board"),
            (["test", "gone.py"], 2, "cannot read gone.py"),
            (["test"], 2, "FILE is required"),
            (["test", STARTER, "--device", "tpu"], 2, "cpu, cuda or cuda:N"),
            (
                ["test", "bare.py", "--board", "sort_v2", "--device", "cuda"],
                2,
                "cannot run on cuda",
            ),
            (["test", STARTER, "--timeout", "0"], 2, "above zero"),
            (["test", STARTER, "--secret-seed", "-1"], 2, "from 0 to"),
            (["test", STARTER, "--json", "no/folder.json"], 2, "cannot write"),
            (["test", STARTER, "--json", "bare.py"], 2, "would overwrite"),
            (["test", STARTER, "--problems", "nowhere"], 2, "does not exist"),
            (["test", "bare.py", "--board", "sort_v2", "--engine", "official"], 2, "--problems"),
            (["test", STARTER, "--case", "size: 1.5"], 113, "not '1.5'"),
            (["test", STARTER, "--case", "size: 4"], 113, "seed is missing"),
            (["boards", "--task", "bad.yml"], 113, "bad.yml:26: invalid case"),
        ]:
            with self.subTest(arguments):
                run = self.kettle(*arguments, expect=code, with_json=False)
                self.assertIn(words, run.out + run.err)

    def test_an_error_still_writes_a_result(self):
        result = self.kettle("test", "gone.py", expect=2).result
        self.assertEqual(
            (result["verdict"], result["success"], result["runs"]), ("error", False, {})
        )

    def test_the_option_overrides_the_directive(self):
        run = self.kettle("test", STARTER, "--leaderboard", "sort_v2", expect=1)
        self.assertEqual(run.result["board"], "sort_v2")


class Listings(KettleTest):
    def test_boards_lists_cases_and_ranking(self):
        boards = {board["name"]: board for board in self.kettle("boards").result["boards"]}
        self.assertEqual(len(boards), 8)
        sort = boards["sort_v2"]
        self.assertEqual(
            (sort["dialect"], sort["engine"], sort["ranking_by"]), ("pmpp2", "native", "last")
        )
        self.assertEqual(sort["benchmarks"][-1], {"size": 100000000, "seed": 6252})
        self.assertIn(
            "size: 100000000; seed: 6252   (ranked)", self.kettle("boards", "sort_v2").out
        )

    def test_doctor_compares_with_the_board(self):
        self.assertRegex(self.kettle("doctor").out, r"torch +2\.\d+.*; the board has 2\.12")
        self.assertIn("NVIDIA B200, sm_100, 80 GiB", self.kettle("doctor", env=FAKE_DRIVER).out)

    @unittest.skipUnless(HAS_NVCC and torch_has_cuda(), "needs nvcc and a CUDA build of torch")
    def test_a_build_is_for_the_chosen_gpu(self):
        self.write("broken.cu", native_kernel("oops"))
        for device, target in [("cuda", "sm_80"), ("cuda:1", "sm_100a")]:
            run = self.kettle(
                "test", "broken.cu", "--cold", "--device", device, env=FAKE_DRIVER, expect=1
            )
            self.assertIn(target, run.result["runs"]["test"]["compilation"]["command"])
        run = self.kettle("test", "broken.cu", "--device", "cuda:2", env=FAKE_DRIVER, expect=2)
        self.assertIn("end at cuda:1", run.err)

    @unittest.skipUnless(torch_has_cuda(), "needs a CUDA build of torch")
    def test_files_cannot_take_turns_on_a_gpu_in_exclusive_mode(self):
        file = self.write("k.cu", native_kernel(header="#define TILE 1"))
        for command in ("compare", file, file), ("sweep", file, "--param=TILE=2"):
            run = self.kettle(*command, "--device=cuda:1", env=FAKE_DRIVER, expect=2)
            self.assertIn("one process at a time", run.result["error"])
            entries = run.result.get("variants") or run.result["points"]
            self.assertEqual({entry["verdict"] for entry in entries}, {"not-run"})


if __name__ == "__main__":
    unittest.main()
