"""The shortcuts that need a GPU give what a cold run does."""

from kettle_testing import SMALL, KettleTest, main_on_gpu
from python_tasks import TASK, UTILS

CUDA = """
template <typename T>
__global__ void total(const T* x, long n, float* out) {{
  double sum = 0;
  for (long i = 0; i < n; ++i) sum += float(x[i]);
  *out = sum * {factor};
}}
torch::Tensor run(torch::Tensor x, torch::Tensor out) {{
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "run", [&] {{
    total<<<1, 1>>>(x.data_ptr<scalar_t>(), x.numel(), out.data_ptr<float>());
  }});
  return out[0];
}}
"""
LOAD = """
from torch.utils.cpp_extension import load_inline
module = load_inline("total", "torch::Tensor run(torch::Tensor, torch::Tensor);", {cuda!r},
                     functions=["run"])
"""

REFERENCE = """
import torch
def generate_input(n, seed):
    {seeding}
    draw = lambda: torch.distributions.Cauchy(1, 2).sample((2048, 1024))
    return draw().to(device="cuda", dtype=torch.float32), draw()[0], draw(), n
def check_implementation(data, output):
    return torch.equal(output, data[0] + 1), ""
"""
SHOWS_DRAWS = """
def custom_kernel(data):
    x, row, whole, n = data
    print(x.device, row.device, whole.device, type(whole).__name__, tuple(whole.shape))
    print(*(round(x.quantile(q).item()) for q in (0.25, 0.5, 0.75)), x[0, 0].item())
    return x + 1
"""
AUTOTUNED = """
import os, torch, triton, triton.language as tl
def note(cache_hit, **rest):
    if not cache_hit:
        print(os.getpid(), file=open({log!r}, "a"), flush=True)
triton.knobs.compilation.listener = note

@triton.autotune([triton.Config(dict(block=b)) for b in (128, 256, 512, 1024)], key=[])
@triton.jit
def add(x, out, block: tl.constexpr, n: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + at, tl.load(x + at) + {one})

def custom_kernel(data):
    out = torch.empty_like(data[0])
    add[lambda meta: (out.numel() // meta["block"],)](data[0], out, n=data[3])
    return out
"""


class Shortcuts(KettleTest):
    uses_gpu = True

    def test_the_edited_kernel_is_the_one_that_runs(self):
        for factor, code in (2, 112), (1, 0), (3, 112):
            header = LOAD.format(cuda=CUDA.format(factor=factor))
            run = self.run_python("return module.run(*data)", *SMALL, header=header, expect=code)
            self.assertEqual(run.result["notices"], [])
        self.assertEqual(len(list(self.state.glob("cache/builds/*/name"))), 2)

    def on_task(self, kernel, *arguments, seeding="", command="test", **options):
        self.write("task/task.yml", TASK.format(dialect="trimul"))
        self.write("task/utils.py", UTILS)
        self.write("task/reference.py", REFERENCE.format(seeding=seeding))
        return self.kettle(
            command, self.write("k.py", kernel), "--task", "task", *arguments, **options
        )

    def test_unseeded_draws_are_new_each_time_and_seeded_ones_are_the_cpus(self):
        first, second = (self.on_task(SHOWS_DRAWS).phase()["stdout"] for _ in range(2))
        self.assertIn("cuda:0 cpu cpu Tensor (2048, 1024)\n-1 1 3 ", first)
        self.assertNotEqual(first, second)
        warm, cold = (
            self.on_task(SHOWS_DRAWS, *way, seeding="torch.manual_seed(seed)")
            for way in ([], ["--cold"])
        )
        self.assertEqual(warm.phase()["stdout"], cold.phase()["stdout"])

    def test_only_a_run_for_a_score_waits_for_the_cpus_draws(self):
        says_where = "print(type(torch.distributions.Cauchy(1, 2).sample((1 << 20,))).__name__)"
        kernel = "def custom_kernel(data):\n    return data[0] + 1\n"
        for command, kind in ("benchmark", "Tensor"), ("check", "_AlreadyOnGpu"):
            case = "--case=n: 1; seed: 1"
            run = self.on_task(kernel, case, seeding=says_where, command=command, expect=None)
            self.assertEqual(run.phase("benchmark")["stdout"].split()[0], kind)

    def test_an_autotuners_kernels_are_compiled_once_each_by_several_processes(self):
        for one, code in (1, 0), (2, 112):
            log = self.folder / self.write("compiled", "")
            cache = {"TRITON_CACHE_DIR": str(self.state / "triton")}
            kernel = AUTOTUNED.format(log=str(log), one=one)
            self.on_task(kernel, "--no-explain", env=cache, expect=code)
            compilers = log.read_text().split()
            # Four for the first case, and for the second each that has won.
            self.assertIn(len(compilers), range(5, 9))
            self.assertGreater(len(set(compilers)), 2)


if __name__ == "__main__":
    main_on_gpu()
