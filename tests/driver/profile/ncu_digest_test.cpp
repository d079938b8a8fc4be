#include "driver/profile/ncu_digest.h"

#include <gtest/gtest.h>

namespace kettle {
namespace {

constexpr const char* table =
    "==WARNING== A line that is no row\n"
    R"csv("Kernel Name","gpu__time_duration.sum","dram__bytes.sum.per_second",)csv"
    R"csv("sm__maximum_warps_per_active_cycle_pct","launch__occupancy_limit_registers",)csv"
    R"csv("launch__occupancy_limit_shared_mem","launch__waves_per_multiprocessor",)csv"
    R"csv("sass__inst_executed_local_loads",)csv"
    R"csv("smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio",)csv"
    R"csv("smsp__average_warps_issue_stalled_selected_per_issue_active.ratio"
"","ns","byte/s","%","block","block","","inst","inst","inst"
"tile(float *, int)","100","1","100","9","9","4","0","0","1"
"tile(float *, int)","6,000","2,500,000,000,000","25","4","2","4","96","0.25","1"
"tail","3800","nan","100","4","2","0.03","no data","nan","nan"
"fill","100","1","100","9","9","4","0","0","1"
)csv";

TEST(NcuDigest, ItIsOfTheLongestLaunchOfEachHotKernel) {
  const std::vector<KernelDigest> digests = digest_ncu_table(table);
  ASSERT_EQ(digests.size(), 2U);
  const KernelDigest& tile = digests[0];
  EXPECT_EQ(std::tuple(tile.name, tile.occupancy_limit, tile.stall, tile.spill_instructions),
            std::tuple("tile(float *, int)", "shared memory", "barrier", 96));
  EXPECT_DOUBLE_EQ(tile.share, 0.61);
  EXPECT_DOUBLE_EQ(tile.stall_share, 0.2);
  EXPECT_DOUBLE_EQ(tile.bytes_per_ns.value_or(0), 2500);

  const KernelDigest& tail = digests[1];
  EXPECT_EQ(std::tuple(tail.occupancy_limit, tail.stall), std::tuple("too few blocks", ""));
  EXPECT_FALSE(tail.bytes_per_ns || tail.spill_instructions);
  EXPECT_TRUE(digest_ncu_table("==ERROR== No report").empty());
}

}  // namespace
}  // namespace kettle
