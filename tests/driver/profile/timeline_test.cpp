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

}  // namespace
}  // namespace kettle
