import subprocess

from kettle_testing import RIGHT, ROOT, SMALL, KettleTest, main_on_gpu, python_kernel

WRITE = "__global__ void write_to(float* p) { *p = 1; }"
TRITON_WRITE = """
import triton
import triton.language as tl

@triton.jit
def write_far(pointer):
    tl.store(pointer + (1 << 42), 1.0)
"""


class Faults(KettleTest):
    uses_gpu = True

    def test_native_cuda_errors_exit_with_110(self):
        for statement, words in [
            ("write_to<<<1, 1>>>(nullptr)", "illegal memory access"),
            ("write_to<<<1, 4096>>>(output.data<float>())", "invalid"),
            ("call.scratch<char>(1ULL << 40)", "out of memory"),
            ("void* p; kettle::check(cudaMalloc(&p, 1ULL << 40))", "out of memory"),
        ]:
            with self.subTest(statement):
                body = f"if (input.numel() == 1025) {{ {statement}; }}\nreturn output.view({{}});"
                run = self.run_native(body, header=WRITE, expect=110)
                self.assertRegex(run.result["error"], f"test phase, on case 'size: 1025.*{words}")
                self.assertIn("test.1.status", run.flat())

    def test_an_illegal_access_in_a_benchmark_exits_with_110(self):
        body = "write_to<<<1, 1>>>(nullptr); return output.view({});"
        run = self.run_native(body, *SMALL, header=WRITE, mode="benchmark", expect=110)
        self.assertRegex(run.result["error"], "benchmark phase.*illegal memory access")

    def test_python_cuda_errors_exit_with_1(self):
        for statement, words in [
            ("write_far[(1,)](data[1])", "illegal memory access"),
            ("torch.empty(1 << 40, device='cuda')", "out of memory"),
        ]:
            with self.subTest(statement):
                body = f"if data[0].numel() == 1025:\n    {statement}\n{RIGHT}"
                run = self.run_python(body, header=TRITON_WRITE, expect=1)
                self.assertIn(words, run.result["error"])
                self.assertEqual(run.flat()["test.1.status"], "pass")

    def test_a_triton_compile_error_gets_its_line(self):
        header = TRITON_WRITE.replace("1.0", "oops")
        run = self.run_python("write_far[(1,)](data[1])", header=header, expect=1)
        self.assertIn("kernel.py:9: ", run.result["error"])

    def test_an_unwritten_buffer_fails_on_the_very_case_that_was_rehearsed(self):
        self.kettle("stop", with_json=False)
        file = self.write(
            "k.py", python_kernel("return torch.empty_like(data[-1])", board="vectoradd_v2")
        )
        run = self.kettle("test", file, "--case", "size: 127; seed: 4242", expect=112)
        self.assertTrue(run.was_warm)

    def test_a_prebuilt_library_runs_on_the_gpu(self):
        starter = ROOT / "submissions/vectorsum_v2/starter.cu"
        command = ["nvcc", "-shared", "-Xcompiler=-fPIC", f"-I{ROOT}/evaluator/include", starter]
        subprocess.run([*command, "-o", self.folder / "k.so"], check=True)
        self.assertEqual(
            self.kettle("test", "k.so", "--board", "vectorsum_v2").result["device"], "cuda:0"
        )


if __name__ == "__main__":
    main_on_gpu()
