#include "driver/tune/sampling_plan.h"

#include <gmock/gmock.h>

namespace kettle {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::Optional;

constexpr auto left_out = std::nullopt;

TEST(SamplingPlan, TimeGoesToTheCasesThatWidenTheGeomean) {
  const std::vector<CaseDoubt> doubts = {{0.03}, {0.01}, {0.001}, {0.03}};
  EXPECT_THAT(share_out(doubts, std::array{1.0, 1.0, 1.0, 50.0}, 10),
              ElementsAre(Optional(DoubleEq(6)), Optional(DoubleEq(2)), left_out, left_out));
}

TEST(SamplingPlan, ASuspectComesFirst) {
  const std::vector<CaseDoubt> doubts = {{0.03}, {0.001, true}};
  EXPECT_THAT(share_out(doubts, std::array{1.0, 9.5}, 10), ElementsAre(left_out, Optional(0.5)));
}

TEST(SamplingPlan, ADecidedGeomeanWaitsOnlyForACaseThatMayHideADifference) {
  const auto doubts_with = [](const Ratio& second) {
    const Variant variant = {
        .speed = Speed::Same, .ratio = Ratio(), .cases = {{.ratio = Ratio()}, {.ratio = second}}};
    return list_doubts({.variants = {variant}, .threshold = 0.005});
  };
  EXPECT_TRUE(doubts_with({1, 0.993, 1.007}).empty());
  EXPECT_TRUE(doubts_with({1.02, 1.01, 1.03}).empty());
  EXPECT_TRUE(doubts_with({1.02, 0.99, 1.05}).at(1).is_suspect);
}

}  // namespace
}  // namespace kettle
