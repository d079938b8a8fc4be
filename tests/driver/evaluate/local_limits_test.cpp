#include "driver/evaluate/local_limits.h"

#include "driver/plan/shortfall.h"
#include "driver/plan/target.h"
#include "helpers.h"

namespace kettle {
namespace {

using testing::HasSubstr;
using testing::Optional;

Plan on_an_l4_for(const char* target, const char* text = "") {
  return {.source = {.path = "k.py", .text = text},
          .gpu = Gpu{.name = "L4", .major = 8, .minor = 9},
          .target = target};
}

TEST(LocalLimits, AGpuThatIsNotTheTargetIsBlamedOnlyForWhatTheTargetHas) {
  const auto asking = [](int bytes) {
    return fmt::format("out of resource: shared memory, Required: {}, Hardware limit: 1", bytes);
  };
  EXPECT_THAT(find_local_limit(on_an_l4_for("H100"), asking(232448)), Optional(HasSubstr("H100")));
  EXPECT_FALSE(find_local_limit(on_an_l4_for("H100"), asking(232449)));
  EXPECT_FALSE(find_local_limit(on_an_l4_for("L4"), asking(1000)));

  const std::string too_new = "Instruction 'wgmma' not supported on .target 'sm_89'";
  EXPECT_TRUE(find_local_limit(on_an_l4_for("H100"), too_new));
  EXPECT_FALSE(find_local_limit(on_an_l4_for("A100"), too_new));
}

TEST(LocalLimits, NvccIsTooOldOnlyIfItLacksTheTarget) {
  const Plan plan = on_an_l4_for("NVIDIA");
  EXPECT_TRUE(find_local_limit(plan, "nvcc fatal : Unsupported gpu architecture 'compute_100a'"));
  EXPECT_FALSE(find_local_limit(plan, "nvcc fatal : Unsupported gpu architecture 'compute_70'"));
}

TEST(LocalLimits, FlagsForTheTargetAloneAreNotRunOnAnotherGpu) {
  const char* flags = "FLAGS = ['-arch=sm_100']";
  EXPECT_THAT(find_shortfall(on_an_l4_for("B200", flags), {}), HasSubstr("it is for B200"));
  EXPECT_EQ(find_shortfall(on_an_l4_for("H100", flags), {}), "");
}

TEST(Target, IsTheOneNamedThenTheOneHereThenAnH100) {
  const Board board = {.spec = {.gpus = {"MI300", "B200", "H100", "L4"}}};
  const Gpu ada = {.major = 8, .minor = 9};
  const Gpu ampere = {.major = 8, .minor = 6};
  EXPECT_EQ(choose_target({.gpu = "B200"}, {.gpus = {"H100"}}, board, &ada), "B200");
  EXPECT_EQ(choose_target({}, {.gpus = {"MI300"}}, board, &ada), "MI300");
  EXPECT_EQ(choose_target({}, {}, board, &ada), "L4");
  EXPECT_EQ(choose_target({}, {}, board, &ampere), "H100");
  EXPECT_EQ(choose_target({}, {}, {.spec = {.gpus = {"MI300", "NVIDIA"}}}, nullptr), "NVIDIA");
}

}  // namespace
}  // namespace kettle
