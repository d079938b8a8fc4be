#include "driver/plan/shortfall.h"

#include "helpers.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

using testing::HasSubstr;

Plan plan_on(int major, std::uint64_t gib, const char* dialect, Phase phase = Phase::Benchmark) {
  const Gpu gpu = {.name = "Card", .major = major, .memory_bytes = gib << 30};
  const fs::path file = task_specs_folder() / "dialects" / (std::string(dialect) + ".yml");
  return {.request = {.phases = {phase}},
          .board = {.name = "gemm", .dialect = load_dialect(file)},
          .survey = {.gpus = {gpu}},
          .gpu = gpu};
}

TEST(Shortfall, AFlushThatDoesNotFitIsOfferedASmallOne) {
  Plan plan = plan_on(10, 32, "nv50");
  EXPECT_EQ(
      find_shortfall(plan, {}),
      "gemm needs 62.5 GiB of GPU memory for its cache flush. This machine has 1 × Card, "
      "with 32 GiB. Pass --small-flush to time it anyway, for a score that is not the board's");
  EXPECT_THAT(find_shortfall(plan, {"cutlass"}), testing::Not(HasSubstr("--small-flush")));
  plan.has_small_flush = true;
  EXPECT_EQ(find_shortfall(plan, {}), "");

  EXPECT_EQ(find_shortfall(plan_on(10, 32, "nv50", Phase::Test), {}), "");
  EXPECT_EQ(find_shortfall(plan_on(10, 80, "nv50"), {}), "");
  EXPECT_EQ(find_shortfall(plan_on(10, 32, "nv1"), {}), "");
}

TEST(Shortfall, ATaskWithNoScriptNeedsNoRoomForItsFlush) {
  const TemporaryFolder folder;
  fs::copy(fs::path(KETTLE_SOURCE_FOLDER) / "examples/softmax", folder.path());
  const fs::path spec = folder.path() / "task.yml";
  const std::string untyped = replace_all(read_file(spec), "temperature: 1.5, ", "");
  write_file(spec, replace_all(untyped, "clean", "nv50"));
  Plan plan = plan_on(9, 8, "nv50");
  plan.board = Catalog(task_specs_folder(), {}).load(spec);
  EXPECT_EQ(plan.board.dialect.value_or(Dialect{}).name, "nv50");
  EXPECT_EQ(find_shortfall(plan, {}), "");
}

TEST(Shortfall, BlockScaledFp4NeedsBlackwell) {
  const TemporaryFolder folder;
  const fs::path reference = folder.path() / reference_file_name;
  write_file(reference, "torch._scaled_mm(a.view(torch.float4_e2m1fn_x2), b)");
  const auto shortfall_on = [&](int major) {
    Plan plan = plan_on(major, 80, "nv1");
    plan.board.spec.files = {{reference_file_name, reference}};
    return find_shortfall(plan, {});
  };
  EXPECT_THAT(shortfall_on(9), HasSubstr("needs a Blackwell GPU"));
  EXPECT_EQ(shortfall_on(10), "");
}

}  // namespace
}  // namespace kettle
