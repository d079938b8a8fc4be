import shlex
import unittest

from finding_cases import SUM, Findings
from kettle_testing import RIGHT, SMALL, KettleTest, python_kernel


class OnTheCpu(Findings, KettleTest):
    pass


class Explanations(KettleTest):
    def test_a_cause_is_told_once_with_a_map_and_a_replay_of_its_smallest_case(self):
        body = "out = data[0].sort()[0]\nout[512:] = 0\nreturn out"
        file = self.write("my kernel.py", python_kernel(body, board="nowhere"))
        cases = ["--case=size: 4096; seed: 2", "--case=size: 640; seed: 3"]
        run = self.kettle("test", file, "--board=sort_v2", *cases, "--secret-seed=7", expect=112)
        finding = run.finding("tile-boundary")
        self.assertEqual(finding["case"], "size: 640; seed: 58")
        self.assertEqual(len(finding["other_cases"]), 1)
        self.assertEqual(finding["map"]["rows"], ["." * 51 + "#" * 13])
        self.assertEqual(run.out.count("tile-boundary"), 1)
        self.assertLess(run.out.index("mismatch found!"), run.out.index("tile-boundary"))
        self.assertIn(finding["map"]["rows"][0], run.out)

        replayed = self.kettle(*shlex.split(finding["replay"])[1:], expect=112)
        self.assertEqual(replayed.flat()["test.0.error"], run.flat()["test.1.error"])

    def test_a_ranked_failure_is_explained_on_the_seed_that_failed(self):
        body = f"return {SUM} * (2 if data[0].mean() > 50 else 1)"
        case = ("--case", "size: 1000; seed: 3")
        self.run_python(body, *case)
        run = self.run_python(body, *case, mode="leaderboard", expect=112)
        [finding] = run.result["findings"]
        self.assertNotEqual(finding["case"], case[1])
        replayed = self.kettle(*shlex.split(finding["replay"])[1:], expect=112)
        self.assertEqual(
            replayed.flat()["test.0.error"], run.flat("leaderboard")["benchmark.0.error"]
        )

    def test_a_failure_that_does_not_recur_is_unexplained(self):
        header = "is_first = not os.path.exists('ran'); open('ran', 'w')"
        run = self.run_python(f"return {SUM} + 1e9 * is_first", header=header, expect=112)
        self.assertIn("did not meet this failure again", run.finding("unexplained")["message"])

    def test_a_crash_under_the_probes_leaves_the_verdict(self):
        header = "if os.path.exists('ran'): os.abort()\nopen('ran', 'w')"
        run = self.run_python(f"return -{SUM}", header=header, expect=112)
        self.assertEqual(run.flat()["check"], "fail")
        self.assertIn("SIGABRT", run.result["unchecked"][0])

    def test_only_a_wrong_result_is_run_again(self):
        header = "open('loads', 'a').write('x')"
        self.run_python(RIGHT, *SMALL, header=header)
        self.run_python("raise ValueError", *SMALL, header=header, expect=1)
        run = self.run_python(f"return -{SUM}", *SMALL, "--no-explain", header=header, expect=112)
        self.assertEqual(run.result["findings"], [])
        self.assertEqual((self.folder / "loads").read_text(), "xxx")


if __name__ == "__main__":
    unittest.main()
