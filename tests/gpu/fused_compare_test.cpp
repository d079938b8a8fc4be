#include <ATen/DeviceAccelerator.h>
#include <gtest/gtest.h>

#include "worker/harness/count_mismatches.h"
#include "worker/harness/edge_values.h"

namespace kettle {
namespace {

void expect_same_as_aten(const at::Tensor& received, const at::Tensor& expected,
                         const Tolerance& tolerance) {
  const std::int64_t all = expected.numel();
  const auto fused = fused_mismatches(received, expected, tolerance, all);
  const Mismatches oracle = mismatches_in(mismatch_mask(received, expected, tolerance), all);
  EXPECT_EQ(fused.value_or(Mismatches{-1}).count, oracle.count)
      << received.dtype() << " against " << expected.dtype() << ", rtol " << tolerance.relative;
  EXPECT_TRUE(fused == oracle);
}

TEST(FusedCompare, AgreesWithAtenAtTheEdgeOfTheToleranceInEveryDtype) {
  for (const at::ScalarType got_type : float_types) {
    for (const at::ScalarType wanted_type : float_types) {
      for (const Tolerance& tolerance : board_tolerances) {
        const auto [received, expected] = edge_values(got_type, wanted_type, tolerance, 200'003, 9);
        expect_same_as_aten(received.cuda(), expected.cuda(), tolerance);
      }
    }
  }
}

TEST(FusedCompare, FindsTheLastElementWhateverTheSize) {
  for (const std::int64_t size : std::initializer_list<std::int64_t>{
           1, 3, 4, 5, chunk_size - 1, chunk_size, chunk_size + 1, (3 * chunk_size) + 2}) {
    const at::Tensor expected = at::ones({size}, at::kCUDA);
    const at::Tensor received = expected.clone();
    received[-1] = 2;
    EXPECT_TRUE(fused_mismatches(received, expected, {}, 5) == (Mismatches{1, {size - 1}})) << size;
  }
  expect_same_as_aten(at::ones({}, at::kCUDA), at::zeros({}, at::kCUDA), {});
}

TEST(FusedCompare, LeavesUnusualTensorsToAten) {
  const at::Tensor square = at::rand({8, 8}, at::kCUDA);
  const at::Tensor unaligned = square.flatten().slice(0, 1);
  EXPECT_FALSE(fused_mismatches(square.t(), square, {}, 5));
  EXPECT_FALSE(fused_mismatches(unaligned, unaligned, {}, 5));
  EXPECT_FALSE(fused_mismatches(square.to(at::kInt), square, {}, 5));
  EXPECT_EQ(list_mismatches(square.t(), square, Tolerance()).at(0),
            "Number of mismatched elements: 56");
}

TEST(FusedCompare, NeedsUnderOnePercentMoreMemoryEvenWhenAllIsWrong) {
  const at::Tensor expected = at::zeros({1 << 26}, at::kCUDA);
  const at::Tensor received = at::ones({1 << 26}, at::kCUDA);
  at::accelerator::resetPeakStats(0);
  EXPECT_EQ(list_mismatches(received, expected, Tolerance()).size(), 7U);
  const auto allocated = at::accelerator::getDeviceStats(0).allocated_bytes[0];
  EXPECT_LT(allocated.peak - allocated.current, allocated.current / 100);
}

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
#ifdef KETTLE_CUDA_KERNELS
  if (at::globalContext().hasCUDA()) return RUN_ALL_TESTS();
#endif
  std::puts("skipped: this needs a GPU, and a build with nvcc");
  return 77;
}
