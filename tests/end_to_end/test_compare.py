import collections
import html.parser
import json
import subprocess
import unittest

from kettle_testing import (
    HAS_NVCC,
    RIGHT,
    ROOT,
    SMALL,
    KettleTest,
    native_kernel,
    python_kernel,
    slow,
)
from python_tasks import REFERENCE, TASK, UTILS
from timed_kernels import TWO_SIZES, native_sleeping, python_sleeping, sleeping_by_size

# On a busy CPU only a large difference is sure.
BRIEFLY = (*SMALL, "--budget=30", "--threshold=60%")


def outcomes(run):
    return [variant["outcome"] for variant in run.result["variants"]]


class Compare(KettleTest):
    def test_python_and_native_files_are_ranked_against_the_first(self):
        files = [
            self.write("a.py", python_sleeping(10)),
            self.write("b.cpp", native_sleeping(1)),
            self.write("c.cpp", native_sleeping(40)),
            self.write("d.py", python_sleeping(10).replace("#!POPCORN", "#")),
        ]
        run = self.kettle("compare", *files, *BRIEFLY, "--fail-if-slower", expect=6)
        self.assertEqual(outcomes(run), ["baseline", "faster", "slower", "same"])
        for variant in run.result["variants"]:
            self.assertLessEqual(variant["ratio_low"], variant["ratio"])
            self.assertLessEqual(variant["ratio"], variant["ratio_high"])
        self.assertRegex(run.out, r"c\.cpp is .*× slower than a\.py\.")

    def test_a_wrong_file_is_never_ranked_and_gives_the_exit_code(self):
        right = self.write("right.cpp", native_sleeping(1))
        wrong = self.write("wrong.cpp", native_kernel("return output;"))
        broken = self.write("broken.py", python_kernel("raise ValueError('oops')"))
        run = self.kettle("compare", right, wrong, broken, *BRIEFLY, expect=112)
        self.assertEqual(outcomes(run), ["baseline", "failed", "failed"])
        self.assertEqual(
            [v["score_s"] is None for v in run.result["variants"]], [False, True, True]
        )
        self.assertIn("SIZE MISMATCH", run.out)
        self.assertIn("wrong.cpp: error: shape-mismatch", run.out)
        self.assertEqual(run.result["variants"][1]["findings"][0], run.finding("shape-mismatch"))
        self.assert_replays(run)
        run = self.kettle("compare", broken, right, *BRIEFLY, expect=1)
        self.assertEqual(outcomes(run), ["failed", "unclear"])

    @slow
    def test_a_file_that_is_wrong_or_dies_only_when_timed_fails(self):
        for fault, code in [("return data[0][0]", 112), ("os._exit(3)", 1)]:
            body = f"if len(data[0]) > 5000:\n    {fault}\nreturn data[0].double().sum()"
            late = self.write("late.py", python_kernel(body))
            run = self.kettle("compare", late, late, expect=code)
            self.assertIn("on case 'size: 52428800", run.result["error"])

    def test_a_spent_budget_ends_the_rounds_and_each_case_is_reported(self):
        file = self.write("a.cpp", native_sleeping(1))
        cases = ["--case=size: 10; seed: 1", "--case=size: 1000; seed: 1"]
        run = self.kettle("compare", file, file, *cases, "--budget=1e-6")
        self.assertEqual(run.result["rounds"], 3)
        self.assertEqual([c["bytes"] for c in run.result["variants"][1]["cases"]], [44, 4004])
        self.assertIn("geomean", run.out)

    def test_each_case_has_an_outcome_and_the_one_to_gain_on_is_named(self):
        files = [
            self.write(f"{small}.py", sleeping_by_size(f"{small}", f"{large}"))
            for small, large in ((20, 2), (2, 6))
        ]
        run = self.kettle("compare", *files, *TWO_SIZES, "--threshold=30%")
        base, other = run.result["variants"]
        self.assertEqual([case["outcome"] for case in other["cases"]], ["faster", "slower"])
        self.assertEqual(base["source_hash"], run.result["source_hash"])
        self.assertNotEqual(other["source_hash"], base["source_hash"])
        self.assertRegex(run.out, r"But it is .* slower on 'size: 1000; seed: 1'")
        self.assertRegex(run.out, r"Most to gain in 2\.py: 'size: 1000; seed: 1', .* in 20\.py")

    @slow
    def test_no_process_holds_a_case_while_another_case_is_made(self):
        header = """
        import weakref
        def note(text):
            with open("log", "a") as log:
                print(text, file=log)
        """
        body = f"""
        if not hasattr(data[0], "seen"):
            data[0].seen = weakref.finalize(data[0].untyped_storage(), note, -len(data[0]))
            note(len(data[0]))
        {RIGHT}
        """
        file = self.write("k.py", python_kernel(body, header))
        self.kettle("compare", file, file, "--all-cases", "--budget=1e-6")
        held = collections.Counter()
        for size in map(int, (self.folder / "log").read_text().split()):
            held[abs(size)] += 1 if size > 0 else -1
            self.assertLessEqual(sum(size > 5000 for size in +held), 1, held)
        self.assertEqual(sum(size > 5000 for size in held), 6)

    def test_each_process_makes_its_inputs_again_between_rounds(self):
        body = f"""
        if hasattr(data[0], "seen"):
            time.sleep(0.04)
        else:
            data[0].seen = True
            print(os.getpid(), file=open("log", "a"), flush=True)
        {RIGHT}
        """
        file = self.write("k.py", python_kernel(body, "import os"))
        self.kettle("compare", file, file, *SMALL, "--budget=1e-6")
        inputs = collections.Counter((self.folder / "log").read_text().split())
        self.assertEqual(len(inputs), 4)
        self.assertGreater(min(inputs.values()), 1)

    def test_only_one_process_of_each_file_runs_a_graph_boards_checker(self):
        self.write("task.yml", TASK.format(dialect="helion"))
        self.write("utils.py", UTILS)
        noting = '    print(os.getpid(), file=open("{}", "a"), flush=True)\n    if not isinstance('
        reference = REFERENCE.replace("    if not isinstance(", noting.format(self.folder / "log"))
        self.write("reference.py", "import os\n" + reference)
        file = self.write("k.py", "from reference import ref_kernel as custom_kernel")
        run = self.kettle("compare", file, file, "--task=task.yml", "--budget=1e-6")
        self.assertEqual(len(run.result["variants"][1]["cases"]), 2)
        self.assertEqual(len(set((self.folder / "log").read_text().split())), 2)

    def test_the_ranked_protocol_makes_new_inputs_and_checks_each_sample(self):
        body = "return kept.setdefault(len(data[0]), data[0].double().sum())"
        files = [self.write("a.py", python_kernel())]
        files.append(self.write("b.py", python_kernel(body, "kept = {}")))
        self.kettle("compare", *files, *BRIEFLY)
        run = self.kettle("compare", *files, *BRIEFLY, "--ranked", expect=112)
        self.assertEqual((outcomes(run)[1], run.errors), ("failed", ["stale-result"]))

    def test_a_git_revision_comes_with_its_headers_and_changes_nothing(self):
        def git(*arguments):
            command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
            return subprocess.check_output(command, cwd=self.folder, text=True)

        source = '#include "../nap.h"\n' + native_sleeping("NAP")
        file = self.write("k/kernel.cpp", source)
        self.write("nap.h", "#define NAP 20\n")
        git("init", "-q")
        git("add", ".")
        git("commit", "-qm", "slow")
        self.write("nap.h", "#define NAP 1\n")
        run = self.kettle("compare", f"{file}@HEAD@{{0}}", file, *BRIEFLY)
        self.assertEqual(outcomes(run), ["baseline", "faster"])
        self.assertEqual(git("status", "--short", "-uno"), " M nap.h\n")
        for name in (f"{file}@nowhere", "k/other.cpp@HEAD"):
            self.assertIn(f"cannot read {name}", self.kettle("compare", name, file, expect=2).err)

    def test_files_of_different_boards_are_refused(self):
        files = [self.write(f"{b}.py", python_kernel(board=b)) for b in ("sort_v2", "matmul_v2")]
        self.assertIn("different boards", self.kettle("compare", *files, expect=2).err)


class Profile(KettleTest):
    def test_on_a_cpu_it_times_the_call_and_says_what_needs_a_gpu(self):
        run = self.kettle("profile", self.write("k.py", python_kernel()), *SMALL)
        self.assertGreater(run.result["score_s"], 0)
        self.assertIn("need a GPU", run.result["unchecked"][0])
        self.assertIn(
            "machine code: a Python", self.kettle("profile", "k.py", *SMALL, "--sass").out
        )
        self.assertIn("a GPU", self.kettle("profile", "k.py", "--ncu", expect=2).err)

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_without_a_gpu_it_still_shows_resources_and_machine_code(self):
        header = """
        __global__ void spills(float* p, int i) {
          __shared__ float tile[2048];
          float own[64];
          for (int j = 0; j < 64; ++j) own[j] = tile[j] = p[j];
          __syncthreads();
          *p = own[i] + tile[i];
        }"""
        file = self.write("k.cu", native_kernel("return output;", header))
        run = self.kettle("profile", file, "--sass", expect=4)
        if "cuobjdump" in "".join(run.result["unchecked"]):
            self.skipTest("needs cuobjdump")
        [kernel] = run.result["kernels"]
        self.assertEqual((kernel["name"], kernel["spill_bytes"]), ("spills(float*, int)", 256))
        self.assertGreaterEqual(kernel["shared_bytes"], 8192)
        self.assertRegex(run.out, r"\n  [0-9a-f]{4}  BAR\.SYNC")


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


class Reports(KettleTest):
    def test_names_and_output_stay_text_and_nothing_is_fetched(self):
        markup = "<img src=x onerror='y'>"
        body = f"print({markup!r} * 2)\nreturn data[0].sort()[0].flip(0)"
        file = self.write(f"{markup}.py", python_kernel(body, board="sort_v2"))
        self.kettle("test", file, *SMALL, "--html=page.html", expect=112)
        page = Page(self.folder / "page.html")
        for words in (f"{markup}.py", markup * 2, "reversed", "#" * 60):
            self.assertIn(words, page.text)
        self.assertFalse(page.tags & {"img", "script", "link"})
        self.assertFalse(page.attributes & {"src", "href", "onerror"})

    def test_saved_results_make_one_page_with_charts(self):
        file = self.write("<b>.cpp", native_sleeping(1))
        cases = ["--case=size: 10; seed: 1", "--case=size: 1000; seed: 1"]
        for name, *arguments in [("benchmark", file), ("compare", file, file, "--budget=0.1")]:
            self.kettle(name, *arguments, *cases, f"--json={name}.json", with_json=False)
        self.kettle("report", "benchmark.json", "compare.json", with_json=False)
        page = Page(self.folder / "report.html")
        for words in ("Time against size", "Samples", "Variants", "<b>.cpp ("):
            self.assertIn(words, page.text)
        self.assertLessEqual({"svg", "rect", "circle"}, page.tags)

    def test_a_file_that_is_no_result_is_refused(self):
        for content in [
            "",
            "[]",
            '{"schema": 2, "verdict": "pass"}',
            '{"schema": 1, "verdict": 1, "variants": [3]}',
        ]:
            run = self.kettle("report", self.write("r.json", content), expect=2, with_json=False)
            self.assertIn("r.json: ", run.err)
        self.assertFalse((self.folder / "report.html").exists())

    def test_google_benchmarks_json_has_each_sample_and_the_mean(self):
        starter = ROOT / "submissions/vectorsum_v2/starter.cpp"
        run = self.kettle("benchmark", starter, *SMALL, "--benchmark-out=gb.json")
        document = json.loads((self.folder / "gb.json").read_text())
        *samples, mean, _ = document["benchmarks"]
        self.assertIn("num_cpus", document["context"])
        self.assertEqual(len(samples), int(run.flat("benchmark")["benchmark.0.runs"]))
        self.assertEqual(mean["name"], "vectorsum_v2/size:1000/seed:1_mean")
        self.assertAlmostEqual(mean["real_time"], run.result["score_s"] * 1e9, delta=1e-3)


if __name__ == "__main__":
    unittest.main()
