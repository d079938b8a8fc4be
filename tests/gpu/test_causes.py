from kettle_testing import KettleTest, main_on_gpu, native_kernel
from planted_faults import PlantedFaults

UNGUARDED = """
__global__ void sum(const float* input, int64_t count, float* output) {
  __shared__ double parts[256];
  double own = 0;
  for (int64_t i = threadIdx.x; i < count; i += 256) own += input[i];
  parts[threadIdx.x] = own;
  BARRIER
  if (threadIdx.x > 0) return;
  for (int i = 1; i < 256; ++i) own += parts[i];
  *output = own;
}"""
LAUNCH = """
sum<<<1, 256>>>(input.data<float>(), input.numel(), output.data<float>());
return output.view({});
"""


class OnAGpu(PlantedFaults, KettleTest):
    uses_gpu = True

    def check_sum(self, barrier):
        file = self.write("sum.cu", native_kernel(LAUNCH, UNGUARDED.replace("BARRIER", barrier)))
        return self.kettle("check", file, "--case=size: 1000; seed: 1", "--seeds=0", expect=None)

    def test_a_missing_barrier_is_named_with_its_line(self):
        self.assertEqual(self.check_sum("__syncthreads();").errors, [])
        self.assertIn(self.check_sum("").finding("race")["line"], (8, 11))

    def test_a_failed_allocation_says_who_held_the_memory(self):
        body = "held = torch.empty(1 << 28, device='cuda')\nreturn held.new_empty(1 << 40)"
        run = self.run_python(body, expect=1)
        self.assertIn("tensors held 1", run.finding("out-of-memory")["message"])


if __name__ == "__main__":
    main_on_gpu()
