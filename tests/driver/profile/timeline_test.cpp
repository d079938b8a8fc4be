#include "driver/profile/timeline.h"

#include <gtest/gtest.h>

#include "support/json.h"

namespace kettle {
namespace {

TEST(Timeline, ItIsTheCommonestCallWithMedianTimes) {
  Json events = {{{"cat", "cuda_runtime"}, {"name", "cudaLaunchKernel"}}};
  double now = 0;
  const auto add = [&](const char* name, double gap, double time, int blocks) {
    events.push_back({{"cat", "kernel"},
                      {"name", name},
                      {"ts", now + gap},
                      {"dur", time},
                      {"args", {{"grid", {blocks, 1, 1}}, {"registers per thread", 32}}}});
    now += gap + time;
  };
  for (const double time : {70, 900, 80, 5}) {
    add("FillFunctor<long>", 50, 90, 65536);
    add("FillFunctor<long>", 9, 1, 1);
    if (time > 5) add("sum", time / 10, time, 512);
  }
  const std::vector<KernelProfile> call = read_timeline(Json{{"traceEvents", events}}.dump());
  ASSERT_EQ(call.size(), 2U);
  EXPECT_EQ(call[0].gap_ns, std::nullopt);
  EXPECT_EQ(call[1].name, "sum");
  EXPECT_EQ(call[1].time_ns, 80e3);
  EXPECT_EQ(call[1].gap_ns, 8e3);
  EXPECT_EQ(call[1].registers, 32);
  EXPECT_EQ(call[1].shared_bytes, std::nullopt);
}

TEST(Timeline, LaunchesAreGroupedByKernelWithTheLongestFirst) {
  const std::vector<KernelProfile> kernels = group_by_kernel(
      {{"panel", 4, {}, {1}}, {"update", 9, 1, {8}}, {"panel", 6, 2, {2}}, {"panel", 1, 3, {3}}});
  ASSERT_EQ(kernels.size(), 2U);
  const KernelProfile& panel = kernels.front();
  EXPECT_EQ(std::tuple(panel.launches, panel.time_ns, panel.gap_ns, panel.grid.front()),
            std::tuple(3, 11.0, 5.0, 2));
}

TEST(Timeline, TheLimitIsTheLargerBoundUnlessTheGpuIsMostlyIdle) {
  const auto limit = [](double score, double busy, double compute, double tensor_cores) {
    const CaseProfile timed = {.score_ns = score,
                               .memory_ns = 10,
                               .costs = {.compute_ns = compute, .tensor_core_ns = tensor_cores},
                               .kernels = {{"kernel", busy}}};
    return std::string(name_of(timed.limit()));
  };
  EXPECT_EQ(limit(50, 50, 0, 0), "memory");
  EXPECT_EQ(limit(50, 50, 40, 3), "compute");
  EXPECT_EQ(limit(50, 20, 40, 3), "launches");
  EXPECT_EQ(limit(50, 50, 400, 30), "tensor-cores");
  EXPECT_EQ(limit(50, 50, 100, 7), "memory");
}

}  // namespace
}  // namespace kettle
