from kettle_testing import KettleTest, main_on_gpu
from python_tasks import RIGHT, SECOND, SOFTMAX, PythonTasks

ONE_CASE = ("--case", "n: 300; seed: 1")


class Boards(PythonTasks, KettleTest):
    uses_gpu = True

    def test_a_call_that_cannot_be_captured_is_a_plain_failure(self):
        self.write_task("helion")
        run = self.run_on_task("x.sum().item()\n" + RIGHT, *ONE_CASE, expect=112)
        self.assertRegex(run.flat()["test.0.error"], "^Failed to capture kernel in CUDA graph: ")

    def test_a_graph_has_only_what_is_launched_on_the_calls_queue(self):
        self.write_task("helion")
        ranked = ("--task", "task", "--ranked-only", *ONE_CASE)
        score = self.kettle("leaderboard", self.write_native(), *ranked).result["score_s"]
        self.assertGreater(score, 0)
        run = self.kettle("leaderboard", self.write_native(queue=""), *ranked, expect=112)
        self.assertIn("launch on call.queue()", run.err)
        self.assertIn("CUDA graph", run.finding("unexplained")["fix"])

    def test_a_small_flush_is_labelled(self):
        self.write_task("nv1")
        self.add_eval_script()
        run = self.run_on_task(RIGHT, "--small-flush", "--ranked-only", mode="leaderboard")
        self.assertEqual((run.result["small_flush"], run.result["is_board_score"]), (True, False))
        self.assertIn("timed with a small flush", run.out)

    def test_work_on_another_queue_is_found(self):
        self.write_task()
        body = "with torch.cuda.stream(side): out = x * 2.5 + 3\nside.synchronize()\n"
        body += f"return out, {SECOND}"
        header = "side = torch.cuda.Stream()"
        run = self.run_on_task(body, "--seeds", "0", mode="check", header=header, expect=None)
        self.assertIn("unjoined-work", run.errors)

    def test_profile_shows_the_submissions_kernels_alone(self):
        run = self.kettle("profile", SOFTMAX / "submission.py", "--task", SOFTMAX)
        _, softmax = run.result["kernels"]
        self.assertIn("softmax", softmax["name"].lower())
        self.assertGreater(run.result["yardsticks"]["floor_s"], 0)


if __name__ == "__main__":
    main_on_gpu()
