"""`check` builds a Python file for the board's GPU, and calls it on cases that it cannot run."""

import unittest

from kettle_testing import HAS_NVCC, ROOT, KettleTest, python_kernel, slow, torch_has_cuda
from python_tasks import TASK, UTILS

ADD = """
import triton
import triton.language as tl

@triton.jit
def widen(x):
    return x.to(tl.float32)

{decorator}
@triton.jit
def add(a, b, out, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = widen(tl.load(a + at, mask=at < count)) + widen(tl.load(b + at, mask=at < count))
    {more}
    tl.store(out + at, total, mask=at < count)
"""
LAUNCH = "add[{grid}](a, b, out, a.numel(), {options})"
# Each operand takes 128 KiB of shared memory, which an H100 has and an L4 has not.
WIDE_DOT = """
@triton.jit
def product(a, out):
    at = tl.arange(0, 32)[:, None] * 2048 + tl.arange(0, 2048)[None, :]
    square = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tl.store(out + square, tl.dot(tl.load(a + at), tl.trans(tl.load(out + at))))
"""
REFERENCE = """
import torch

def generate_input(n, seed):
    a, b = torch.rand(2, n, device="cuda").half()
    return a, b, torch.empty_like(a)

def check_implementation(data, output):
    return torch.equal(output, data[0] + data[1]), ""
"""


class DryRuns(KettleTest):
    dialect = "pmpp2"
    limits = ""

    def check(self, body, *arguments, header="", **options):
        """The body's first line is line 6 if there is no header."""
        task = TASK.format(dialect=self.dialect).replace("n: 3000", "n: 16384")
        self.write("task.yml", f"{task}gpus: [B200, H100, A100, L4]\n{self.limits}")
        self.write("reference.py", REFERENCE)
        self.write("utils.py", UTILS)
        body = f"a, b, out = data\n{body}\nreturn torch.add(a, b, out=out)"
        file = self.write("k.py", python_kernel(body, header, board="mine"))
        return self.kettle("check", file, "--task=task.yml", "--seeds=0", *arguments, **options)

    def on_ranked_case(self, statement, *arguments, **options):
        return self.check(f"if len(a) == 16384:\n    {statement}", *arguments, **options)

    def unchecked(self, run):
        return "\n".join(run.result["unchecked"])


class Triton(DryRuns):
    def launch(self, options="1024", grid="(1,)", decorator="", more="", **rest):
        header = ADD.format(decorator=decorator, more=more)
        return self.on_ranked_case(LAUNCH.format(grid=grid, options=options), header=header, **rest)

    def test_a_kernel_that_only_the_ranked_case_launches_is_built(self):
        run = self.launch()
        self.assertIn("all its device code builds for H100", run.result["proof"])
        self.assertEqual(run.out.splitlines()[-1], run.result["proof"])

    def test_what_the_compiler_or_the_launch_refuses_fails_with_its_case_and_line(self):
        for words, options in [
            ("power of 2", {"options": "1024, num_warps=3"}),
            ("power of 2", {"options": "1000"}),
            ("threads", {"options": "1024, num_warps=64"}),
            ("over CUDA's limit", {"grid": "(1, 65536)"}),
            ("Loop-carried", {"more": "for i in range(count): total = total.to(tl.float16)"}),
        ]:
            with self.subTest(words):
                error = self.launch(**options, expect=1).result["error"]
                self.assertRegex(error, r"for H100, on the case 'n: 16384.*k\.py:\d+: ")
                self.assertIn(words, error)

    def test_shared_memory_is_the_targets(self):
        header = ADD.format(decorator="", more="") + WIDE_DOT
        run = self.on_ranked_case("product[(1,)](a, out)", header=header)
        self.assertIn("1 of its 3 kernels and extensions build for H100", run.result["proof"])
        self.assertRegex(self.unchecked(run), r"none was reached: widen \(line 8\), add")
        run = self.on_ranked_case("product[(1,)](a, out)", "--gpu=L4", header=header, expect=1)
        self.assertIn("Hardware limit: 101376", run.result["error"])

    def test_an_autotuner_passes_over_only_what_the_boards_would(self):
        tuned = "@triton.autotune([triton.Config({'BLOCK': 64}, num_warps=w) for w in %s], [])"
        self.launch("", decorator=tuned % [64, 4])
        self.launch("", decorator=tuned % [4, 3], expect=1)

    def test_a_launch_is_found_inside_its_own_graph_and_behind_a_wrong_result(self):
        header = ADD.format(decorator="", more="")
        launch = LAUNCH.format(grid="(1,)", options="1024, num_warps=3")
        captured = f"with torch.cuda.graph(torch.cuda.CUDAGraph()): {launch}"
        for body in (captured, f"{launch}\nreturn a"):
            self.assertIn("power of 2", self.check(body, header=header, expect=1).result["error"])

    def test_nothing_is_blamed_after_a_guess(self):
        launch = LAUNCH.format(grid="(1,)", options="1024, num_warps=3")
        run = self.check(f"if not a.any():\n    {launch}", header=ADD.format(decorator="", more=""))
        self.assertIn("depends on a value that it reads on line", self.unchecked(run))
        self.assertRegex(run.result["proof"], "not proven: its path.*that it builds for H100")


class Python(DryRuns):
    def test_its_own_errors_on_a_ranked_shape_are_found(self):
        for statement, words in [
            ("{127: 4}[len(a)]", "KeyError: 16384"),
            ("assert len(a) < 9000", "AssertionError"),
            ("{}[torch.geqrf(a.float().view(2, -1, 4))[1].numel()]", "KeyError: 8"),
            ("a.view(1000, -1)", "shape '[1000, -1]' is invalid"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.on_ranked_case(statement, expect=1).result["error"])

    def test_what_only_the_stand_ins_lack_is_named_and_not_blamed(self):
        for statement, words in [
            ("torch.cuda.Event()", "torch.cuda.Event"),
            ("torch.cuda.get_device_properties(0).uuid", "uuid"),
            ("a[a > 0]", "a size depends on the data"),
            ("while not a.any(): pass", "20,000 torch operations"),
            ("import ctypes; assert ctypes.c_void_p(a.data_ptr()).value", "AssertionError"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.unchecked(self.on_ranked_case(statement)))

    def test_it_sees_the_gpu_that_it_is_for(self):
        asks = "assert (a.device.type, torch.cuda.get_device_capability()) == ('cuda', (10, 0))"
        self.on_ranked_case(asks, "--gpu=B200")
        self.on_ranked_case(asks, "--gpu=A100", expect=1)

    def test_each_built_in_boards_inputs_can_be_made_without_data(self):
        header = "if not torch.cuda.is_available(): torch.cuda.Event()"
        for board in (folder.name for folder in ROOT.glob("task_specs/*_v2")):
            file = self.write("k.py", python_kernel("raise KeyError(len(data))", header, board))
            self.assertRegex(self.kettle("check", file, expect=1).result["error"], "KeyError: [23]")

    def test_a_slow_interpreter_is_no_timeout(self):
        header = ADD.format(decorator="", more="")
        launch = LAUNCH.format(grid="(1 << 30,)", options="1024")
        self.limits = "test_timeout: 2"
        run = self.check(launch, header=header, expect=4)
        self.assertIn("all its device code builds", run.result["proof"])
        self.check(launch, "--timeout=2", header=header, expect=114)

    def test_a_test_that_fails_only_for_lack_of_a_gpu_is_not_run(self):
        for body, code in [
            ("assert data[0].device.type == 'cuda'", 4),
            ("if not torch.cuda.is_available(): raise ValueError('needs a GPU')", 4),
            ("if data[0].sum(): raise RuntimeError('Expected CUDA tensor')", 4),
            ("assert data[0].dim() == 2, 'for the GPU'", 1),
            ("assert not data[0].sum()", 1),
        ]:
            with self.subTest(body):
                self.run_python(body, expect=code)


class Graphs(DryRuns):
    dialect = "helion"

    @slow
    def test_a_call_that_waits_for_the_gpu_cannot_be_captured(self):
        for body, words in [
            ("a.max().item()", "reads a value"),
            ("if a.any(): pass", "reads a value"),
            ("a.tolist()", "reads a value"),
            ("a[a > 0]", "size depends on the data"),
            ("a.nonzero()", "size depends on the data"),
            ("torch.tensor([1, 2], device='cuda')", "copies a tensor from the host"),
            ("torch.cuda.synchronize()", "waits for the GPU"),
        ]:
            with self.subTest(body):
                finding = self.check(body, expect=5).finding("uncapturable")
                self.assertEqual(finding["line"], 6)
                self.assertIn(words, finding["message"])

    def test_what_a_graph_can_hold_or_the_warm_up_has_done_is_no_fault(self):
        body = """
if not TABLE: TABLE.append(torch.tensor([1, 2], device="cuda"))
copy = torch.where(a > 0, a, 0.0) * torch.tensor(2.0)
copy[0] = 1
copy[copy > 1] = 0"""
        self.assertEqual(self.check(body, header="TABLE = []").errors, [])


@unittest.skipUnless(HAS_NVCC and torch_has_cuda(), "needs nvcc, and a torch with CUDA")
class Extensions(DryRuns):
    def build(self, source, *arguments, flags=(), **options):
        header = f"""
from torch.utils.cpp_extension import load_inline
load_inline("own", "", '''{source}''', is_python_module=False, no_implicit_headers=True,
            extra_cuda_cflags={list(flags)})"""
        return self.check("", *arguments, header=header, **options)

    def test_it_is_built_for_the_target_with_its_own_flags(self):
        source = '__global__ void k() { asm("tcgen05.fence::after_thread_sync;"); }'
        run = self.build(source, "--gpu=B200", expect=1)
        self.assertIn("not supported on .target 'sm_100'", run.result["error"])
        flags = ["-gencode=arch=compute_100a,code=sm_100a"]
        run = self.build(source, "--gpu=B200", flags=flags, expect=4)
        self.assertIn("all its device code builds for B200", run.result["proof"])

    def test_a_function_that_nothing_defines_fails_as_it_loads(self):
        run = self.build("int missing(); int call() { return missing(); }", expect=1)
        self.assertIn("undefined symbol", run.result["error"] + run.out)

    def test_a_header_that_only_the_board_has_is_not_run(self):
        run = self.build("#include <cufftdx.hpp>", expect=4)
        self.assertIn("The board has it", run.result["error"])
        self.assertEqual(
            self.build("#include <nowhere/x.h>", expect=1).errors, ["missing-dependency"]
        )


if __name__ == "__main__":
    unittest.main()
