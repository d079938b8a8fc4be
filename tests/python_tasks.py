"""Small tasks with their own references, and what holds for them on any device."""

from kettle_testing import ROOT, python_kernel

SOFTMAX = ROOT / "examples/softmax"

TASK = """
kettle: {{format: 1, name: mine, dialect: {dialect}}}
files:
  - {{name: submission.py, source: "@SUBMISSION@"}}
  - {{name: reference.py, source: reference.py}}
  - {{name: utils.py, source: utils.py}}
ranking_by: geom
tests: [{{n: 300, seed: 1}}, {{n: 1000, seed: 2}}]
benchmarks: [{{n: 2000, seed: 3}}, {{n: 3000, seed: 4}}]
"""

UTILS = """
import torch

def verbose_allclose(received, expected, rtol=1e-5, atol=1e-8):
    same = received.shape == expected.shape and torch.isclose(received, expected, rtol, atol).all()
    return [] if same else ["not close"]
"""

# Its input is nested, has a transposed tensor and an output buffer, and it takes two results.
REFERENCE = """
import torch
from utils import verbose_allclose

def generate_input(n, seed):
    generator = torch.Generator(device="cuda").manual_seed(seed)
    x = torch.rand(n, device="cuda", generator=generator)
    table = torch.rand(3, 2, device="cuda", generator=generator).T
    return x, {"table": table, "scale": 2.5}, [3], torch.empty_like(x)

def ref_kernel(data):
    x, named, (shift,), out = data
    out[...] = x * named["scale"] + shift
    return out, named["table"][1] * 2

def check_implementation(data, output):
    if not isinstance(output, tuple):
        return False, "expected a tuple"
    reasons = [r for a, b in zip(output, ref_kernel(data)) for r in verbose_allclose(a, b)]
    return not reasons, " ".join(reasons) or "fine"
"""

# Like the linalg boards': its checker tests properties, and a vector's sign is free.
FACTORS = """
import torch

def generate_input(n, seed, kind="dense"):
    generator = torch.Generator(device="cuda").manual_seed(seed)
    a = torch.randn(4, n, n, device="cuda", generator=generator)
    if kind == "singular":
        a[:, 0] = a[:, :, 0] = 0
    elif kind != "dense":
        raise ValueError(kind)
    return a + a.mT

def ref_kernel(data):
    values, vectors = torch.linalg.eigh(data)
    return vectors, values

def check_implementation(a, output):
    if not isinstance(output, tuple) or len(output) != 2:
        return False, "expected a pair"
    q, w = output
    if q.shape != a.shape or w.shape != a.shape[:2] or {q.dtype, w.dtype} != {torch.float32}:
        return False, "wrong form"
    errors = a @ q - q * w[:, None], q.mT @ q - torch.eye(a.size(1), device=a.device)
    is_right = all(error.abs().max() < 1e-4 for error in errors) and (w.diff() >= 0).all()
    return bool(is_right), "" if is_right else "no eigendecomposition"
"""

SECOND = 'named["table"][1] * 2'
RIGHT = f"return torch.add(x * 2.5, 3, out=out), {SECOND}"

NATIVE = """
#include <kettle/submission.h>

#ifdef __CUDACC__
__global__
#endif
void compute(const float* x, int64_t n, float scale, float shift, float* out, const float* row,
             int64_t stride, float* doubled) {
  for (int64_t i = 0; i < n; ++i) out[i] = x[i] * scale + shift;
  for (int i = 0; i < 3; ++i) doubled[i] = 2 * row[i * stride];
}

void custom_kernel(kettle::Call& call) {
  const kettle::Tensor x = call.tensor(0), table = call.tensor(1), out = call.tensor(4);
  const kettle::Tensor doubled = call.allocate<float>({3});
  compute LAUNCH(x.data<float>(), x.numel(), call.real(2), call.integer(3), out.data<float>(),
                 table.data<float>() + table.stride(0), table.stride(1), doubled.data<float>());
  call.return_list(out, doubled);
}
KETTLE_SUBMISSION(custom_kernel)
"""

# By the finding that each must give.
FAULTS = {
    "scaled": f"return (x * 2.5 + 3) * 2, {SECOND}",
    "reversed": f"return (x * 2.5 + 3).flip(0), {SECOND}",
    "shape-mismatch": f"return x * 2.5 + 3, ({SECOND})[None]",
    "unwritten-output": f"out[:256] = x[:256] * 2.5 + 3\nreturn out, {SECOND}",
    "not-a-tensor": f"return [x * 2.5 + 3, {SECOND}]",
    "wrong-order": f"return {SECOND}, x * 2.5 + 3",
    "unexplained": f"return x * x, {SECOND}",
}
HIDDEN_FAULTS = {
    "input-modified": f"return x.mul_(2.5).add_(3), {SECOND}",
    "reads-uninitialised-output": f"return out.mul_(out.abs() > 1e30) + x * 2.5 + 3, {SECOND}",
    "stale-result": f"return seen.setdefault(len(x), x * 2.5 + 3).clone(), {SECOND}",
}


class PythonTasks:
    """For a `KettleTest`."""

    def write_task(self, dialect="pmpp2", reference=REFERENCE):
        self.write("task/task.yml", TASK.format(dialect=dialect))
        self.write("task/utils.py", UTILS)
        self.write("task/reference.py", reference)

    def add_eval_script(self):
        """An empty one: the task still names its dialect."""
        self.write("task/eval.py", "")
        spec = self.folder / "task/task.yml"
        script = "config: {main: eval.py}\nfiles:\n  - {name: eval.py, source: eval.py}"
        spec.write_text(spec.read_text().replace("files:", script))

    def write_kernel(self, body=RIGHT, header="", name="kernel.py"):
        unpack = "x, named, (shift,), out = data\n"
        return self.write(name, python_kernel(unpack + body, "seen = {}\n" + header, "mine"))

    def run_on_task(self, body=RIGHT, *arguments, mode="test", header="", **options):
        file = self.write_kernel(body, header)
        return self.kettle(mode, file, "--task", "task", *arguments, **options)

    def write_native(self, queue="call.queue()"):
        if not self.uses_gpu:
            return self.write("kernel.cpp", NATIVE.replace("LAUNCH", ""))
        launch = f"<<<1, 1, 0, static_cast<cudaStream_t>({queue})>>>" if queue else "<<<1, 1>>>"
        return self.write("kernel.cu", NATIVE.replace("LAUNCH", launch))

    def test_nested_inputs_and_several_results_run_warm(self):
        self.write_task()
        run = self.run_on_task(mode="leaderboard")
        self.assertEqual((run.result["engine"], run.was_warm), ("native", True))
        self.assertEqual(run.flat()["test.1.message"], "fine")
        self.assertEqual(run.result["runs"]["leaderboard"]["cases"][0]["bytes"], 16000 + 24 + 12)
        self.assertEqual(run.result["is_board_score"], self.uses_gpu)

    def test_a_failure_gets_its_cause_through_the_tasks_checker(self):
        self.write_task()
        for code, body in FAULTS.items():
            with self.subTest(code):
                run = self.run_on_task(body, expect=112)
                self.assertEqual(run.errors, [code], run.out)
                self.assertIn("--task task", run.finding(code)["replay"])
                self.assert_replays(run)

    def test_check_finds_nothing_in_a_right_kernel(self):
        self.write_task()
        run = self.run_on_task(RIGHT, "--seeds", "3", mode="check")
        self.assertEqual(run.severities, {})
        self.assertEqual(run.result["seeds"]["failed"], 0)

    def test_native_code_gets_the_numbers_and_tensors_in_order_and_packs(self):
        self.write_task()
        file = self.write_native(queue="")
        self.assertTrue(self.kettle("benchmark", file, "--task", "task").was_warm)
        self.kettle("pack", file, "--task", "task", "-o", "packed.py", "--no-verify")
        self.kettle("test", "packed.py", "--task", "task")

    def test_compare_ranks_the_right_kernels_in_every_kind_of_timing(self):
        wrong = self.write_kernel(FAULTS["scaled"], name="wrong.py")
        right = self.write_kernel(name="right.py")
        slow = self.write_kernel("for _ in range(100): x + 1\n" + RIGHT, name="slow.py")
        for dialect in ("amd25", "qr", "helion"):
            with self.subTest(dialect):
                self.write_task(dialect)
                options = ("--task", "task", "--case", "n: 300; seed: 1", "--budget", "1")
                run = self.kettle("compare", right, slow, wrong, *options, expect=112)
                _, slower, failed = run.result["variants"]
                self.assertGreater(slower["ratio"], 2)
                self.assertEqual(failed["outcome"], "failed")
