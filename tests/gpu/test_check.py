"""The findings that only a GPU can give."""

import shutil
import subprocess
import sys
import unittest

from finding_cases import NO_SEEDS, SUM
from kettle_testing import RIGHT, ROOT, SMALL, KettleTest, main_on_gpu

LARGE = ("--case", "size: 20000000; seed: 1")
needs_sanitizer = unittest.skipUnless(shutil.which("compute-sanitizer"), "needs compute-sanitizer")

NATIVE_SUM = """
__global__ void sum(const float* values, int64_t count, float* total, int64_t wait) {
  for (const int64_t start = clock64(); clock64() - start < wait;) {}
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += values[i];
  *total = sum;
}
"""
NATIVE_LAUNCH = (
    "(input.data<float>(), input.numel(), output.data<float>(), {wait}); return output.view({{}});"
)


class Faults(KettleTest):
    uses_gpu = True

    @needs_sanitizer
    def test_an_illegal_access_in_cuda_gets_its_line(self):
        header = "__global__ void write_far(float* p) {\n  p[1LL << 40] = 1;\n}"
        body = "write_far<<<1, 1>>>(output.data<float>()); return output.view({});"
        finding = self.run_native(body, header=header, expect=110).finding("illegal-access")
        self.assertEqual((finding["line"], finding["case"]), (4, "size: 1023; seed: 4242"))
        self.assertIn("write_far", finding["message"])

    @needs_sanitizer
    def test_an_illegal_access_in_triton_gets_its_line(self):
        header = """\
        import triton, triton.language as tl
        @triton.jit
        def write_far(p):
            tl.store(p + (1 << 42), 1.0)
        """
        run = self.run_python(f"write_far[(1,)](data[1])\n{RIGHT}", header=header, expect=1)
        self.assertEqual(run.finding("illegal-access")["line"], 6)

    def test_code_for_another_architecture_is_named(self):
        header = f"// kettle: nvcc -gencode arch=compute_75,code=sm_75\n{NATIVE_SUM}"
        run = self.run_native(
            "sum<<<1, 1>>>" + NATIVE_LAUNCH.format(wait=0), header=header, expect=110
        )
        self.assertEqual(run.errors, ["wrong-arch"])

    def test_a_result_on_the_cpu_is_named(self):
        file = self.write("k.py", "def custom_kernel(data):\n    return data[0].sort()[0].cpu()\n")
        run = self.kettle("test", file, "--board=sort_v2", expect=1)
        self.assertEqual(run.errors, ["wrong-device"])

    def test_work_on_another_queue_is_unjoined(self):
        body = f"""
        with torch.cuda.stream(side):
            return {SUM}
        """
        header = "side = torch.cuda.Stream()"
        run = self.run_python(body, *LARGE, *NO_SEEDS, header=header, mode="check", expect=3)
        self.assertIn("unjoined-work", run.errors, run.out)

        body = (
            "static cudaStream_t side = nullptr;\n"
            "if (!side) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);\n"
            "sum<<<1, 1, 0, side>>>" + NATIVE_LAUNCH.format(wait=2_000_000)
        )
        run = self.run_native(body, *SMALL, *NO_SEEDS, header=NATIVE_SUM, mode="check", expect=3)
        self.assertIn("unjoined-work", run.errors, run.out)


class Time(KettleTest):
    uses_gpu = True

    def test_a_kernel_that_waits_for_the_host_is_launch_bound(self):
        run = self.run_python(f"time.sleep(0.001)\n{RIGHT}", *SMALL, *NO_SEEDS, mode="check")
        self.assertEqual(run.finding("launch-bound")["severity"], "warning")
        body = "usleep(1000); sum<<<1, 1>>>" + NATIVE_LAUNCH.format(wait=0)
        header = f"#include <unistd.h>\n{NATIVE_SUM}"
        run = self.run_native(body, *SMALL, *NO_SEEDS, header=header, mode="check")
        self.assertEqual(run.finding("launch-bound")["severity"], "warning")

    def test_a_score_that_skips_most_of_the_data_is_below_the_floor(self):
        # With a mixed seed, a sort's input is one value throughout.
        body = "return data[0][:1].expand_as(data[0])"
        file = self.write("k.py", f"def custom_kernel(data):\n    {body}\n")
        case = ("--case", f"size: 60000000; seed: {1 << 31}")
        run = self.kettle("check", file, "--board=sort_v2", *case, "--secret-seed=1", *NO_SEEDS)
        self.assertIn("below-floor", run.severities, run.out)

    def test_a_phase_near_its_limit_is_a_timeout_risk(self):
        header = "time.sleep(4)"
        arguments = (*SMALL, *NO_SEEDS, "--timeout=7")
        run = self.run_python(RIGHT, *arguments, header=header, mode="check")
        self.assertIn("timeout-risk", run.severities, run.out)

    def test_another_process_on_the_card_is_noticed(self):
        script = "import torch; torch.zeros(1, device='cuda'); print(flush=True); input()"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", script], **pipes) as other:
            other.stdout.readline()
            starter = ROOT / "submissions/vectorsum_v2/starter.cu"
            run = self.kettle("check", starter, *SMALL, *NO_SEEDS)
            other.communicate(b"\n")
        self.assertIn("using the GPU", run.finding("noisy-device")["message"])


if __name__ == "__main__":
    main_on_gpu()
