"""Triton kernels that its interpreter alone would misjudge, with the verdicts that a GPU gives."""

import dataclasses
import textwrap

TASK = """
kettle: {format: 1, name: mine, dialect: pmpp2}
gpus: [H100]
files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: reference.py, source: reference.py}
tests: [{seed: 1}]
benchmarks: [{seed: 2}]
"""

REFERENCE = """
import torch

def generate_input(seed):
    pair = torch.randn(2, 64, 64, generator=torch.Generator().manual_seed(seed))
    return tuple(pair.to("cuda"))

def bf16(x):
    return x.float().bfloat16().double()

def cut_to_tf32(x):
    return (x.float().view(torch.int32) & -8192).view(torch.float32).double()

def check_implementation(data, output):
    a, b = (tensor.cpu().double() for tensor in data)
    error = (output.cpu().double() - ({expected})).abs().max().item()
    return error <= {tolerance}, f"off by {{error:.3g}}"
"""

BODY_LINE = 12
KERNEL = """\
import torch, triton, triton.language as tl
from triton.language.extra import libdevice
from triton.language.extra.cuda import libdevice as cuda_libdevice
from triton.language.extra.libdevice import log1p


@triton.jit
def kernel(a_start, b_start, out, scale, count, is_on):
    at = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    a, b = tl.load(a_start + at), tl.load(b_start + at)
    x, y = a.to(tl.bfloat16), b.to(tl.bfloat16)
{body}
    tl.store(out + at, c)


def custom_kernel(data):
    out = torch.empty_like(data[0])
    kernel[(1,)](*data, out, 0.3, 3, True)
    return out
"""

PASS, FAIL, ERROR = 0, 112, 1


@dataclasses.dataclass
class Feature:
    body: str
    expected: str
    tolerance: float
    on_gpu: int
    # What the CPU names, where it cannot run the kernel.
    lacking: str = ""

    def run(self, test, *arguments, **options):
        test.write("task/task.yml", TASK)
        test.write("task/reference.py", REFERENCE.format(**vars(self)))
        file = test.write("k.py", KERNEL.format(body=textwrap.indent(self.body, "    ")))
        return test.kettle("test", file, "--task", "task", "--no-explain", *arguments, **options)


def ptx(instruction):
    return f'c = tl.inline_asm_elementwise("{instruction}", "=r,r", [a], tl.float32, True, 1)'


FEATURES = {
    "bf16 dot": Feature("c = tl.dot(x, y)", "bf16(a) @ bf16(b)", 1e-4, PASS),
    "bf16 dot, held to fp32": Feature("c = tl.dot(x, y)", "a @ b", 1e-2, FAIL),
    "bf16 rounds to nearest": Feature("c = x", "bf16(a)", 0, PASS),
    "bf16 rounds towards zero": Feature(
        'c = a.to(tl.bfloat16, fp_downcast_rounding="rtz")', "bf16(a)", 0, FAIL
    ),
    "bf16 sum of two": Feature("c = x + y", "bf16(bf16(a) + bf16(b))", 0, PASS),
    "bf16 product, held to fp32": Feature("c = x * y", "bf16(a) * bf16(b)", 1e-4, FAIL),
    "bf16 constant and sign": Feature("c = -x * 2.0", "-2 * bf16(a)", 0, PASS),
    "bf16 comparison": Feature("c = tl.where(x < y, x, y)", "bf16(a).minimum(bf16(b))", 0, PASS),
    "bf16 to integer": Feature("c = (x * 8.0).to(tl.int32)", "(bf16(a) * 8).trunc()", 0, PASS),
    "bf16 times an argument": Feature("c = x * scale", "bf16(a) * 0.3", 1e-6, PASS),
    "bf16 row sums": Feature("c = tl.sum(x, 1)[:, None] + b", "a.sum(1, True) + b", 0.5, PASS),
    "bf16 row sums, held to fp32": Feature(
        "c = tl.sum(x, 1)[:, None] + b", "bf16(a).sum(1, True) + b", 1e-3, FAIL
    ),
    "fp8 saturates": Feature(
        "c = (a * 256).to(tl.float8e4nv).to(tl.float32)",
        "(a * 256).clamp(-448, 448).float().to(torch.float8_e4m3fn).double()",
        0,
        PASS,
    ),
    "TF32, loosely": Feature("c = tl.dot(a, b)", "a @ b", 0.1, PASS),
    "TF32, held to fp32": Feature("c = tl.dot(a, b)", "a @ b", 1e-3, FAIL),
    "TF32 cuts its inputs": Feature(
        "c = tl.dot(a, b)", "cut_to_tf32(a) @ cut_to_tf32(b)", 1e-4, PASS
    ),
    "TF32 three times": Feature('c = tl.dot(a, b, input_precision="tf32x3")', "a @ b", 1e-3, PASS),
    "TF32 turned off": Feature("c = tl.dot(a, b, allow_tf32=False)", "a @ b", 1e-4, PASS),
    "libdevice tanh": Feature("c = libdevice.tanh(a)", "a.tanh()", 1e-6, PASS),
    "libdevice, the wrong one": Feature("c = libdevice.atan(a)", "a.tanh()", 1e-3, FAIL),
    "libdevice by name": Feature("c = log1p(a * a)", "(a * a).log1p()", 1e-6, PASS),
    "libdevice for CUDA": Feature("c = cuda_libdevice.pow(a, 2)", "a * a", 1e-5, PASS),
    "libdevice in fp64": Feature("c = libdevice.erfc(a.to(tl.float64))", "a.erfc()", 1e-6, PASS),
    "libdevice rint": Feature("c = libdevice.rint(a * 4)", "(a * 4).round()", 0, PASS),
    "libdevice on bf16": Feature("c = libdevice.tanh(x)", "a.tanh()", 0.1, ERROR),
    "libdevice rounding down": Feature(
        "c = libdevice.add_rd(a, b)", "a + b", 1e-6, PASS, "libdevice's __nv_fadd_rd"
    ),
    "inline PTX": Feature(ptx("ex2.approx.f32 $0, $1;"), "a.exp2()", 1e-4, PASS, "inline PTX"),
    "inline PTX, the wrong one": Feature(ptx("neg.f32 $0, $1;"), "a", 0.1, FAIL, "inline PTX"),
    "a loop over an argument": Feature(
        "c = a\nfor _ in range(count):\n    if is_on:\n        c += b", "a + 3 * b", 1e-5, PASS
    ),
    "a maximum ignores NaN": Feature("c = tl.maximum(a, tl.sqrt(-1 - b * b))", "a", 0, PASS),
    "bf16 three times": Feature(
        'c = tl.dot(a, b, input_precision="bf16x3")', "a @ b", 1e-2, PASS, "bf16x3"
    ),
}
