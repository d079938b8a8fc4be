"""Planted faults, and the tests of them that are the same on the CPU and on a GPU."""

import shlex

from kettle_testing import ROOT, SMALL, native_kernel, python_kernel

SUM = "data[0].sum(dtype=torch.float64).float()"
ADD = "a, b, out = data\n"
IMAGE = ("--case", "size: 100; seed: 1")
PRODUCT = ("--case", "m: 24; n: 40; k: 16; seed: 1")
NO_SEEDS = ("--seeds", "0")

# Each fails `kettle test` for this one cause: (code, words in the message or fix, board, body).
WRONG = [
    ("not-a-tensor", "does not look in the output buffer", "sort_v2", "data[1].zero_()"),
    ("not-a-tensor", "'tuple'", "histogram_v2", "return (data[1],)"),
    ("shape-mismatch", ".view([])", "vectorsum_v2", f"return {SUM}.view(1)"),
    ("shape-mismatch", "it is padded", "sort_v2", "return torch.cat([data[0].sort()[0]] * 2)"),
    ("non-finite", "infinite", "vectoradd_v2", ADD + "return (a + b) * 60000 / 60000"),
    ("unwritten-output", "never writes to the tensor", "sort_v2", "return data[1]"),
    (
        "unwritten-output",
        "tile of 1024",
        "prefixsum_v2",
        """
        out = torch.empty_like(data[0])
        whole = max(len(out) // 1024 * 1024, 1023)
        out[:whole] = data[0][:whole].cumsum(0)
        return out
        """,
    ),
    ("shifted", "1 place along dimension 0", "vectoradd_v2", ADD + "return (a + b).roll(1, 0)"),
    ("shifted", "3 places early", "sort_v2", "return data[0].sort()[0].roll(-3)"),
    (
        "shifted",
        "1 place late",
        "histogram_v2",
        "return torch.bincount(data[0], minlength=256).roll(1)",
    ),
    ("transposed", "dimensions 0 and 1", "vectoradd_v2", ADD + "return (a + b).t().contiguous()"),
    ("reversed", "reverse order", "sort_v2", "return data[0].sort(descending=True)[0]"),
    ("scaled", "1/2 times", "vectorsum_v2", f"return {SUM} / 2"),
    ("scaled", "is -1 times", "prefixsum_v2", "return -data[0].cumsum(0)"),
    ("scaled", "2 times", "histogram_v2", "return 2 * torch.bincount(data[0], minlength=256)"),
    (
        "tile-boundary",
        "first tile of 256",
        "prefixsum_v2",
        "return torch.cat([part.cumsum(0) for part in data[0].split(256)])",
    ),
    (
        "tile-boundary",
        "last whole tile of 512",
        "vectorsum_v2",
        "return data[0][: len(data[0]) // 512 * 512].double().sum().float()",
    ),
    (
        "rounding",
        "Against fp64",
        "vectorsum_v2",
        "return data[0].bfloat16().double().sum().float()",
    ),
    ("rounding", "wider type", "vectoradd_v2", ADD + "return (a.bfloat16() + b.bfloat16()).half()"),
    (
        "isolated-errors",
        "multiples of 200 apart",
        "sort_v2",
        "out = data[0].sort()[0]\nout[::200] = 0\nreturn out",
    ),
    ("unexplained", "No pattern fits", "vectoradd_v2", ADD + "return a - b"),
    ("wrong-order", "in another's place", "sort_v2", "return data[0]"),
    ("unexplained", "No pattern fits", "vectorsum_v2", "return data[0].abs().max()"),
]

# Each passes, or may, and `kettle check` has this to say: (code, severity, board, body, header).
WORRYING = [
    (
        "reads-uninitialised-output",
        "error",
        "vectorsum_v2",
        f"return torch.empty((), device=data[0].device).add_({SUM})",
        "",
    ),
    (
        "out-of-bounds-write",
        "error",
        "sort_v2",
        """
        out = data[1].copy_(data[0].sort()[0])
        if out.is_cpu:
            ctypes.c_float.from_address(out.data_ptr() + out.nbytes).value = 1
        else:
            write_at[(1,)](out, len(out))
        return out
        """,
        """
        import ctypes, triton, triton.language as tl
        @triton.jit
        def write_at(pointer, index):
            tl.store(pointer + index, 1.0)
        """,
    ),
    ("input-modified", "warning", "sort_v2", "return data[0].copy_(data[0].sort()[0])", ""),
    ("dtype-mismatch", "warning", "sort_v2", "return data[0].sort()[0].double()", ""),
    (
        "stale-result",
        "error",
        "sort_v2",
        "return seen.setdefault(data[0].data_ptr(), data[0].sort()[0])",
        "seen = {}",
    ),
    (
        "stale-result",
        "error",
        "vectorsum_v2",
        f"return seen.setdefault(data[0].shape, {SUM})",
        "seen = {}",
    ),
    (
        "stale-result",
        "error",
        "sort_v2",
        "return data[0][seen.setdefault(data[0].data_ptr(), data[0].argsort())]",
        "seen = {}",
    ),
    (
        "stale-result",
        "error",
        "sort_v2",
        "return data[0][seen.setdefault(data[0].shape, data[0].argsort())]",
        "seen = {}",
    ),
    (
        "remembered-result",
        "error",
        "sort_v2",
        """
        if not (seen and seen[0].equal(data[0])):
            seen[:] = data[0].clone(), data[0].sort()[0]
        return seen[1].clone()
        """,
        "seen = []",
    ),
    (
        "input-failure",
        "warning",
        "sort_v2",
        "return data[0].clamp(-1e5, None).sort()[0]",
        "",
    ),
    (
        "input-failure",
        "warning",
        "vectorsum_v2",
        "return data[0].view(-1, 2).sum(dtype=torch.float64).float()",
        "",
    ),
    (
        "nondeterministic",
        "warning",
        "vectorsum_v2",
        f"return {SUM} * (1 + 1e-6 * (next(calls) % 2))",
        "import itertools; calls = itertools.count()",
    ),
    (
        "unjoined-work",
        "error",
        "vectorsum_v2",
        f"""
        out = torch.zeros((), device=data[0].device)
        threading.Timer(0.03, lambda: out.copy_({SUM})).start()
        return out
        """,
        "import threading",
    ),
]

NATIVE_WRONG = [
    "shape-mismatch",
    "non-finite",
    "unwritten-output",
    "shifted",
    "transposed",
    "reversed",
    "scaled",
    "tile-boundary",
    "rounding",
    "isolated-errors",
    "unexplained",
]
NATIVE_WORRYING = {
    "reads-uninitialised-output": "error",
    "out-of-bounds-write": "error",
    "out-of-bounds-read": "error",
    "stale-result": "error",
    "input-modified": "warning",
    "nondeterministic": "warning",
}


class Findings:
    """Mixed into a `KettleTest`."""

    def native_fixture(self):
        name = "faulty.cu" if self.uses_gpu else "faulty.cpp"
        return self.write(f"../{name}", (ROOT / "tests/faulty/grayscale.cpp").read_text())

    def test_a_wrong_python_result_gets_its_cause(self):
        for code, words, board, body in WRONG:
            with self.subTest(body):
                file = self.write("kernel.py", python_kernel(body, board=board))
                run = self.kettle("test", file, expect=1 if code == "not-a-tensor" else 112)
                self.assertEqual(run.errors, [code], run.out)
                finding = run.finding(code)
                self.assertIn(words, finding["message"] + finding["fix"])
                self.assert_replays(run)

    def test_a_wrong_native_result_gets_its_cause(self):
        for code in NATIVE_WRONG:
            with self.subTest(code):
                run = self.kettle("test", self.native_fixture(), env={"FAULT": code}, expect=112)
                self.assertEqual(run.errors, [code], run.out)
                self.assert_replays(run, env={"FAULT": code})

    def test_probes_find_what_a_python_pass_hides(self):
        for code, severity, board, body, header in WORRYING:
            with self.subTest(body):
                file = self.write("kernel.py", python_kernel(body, header, board))
                run = self.kettle("check", file, *SMALL, *NO_SEEDS, expect=None)
                self.assertEqual(run.severities, {code: severity}, run.out)
                self.assertIn(run.code, (5, 112) if severity == "error" else (0,))
                self.assert_replays(run)

    def test_probes_find_what_a_native_pass_hides(self):
        for code, severity in NATIVE_WORRYING.items():
            with self.subTest(code):
                arguments = ("check", self.native_fixture(), *IMAGE, *NO_SEEDS)
                run = self.kettle(*arguments, env={"FAULT": code}, expect=None)
                self.assertEqual(run.severities, {code: severity}, run.out)
                self.assertIn(run.code, (5, 112) if severity == "error" else (0,))
                self.assert_replays(run, env={"FAULT": code})

    def test_a_native_result_of_another_kind_is_named(self):
        void = native_kernel("").replace("kettle::Tensor custom_kernel", "void custom_kernel")
        file = self.write("void.cu" if self.uses_gpu else "void.cpp", void)
        self.assertEqual(self.kettle("test", file, expect=1).errors, ["not-a-tensor"])
        run = self.run_native("return call.allocate<bool>({});", expect=None)
        self.assertEqual(run.errors, ["dtype-mismatch"], run.out)

    def test_a_matrix_stored_by_columns_is_transposed_whatever_its_shape(self):
        body = "return (data[0] @ data[1]).t().contiguous().view_as(data[2])"
        file = self.write("kernel.py", python_kernel(body, board="matmul_v2"))
        self.assertEqual(self.kettle("test", file, *PRODUCT, expect=112).errors, ["transposed"])

    def test_a_right_kernel_with_scratch_memory_gets_no_finding(self):
        header = "scratch = torch.empty(1 << 20, dtype=torch.float64, device='cuda')"
        body = "return scratch[: len(data[0])].copy_(data[0]).sum().float()"
        run = self.run_python(body, *SMALL, "--seeds", "20", header=header, mode="check")
        self.assertEqual(run.severities, {})
        self.assertEqual((run.result["seeds"]["tried"], run.result["seeds"]["risk"]), (20, 0))

    def test_a_thin_margin_is_a_warning(self):
        arguments = ("check", self.native_fixture(), *IMAGE, "--seeds", "3")
        run = self.kettle(*arguments, env={"FAULT": "thin-margin"})
        self.assertEqual(run.severities, {"thin-margin": "warning"})
        self.assertAlmostEqual(run.result["seeds"]["cases"][0]["worst_share"], 0.79, delta=0.02)
        self.assert_replays(run, env={"FAULT": "thin-margin"})

    def test_a_seed_that_fails_is_found_and_replays(self):
        # Right in the timed phases, whose many seeds would otherwise meet it first.
        header = "from kettle_host import job"
        body = f"return {SUM} * (1 + (not job.current.is_timed and data[0].mean() > 90))"
        run = self.run_python(body, *SMALL, "--seeds", "900", header=header, mode="check", expect=5)
        finding = run.finding("seed-failure")
        [case] = run.result["seeds"]["cases"]
        self.assertAlmostEqual(case["failure_rate"], 0.05, delta=0.02)
        self.assertGreater(case["failure_rate_high"], case["failure_rate"])
        self.kettle(*shlex.split(finding["replay"])[1:], expect=112)

    def test_a_seed_that_fails_only_after_other_calls_is_not_blamed(self):
        # Right for the first 250 calls of a process, which is all that a phase makes.
        header = "import itertools; calls = itertools.count()"
        body = f"return {SUM} * (1 + (next(calls) > 250))"
        run = self.run_python(body, *SMALL, "--seeds", "300", header=header, mode="check", expect=5)
        self.assertEqual(run.errors, ["nondeterministic"])
        self.assert_replays(run)
