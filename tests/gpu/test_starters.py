from kettle_testing import ROOT, KettleTest, main_on_gpu


class Starters(KettleTest):
    uses_gpu = True

    def test_each_passes_its_tests_and_the_ranked_case(self):
        starters = sorted(
            [*ROOT.glob("submissions/*/starter.cu"), *ROOT.glob("submissions/*/starter*.py")]
        )
        self.assertEqual(len(starters), 24)
        for starter in starters:
            with self.subTest(starter):
                board = self.kettle("boards", starter.parent.name).result["boards"][0]
                cases = [*board["tests"], board["benchmarks"][-1]]
                lines = [
                    "--case=" + "; ".join(f"{k}: {v}" for k, v in case.items()) for case in cases
                ]
                self.assertEqual(self.kettle("test", starter, *lines).result["device"], "cuda:0")

    def test_a_ranked_run_is_a_board_score(self):
        run = self.kettle("leaderboard", ROOT / "submissions/vectorsum_v2/starter.cu")
        self.assertTrue(run.result["is_board_score"])
        self.assertIn("ranked score", run.out)

    def test_host_code_runs_on_the_cpu_and_says_so(self):
        run = self.kettle("test", ROOT / "submissions/vectorsum_v2/starter.cpp")
        self.assertEqual(run.result["device"], "cpu")
        self.assertIn("is host code", run.err)


if __name__ == "__main__":
    main_on_gpu()
