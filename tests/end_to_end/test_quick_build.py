"""A `load_inline` edit is built quickly only where that gives what torch's own build does."""

import random
import runpy
import unittest

from kettle_testing import (
    HAS_NVCC,
    RIGHT,
    ROOT,
    SMALL,
    KettleTest,
    python_kernel,
    slow,
    torch_has_cuda,
)

machine_code = runpy.run_path(str(ROOT / "tools/benchmarks/machine_code.py"))["machine_code"]

# These stand in for torch's headers, so that a full build takes a second or two.
STAND_INS = {
    "torch/types.h": """#pragma once
#include <cstdint>
#include <cstdio>
#define TORCH_WARP 32
#define TORCH_FAIL() std::printf("line %d", __LINE__)
namespace at { struct Tensor { float* data; }; inline int only_here() { return 7; } }
namespace torch { using namespace at; }
""",
    "torch/utils.h": "",
    "torch/extension.h": """#pragma once
#include <torch/types.h>
namespace py {}
inline int shadowed(long) { return 100; }
#define TORCH_LIBRARY(name, m) extern "C" void name()
""",
}


class Builds(KettleTest):
    def setUp(self):
        super().setUp()
        for name, text in STAND_INS.items():
            self.write(f"torch/include/{name}", text)

    def build(self, call, *arguments, expect):
        header = f"import ctypes\nfrom torch.utils.cpp_extension import load_inline\n{call}"
        self.write("k.py", python_kernel(RIGHT, header))
        return self.kettle("test", "k.py", *SMALL, *arguments, expect=expect)

    def compiled_in_full(self):
        return len(list(self.state.glob("cache/builds/*/name")))

    def reason(self, run):
        return "".join(
            note for note in run.result["notices"] if "in full" in note or "alone" in note
        )

    def line_of(self, text):
        return 1 + (self.folder / "k.py").read_text().partition(text)[0].count("\n")


CUDA = """
#include <torch/extension.h>
constexpr int block = 128;
constexpr int unroll = 2;
struct Pair { float a, b; __device__ float total() const { return a + b; } };
__device__ float bias[4];
__device__ float shadowed(float x) { return x + 1; }
namespace {
__device__ __forceinline__ float twice(float x) { return x * 2; }
template <typename T, int count>
__global__ void scale(T* data, Pair pair) {
  for (int i = 0; i < count * unroll; ++i) data[i * block] = twice(data[i]) + pair.total();
}
}
__global__ void fill(float* data) {
  data[threadIdx.x] = 3 + bias[1];
}
void launch(torch::Tensor tensor) {
  scale<float, 2><<<1, block>>>(tensor.data, {1, 2});
  scale<double, 3><<<1, block>>>(nullptr, {1, 2});
  fill<<<1, block>>>(tensor.data);
  if (!tensor.data) TORCH_FAIL();
}
"""

DEVICE_EDITS = [
    ("= 3 +", "= 4 +\n\n"),
    ("x * 2", "x * x"),
    ("a + b", "a - b"),
    ("unroll = 2", "unroll = 3"),
    ("bias[1];", "bias[1] * TORCH_WARP;"),
    ("data[threadIdx.x]", "data[uint8_t(threadIdx.x)]"),
    (
        "__global__ void fill(float* data) {",
        "__device__ int one() { return 1; }\n__global__ void fill(float* data) { data[9] = one();",
    ),
]


@unittest.skipUnless(HAS_NVCC and torch_has_cuda(), "needs nvcc, and a torch with CUDA")
class DeviceCode(Builds):
    def cuda(self, source, *arguments, expect=4, flags=(), name="edited"):
        call = f"""load_inline({name!r}, "", '''{source}''', no_implicit_headers=True,
            extra_include_paths=["torch/include"], extra_cuda_cflags={list(flags)})"""
        return self.build(call, *arguments, expect=expect)

    def last_code(self):
        newest = max(self.state.glob("cache/builds/*/*.so"), key=lambda f: f.stat().st_mtime_ns)
        return machine_code(newest)

    def expect_quick_and_same(self, source, **options):
        before, full_builds = self.last_code(), self.compiled_in_full()
        self.assertEqual(self.reason(self.cuda(source, **options)), "")
        self.assertEqual(self.compiled_in_full(), full_builds)
        quick = self.last_code()
        self.assertNotEqual(quick, before)
        self.cuda(source, "--no-quick-build", **options)
        self.assertEqual(quick, self.last_code())

    def test_edits_to_device_code_give_torchs_machine_code(self):
        self.cuda(source := CUDA)
        edits = random.Random(1).sample(DEVICE_EDITS, len(DEVICE_EDITS))
        for start in range(0, len(edits), 2):
            for old, new in edits[start : start + 2]:
                source = source.replace(old, new)
            self.expect_quick_and_same(source)

    def test_so_they_do_with_line_numbers_two_architectures_and_a_new_name(self):
        flags = ["-lineinfo", *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90))]
        self.cuda(CUDA, flags=flags)
        self.expect_quick_and_same(CUDA.replace("x * 2", "x * 5"), flags=flags, name="renamed")
        self.assertEqual(len(self.last_code()), 6)

    def test_it_steps_aside_and_says_why(self):
        self.cuda(CUDA)
        for old, new, reason in [
            ("block = 128", "block = 64", "the same host code"),
            ("float a, b;", "float b, a;", "the same host code"),
            ("x * 2", "shadowed(x)", "it now uses `shadowed`"),
            ("data[threadIdx.x]", 'printf("x"); data[0]', "adds or removes a string"),
        ]:
            self.assertIn(reason, self.reason(self.cuda(CUDA.replace(old, new))))

    def test_it_passes_nothing_that_torchs_build_refuses(self):
        self.cuda(CUDA)
        for old, new in [
            ("x * 2", "shadowed(1L)"),  # The host's overload is the better one.
            ("return x * 2;", "int TORCH_WARP = 2; return x * TORCH_WARP;"),
            ("constexpr int unroll", "__device__ int py() { return 1; }\nconstexpr int unroll"),
            ("return x * 2;", "\n#ifndef __CUDA_ARCH__\nnonsense;\n#endif\nreturn x;"),
            ("if (!tensor.data)", "\n#ifdef __CUDA_ARCH__\nnonsense;\n#endif\nif (!tensor.data)"),
            ("constexpr int unroll = 2;", "constexpr int unroll = 2; static_assert(unroll == 1);"),
        ]:
            with self.subTest(new):
                self.assertIn("error", self.cuda(CUDA.replace(old, new), expect=1).result["error"])

    def test_a_typing_mistake_is_told_at_once_by_its_line(self):
        self.cuda(CUDA)
        run = self.cuda(CUDA.replace("3 + bias", "3 + biass"), expect=1)
        self.assertIn(
            f'k.py:{self.line_of("biass")}: error: identifier "biass"', run.result["error"]
        )
        self.assertEqual(self.reason(run), "")

    @slow
    def test_check_and_cold_compile_it_in_full(self):
        self.cuda(CUDA)
        # `check` also loads it, and finds that it has no bindings.
        for number, (code, *arguments) in enumerate([(4, "test", "--cold"), (1, "check")]):
            self.cuda(CUDA.replace("x * 2", f"x * 3{number}"))
            before = self.compiled_in_full()
            self.kettle(arguments[0], "k.py", *arguments[1:], expect=code)
            self.assertEqual(self.compiled_in_full(), before + 1)

    def test_a_changed_header_is_never_reused(self):
        self.cuda(source := CUDA.replace("x * 2", "x * TORCH_WARP"))
        self.write("torch/include/torch/types.h", STAND_INS["torch/types.h"].replace("32", "oops"))
        self.assertIn("oops", self.cuda(source.replace("= 3 +", "= 5 +"), expect=1).result["error"])


CPP = """
#include <torch/extension.h>
static int shadowed(int) { return 1; }
static int helper() { return 10; }
int value() { return helper() + 2; }
TORCH_LIBRARY(show, m) { std::printf("%d", value()); std::fflush(stdout); }
"""


class HostCode(Builds):
    def cpp(self, source, expect=0, flags=()):
        call = f"""ctypes.CDLL(load_inline("shown", '''{source}''', is_python_module=False,
            no_implicit_headers=True, extra_include_paths=["torch/include"],
            extra_cflags=["-O3", *{list(flags)}])).show()"""
        run = self.build(call, expect=expect)
        return run.phase()["stdout"] if expect == 0 else run.result["error"], self.reason(run)

    def test_the_bindings_reach_the_edited_functions(self):
        self.assertEqual(self.cpp(CPP), ("12", ""))
        before = self.compiled_in_full()
        self.assertEqual(self.cpp(CPP.replace("+ 2", "+ 3")), ("13", ""))
        self.assertEqual(self.cpp(CPP.replace("10", "torch::only_here()")), ("9", ""))
        self.assertEqual(self.compiled_in_full(), before)

    def test_it_steps_aside_where_old_code_could_run(self):
        self.cpp(CPP)
        for old, new, shown, reason in [
            ("value());", "value() + 1);", "13", "the same bindings"),
            ("+ 2", "+ shadowed(1L)", "110", "it now uses `shadowed`"),
            ("int value()", "static int early = helper();\nint value()", "12", "`early` does work"),
        ]:
            printed, why = self.cpp(CPP.replace(old, new))
            self.assertEqual(printed, shown)
            self.assertIn(reason, why)
        inlined = CPP.replace("int value", "static int value")
        self.cpp(inlined)
        self.assertEqual(self.cpp(inlined.replace("10", "20"))[0], "22")
        self.cpp(CPP, flags=["-Ofast"])
        self.assertEqual(self.cpp(CPP.replace("10", "30"), flags=["-Ofast"])[0], "32")

    def test_a_function_that_is_gone_is_not_found_in_the_old_object(self):
        self.cpp(CPP.replace("static int helper", "int helper"))
        error, _ = self.cpp(
            CPP.replace("static int helper() { return 10; }", "int helper();"), expect=1
        )
        self.assertIn("Could not load", error)

    def test_a_mistake_is_told_by_its_line(self):
        self.cpp(CPP)
        error, why = self.cpp(CPP.replace("+ 2", "+ tow"), expect=1)
        self.assertIn(f"k.py:{self.line_of('tow')}: error", error)
        self.assertEqual(why, "")


class WithTorchsHeaders(Builds):
    @slow
    def test_a_function_of_tensors_is_rebuilt_under_a_new_name(self):
        def run(name, body, expect):
            source = (
                f"torch::Tensor total(torch::Tensor x) {{ TORCH_CHECK(x.dim() == 1); {body}; }}"
            )
            header = f"""
                from torch.utils.cpp_extension import load_inline
                module = load_inline({name!r}, {source!r}, functions=["total"])
            """
            return self.run_python(
                "return module.total(data[0])", *SMALL, header=header, expect=expect
            )

        run("first", "return torch::zeros({})", expect=112)
        edited = run(
            "second", "torch::NoGradGuard off; return torch::sum(x.to(torch::kDouble))", expect=0
        )
        self.assertEqual((self.reason(edited), self.compiled_in_full()), ("", 1))


if __name__ == "__main__":
    unittest.main()
