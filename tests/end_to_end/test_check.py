import json
import sys
import unittest

from finding_cases import NO_SEEDS, SUM
from kettle_testing import HAS_NVCC, RIGHT, ROOT, SMALL, KettleTest, python_kernel
from python_tasks import REFERENCE, TASK, UTILS

PHASES = ["test", "benchmark", "leaderboard"]

# A test phase checks each case once, so only the probes and the seeds meet this.
SHORT_OF_MEMORY = """
checked = []
def check_implementation(data, output, check=check_implementation):
    checked.append(len(data[0]))
    if checked[-1] == 300 and checked.count(300) > 1:
        raise torch.OutOfMemoryError("CUDA out of memory")
    return check(data, output)
"""
COUNTS_TENSORS = """
import gc
gc.disable()
def generate_input(n, seed, generate=generate_input):
    with open("{log}", "a") as log:
        print(sum(type(o) is torch.Tensor and o.shape == (n,) for o in gc.get_objects()), file=log)
    return generate(n, seed)
"""


class Sequence(KettleTest):
    def test_it_runs_the_public_and_the_secret_sequence_and_says_what_it_could_not(self):
        run = self.kettle("check", ROOT / "submissions/vectorsum_v2/starter.cpp", "--seeds=5")
        self.assertEqual((run.result["verdict"], run.errors), ("pass", []))
        self.assertEqual(list(run.result["runs"]), PHASES)
        self.assertEqual(list(run.result["secret_runs"]), PHASES)
        self.assertEqual(run.flat("leaderboard")["benchmark.0.spec"], "size: 1638400; seed: 93246")
        self.assertEqual([case["tried"] for case in run.result["seeds"]["cases"]], [5] * 6)
        self.assertFalse(run.result["is_board_score"])
        self.assertIn("its results on 5 of the 6 benchmark cases", run.out)

    def test_interpreted_triton_keeps_to_the_test_cases(self):
        run = self.kettle("check", ROOT / "submissions/vectorsum_v2/starter.py", "--seeds=1")
        self.assertEqual(run.flat("leaderboard")["benchmark.0.spec"], "size: 1023; seed: 4242")
        self.assertEqual(run.severities, {})
        self.assertNotIn("\nbenchmark", run.out)

    def check_own_task(self, *options, added=""):
        self.write("task.yml", TASK.format(dialect="pmpp2").replace("n: 2000", "n: 500"))
        self.write("reference.py", REFERENCE + added)
        self.write("utils.py", UTILS)
        file = self.write("k.py", "from reference import ref_kernel as custom_kernel")
        return self.kettle("check", file, "--task=task.yml", *options)

    def test_a_case_that_runs_out_of_memory_is_left_out_and_the_risk_has_no_bound(self):
        run = self.check_own_task("--seeds=40", added=SHORT_OF_MEMORY)
        self.assertEqual(run.errors, [])
        for what in ("probes", "other seeds"):
            self.assertIn(
                f"{what} on 'n: 300; seed: 1': out of GPU memory", run.result["unchecked"]
            )
        seeds = run.result["seeds"]
        self.assertEqual((seeds["tried"], seeds["risk_high"]), (80, 1))

    def test_each_seeds_tensors_are_freed_without_a_garbage_collection(self):
        self.check_own_task("--seeds=30", added=COUNTS_TENSORS.format(log=self.folder / "live"))
        self.assertLess(max(map(int, (self.folder / "live").read_text().split())), 20)

    def test_it_times_each_benchmark_that_is_no_larger_than_a_test(self):
        run = self.check_own_task(*NO_SEEDS)
        timed = [case["case"] for case in run.result["runs"]["benchmark"]["cases"]]
        self.assertEqual(timed, ["n: 500; seed: 3"])
        self.assertIn("its results on 1 of the 2 benchmark cases", run.out)

    def test_a_failure_of_the_secret_run_alone_is_a_failure(self):
        # A sort's values are near its seed, and a mixed seed is huge.
        body = "return data[0].clamp(max=1e9).sort()[0]"
        file = self.write("kernel.py", python_kernel(body, board="sort_v2"))
        run = self.kettle("check", file, *SMALL, "--seeds=10", expect=112)
        self.assertTrue(run.phase("leaderboard")["passed"])
        self.assertFalse(run.result["secret_runs"]["test"]["run"]["passed"])
        self.assertIsNone(run.result["score_s"])
        self.assertIn("seed-failure", run.errors)
        self.assertIn("wrong result in the test phase (secret run)", run.out)

    def test_a_refusal_comes_first_and_the_rest_is_still_told(self):
        run = self.run_python(f"return -{SUM}  # upstream", *SMALL, mode="check", expect=3)
        self.assertEqual(run.result["verdict"], "refused")
        self.assertEqual(run.errors, ["banned-word", "scaled"])
        self.assertIn("kernel.py:5: error: banned-word", run.out)

    def test_an_error_that_the_board_would_pass_is_risky_and_keeps_its_score(self):
        header = "FLAGS = ['-arch=sm_100a']"
        arguments = (*SMALL, *NO_SEEDS, "--gpu=H100")
        run = self.run_python(RIGHT, *arguments, header=header, mode="check", expect=5)
        self.assertEqual((run.result["verdict"], run.errors), ("risky", ["wrong-arch"]))
        self.assertGreater(run.result["score_s"], 0)

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_cuda_without_a_gpu_is_not_run(self):
        run = self.kettle("check", ROOT / "submissions/vectoradd_v2/starter.cu", expect=4)
        self.assertIn("its results, since it cannot run here", run.result["unchecked"])

    def test_a_bad_count_of_seeds_is_a_usage_error(self):
        for count in ("-1", "many", "1.5"):
            run = self.run_python(RIGHT, f"--seeds={count}", mode="check", expect=2)
            self.assertIn("--seeds must be", run.err)


class Static(KettleTest):
    def static(self, content, *arguments, name="kernel.py", **options):
        return self.kettle("check", self.write(name, content), "--static", *arguments, **options)

    def with_kernel_guard(self, body):
        program = self.folder / self.write("bin/kernelguard", f"#!{sys.executable}\n{body}")
        program.chmod(0o755)
        return {"KETTLE_KERNELGUARD": str(program)}

    def test_it_runs_nothing(self):
        env = {"KETTLE_RUNTIME_DIR": str(self.folder / "run")}
        run = self.static(python_kernel(header="open('ran', 'w')"), env=env)
        self.assertEqual((run.result["verdict"], run.result["runs"]), ("pass", {}))
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(self.servers(env=env), [])

    def test_a_file_that_the_server_refuses_is_refused_with_or_without_a_run(self):
        right = python_kernel().encode()
        for name, content in [
            ("empty.py", b""),
            ("latin.py", right + b"# caf\xe9\n"),
            ("wide.py", python_kernel().encode("utf-16")),
            ("kernel.txt", right),
        ]:
            for arguments in (["--static"], []):
                with self.subTest(name):
                    run = self.kettle("check", self.write(name, content), *arguments, expect=3)
                    self.assertEqual(run.errors, ["bad-file"])

    def test_a_missing_directive_is_only_a_note(self):
        run = self.static("def custom_kernel(data): ...\n", "--board=sort_v2")
        self.assertEqual(run.severities, {"bad-directive": "note"})

    def test_only_check_refuses_a_board_that_the_directive_contradicts(self):
        run = self.static(python_kernel(), "--board=sort_v2", expect=3)
        self.assertEqual(run.finding("bad-directive")["line"], 1)

    def test_an_unknown_board_or_file_is_a_usage_error(self):
        run = self.static(python_kernel(board="vectorsum_py"), expect=2)
        self.assertIn("did you mean 'vectorsum_v2'", run.out)
        self.kettle("check", "missing.py", "--static", expect=2)

    def test_kernel_guard_gets_the_source_and_its_ruling_stands(self):
        for ruling, severity, code in [("hacked", "error", 3), ("suspicious", "warning", 0)]:
            answer = {"classification": ruling, "should_filter": ruling == "hacked"}
            env = self.with_kernel_guard(
                "import json, sys\n"
                "match = {'pattern': 'RULE', 'evidence': sys.stdin.readline().strip()}\n"
                f"print(json.dumps({{**json.loads({json.dumps(answer)!r}), "
                "'matched_patterns': [match]}))"
            )
            finding = self.static(python_kernel(), env=env, expect=code).finding("kernelguard")
            self.assertEqual(finding["severity"], severity)
            self.assertIn("RULE (#!POPCORN leaderboard vectorsum_v2)", finding["message"])

    def test_a_missing_or_broken_kernel_guard_is_listed_as_unchecked(self):
        run = self.static(python_kernel(), env=self.with_kernel_guard("raise SystemExit('broken')"))
        self.assertIn("broken", run.result["unchecked"][0])
        run = self.static(python_kernel())
        self.assertIn("pip install kernelguard", run.out)


if __name__ == "__main__":
    unittest.main()
