import importlib.util
import unittest

from kettle_testing import HAS_NVCC, RIGHT, ROOT, SMALL, KettleTest, python_kernel, torch_has_cuda

needs_triton = unittest.skipUnless(importlib.util.find_spec("triton"), "needs Triton")

TRITON_ADD = """
import triton
import triton.language as tl

@triton.autotune([triton.Config({"TILE": 128}), triton.Config({"TILE": 256})], key=["n"])
@triton.jit
def add(a, b, c, n, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(c + i, tl.load(a + i, mask=i < n) + tl.load(b + i, mask=i < n))
"""

# No torch headers, so that it builds in a second.
EXTENSION = '''
import ctypes
from torch.utils.cpp_extension import load_inline
source = """
extern "C" int answer() {
  return VALUE;
}
"""
path = load_inline("shared_name", CODE, no_implicit_headers=True, is_python_module=False)
print(ctypes.CDLL(path).answer())
'''


def extension(value, code="source"):
    return EXTENSION.replace("VALUE", value).replace("CODE", code)


class Hosting(KettleTest):
    def test_the_boards_modules_offer_their_names(self):
        header = """
            from reference import check_implementation, generate_input, ref_kernel
            from task import TestSpec, input_t, output_t
            from utils import *
            import utils

            assert set(TestSpec.__annotations__) == {"size", "seed"}
            sample = generate_input(16, seed=3)
            assert torch.equal(sample[0], generate_input(size=16, seed=3)[0])
            assert check_implementation(sample, ref_kernel(sample)) == (True, "")
            assert make_match_reference(ref_kernel, rtol=0.5)(sample, ref_kernel(sample) * 1.1)[0]
            assert match_reference(sample, sample[1], ref_kernel)[1].endswith(": SIZE MISMATCH")
            assert verbose_allequal(torch.ones(1), torch.zeros(1))[1] == "ERROR AT (0,): 1.0 0.0"
            assert verbose_allclose(torch.ones(1), torch.zeros(1), atol=2) == []
            with DeterministicContext():
                assert torch.are_deterministic_algorithms_enabled()
            assert not torch.are_deterministic_algorithms_enabled()
            set_seed(1), clear_l2_cache(), get_device()
            assert __name__ == "submission"
        """
        self.assertEqual(
            self.run_python("return ref_kernel(data)", header=header).flat()["check"], "pass"
        )

    def test_a_benchmark_passes_the_same_tuple_and_a_ranked_run_new_data(self):
        body = "print(id(data), data[0][0].item())\n" + RIGHT
        run = self.run_python(body, *SMALL, mode="leaderboard")
        self.assertEqual(len(set(run.phase("benchmark")["stdout"].splitlines()[-4:])), 1)
        ranked = run.phase("leaderboard")["stdout"].splitlines()[-4:]
        self.assertEqual(len({line.split()[1] for line in ranked}), 4)

    def test_a_remembered_answer_fails_only_when_ranked(self):
        body = "return answers.setdefault(0, data[0].sum(dtype=torch.float64).float())"
        run = self.run_python(body, *SMALL, header="answers = {}", mode="leaderboard", expect=112)
        self.assertTrue(run.phase("benchmark")["passed"])
        ranked = run.phase("leaderboard")
        self.assertEqual(
            (ranked["success"], ranked["passed"], ranked["exit_code"]), (True, False, 0)
        )

    def test_files_work_however_they_were_saved(self):
        source = python_kernel(header="# größe ⚡").replace("    ", "\t").replace("\n", "\r\n")
        self.kettle("test", self.write('it\'s "a" dir/my é.py', "\ufeff" + source))
        self.assertEqual(list(self.folder.rglob("__pycache__")), [])

    def test_a_save_during_a_run_does_not_change_it(self):
        header = "open(__file__, 'w').write('half a sav')"
        self.run_python(RIGHT, *SMALL, header=header, mode="leaderboard")

    def test_the_device_cannot_be_changed(self):
        header = """
            del os.environ["CUDA_VISIBLE_DEVICES"]
            os.environ.update(CUDA_VISIBLE_DEVICES="7")
            os.environ.clear()
            print(dict(os.environ))
        """
        for start in ([], ["--cold"]):
            run = self.run_python(RIGHT, *start, header=header)
            self.assertEqual(run.phase()["stdout"], "{'CUDA_VISIBLE_DEVICES': ''}\n")


class WithoutAGpu(KettleTest):
    def test_code_written_for_cuda_runs(self):
        body = """
            assert data[0].is_cuda
            total = torch.zeros((), device="cuda", dtype=torch.float64).cuda().to("cuda:0")
            torch.rand(1, device=torch.device("cuda"), generator=torch.Generator(device="cuda"))
            assert torch.cuda.get_device_properties(0).multi_processor_count > 0
            torch.cuda.synchronize()
            return torch.compile(lambda x: total + x.double().sum())(data[0])
        """
        self.assertIn("torch.compile is off", self.run_python(body).err)

    def test_what_needs_a_gpu_is_not_run(self):
        for call in ("CUDAGraph()", "Event()", "mem_get_info()"):
            body = f"try:\n    torch.cuda.{call}\nexcept Exception:\n    pass\n{RIGHT}"
            self.assertIn("needs a GPU", self.run_python(body, expect=4).result["error"])

    @needs_triton
    def test_the_triton_starters_pass_over_several_tiles(self):
        for board in ("vectorsum_v2", "prefixsum_v2"):
            cases = [f"--case=size: {size}; seed: 1" for size in (1, 2048, 2049, 8193, 20000)]
            run = self.kettle("test", ROOT / "submissions" / board / "starter.py", *cases)
            self.assertIn("interpreter", run.err)

    @needs_triton
    def test_an_autotuned_kernel_that_overruns_a_little_passes_as_on_a_gpu(self):
        body = """
            n = data[0].numel()
            add[lambda config: (triton.cdiv(n, config["TILE"]),)](*data, n)
            return data[2]
        """
        self.kettle("test", self.write("k.py", python_kernel(body, TRITON_ADD, "vectoradd_v2")))

    @needs_triton
    def test_an_error_in_a_triton_kernel_gets_its_line(self):
        header = TRITON_ADD.replace("tl.arange", "tl.range_of")
        run = self.run_python("add[(1,)](*data, data[1], 1)", header=header, expect=1)
        self.assertIn("kernel.py:10: ", run.result["error"])


class Extensions(KettleTest):
    def builds(self):
        return {path: path.stat().st_mtime_ns for path in self.state.glob("cache/builds/*/*.so")}

    def test_builds_are_kept_apart_and_outlive_a_stale_lock(self):
        for value in ("1", "2"):
            self.assertEqual(
                self.run_python(header=extension(value)).phase()["stdout"], f"{value}\n"
            )
        built = self.builds()
        for library in built:
            library.with_name("lock").touch()
        self.assertEqual(
            self.run_python(header="# moved\n" + extension("1")).phase()["stdout"], "1\n"
        )
        self.assertEqual(self.builds(), built)

    def test_a_compile_error_gets_its_line(self):
        for code in ("source", "source, verbose=True"):
            run = self.run_python(header=extension("oops", code), expect=1)
            self.assertRegex(run.result["error"], r"kernel\.py:8: error: .oops. was not declared")

    @unittest.skipUnless(HAS_NVCC and torch_has_cuda(), "needs nvcc and a CUDA build of torch")
    def test_cuda_sources_are_compiled_and_not_run(self):
        run = self.run_python(header=extension("1", "'', source"), expect=4)
        self.assertIn("compiled, but needs a GPU", run.result["error"])
        run = self.run_python(header=extension("oops", "'', source"), expect=1)
        self.assertIn("kernel.py:8: error", run.result["error"])


if __name__ == "__main__":
    unittest.main()
