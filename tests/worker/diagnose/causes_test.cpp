#include "worker/diagnose/causes.h"

#include "helpers.h"

namespace kettle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Symptoms wrong_from(std::int64_t start, std::int64_t extent) {
  return {.boundaries = {{Boundary::in_memory_order, extent, start}}};
}

Symptoms with_isolated(Symptoms symptoms = {}) {
  symptoms.isolated = Finding{.code = "isolated-errors"};
  return symptoms;
}

std::vector<std::string> codes_of(const std::vector<Symptoms>& cases) {
  std::vector<std::string> codes;
  for (const Finding& cause : judge_causes(cases)) codes.emplace_back(cause.code.name());
  return codes;
}

TEST(Causes, OneWrongElementIsJudgedWithTheLargerCases) {
  const std::vector cases = {with_isolated(wrong_from(1024, 1025)), wrong_from(1024, 4096)};
  EXPECT_THAT(codes_of(cases), ElementsAre("tile-boundary", "tile-boundary"));
  EXPECT_THAT(judge_causes(cases).front().message, HasSubstr("first tile of 1024"));
}

TEST(Causes, TheTileOfATailIsTheOneThatFitsEveryCase) {
  const std::vector cases = {wrong_from(896, 1023), wrong_from(1024, 1025)};
  EXPECT_THAT(judge_causes(cases).back().message, HasSubstr("last whole tile of 128"));
}

TEST(Causes, BoundariesThatDisagreeExplainNothing) {
  EXPECT_THAT(codes_of({wrong_from(300, 1000), wrong_from(701, 2000)}),
              ElementsAre("unexplained", "unexplained"));
  EXPECT_THAT(codes_of({wrong_from(0, 1000), wrong_from(0, 2000)}),
              ElementsAre("unexplained", "unexplained"));
}

TEST(Causes, ErrorsAreIsolatedOnlyIfTheyAreSoInEveryCase) {
  EXPECT_THAT(codes_of({with_isolated(), with_isolated()}),
              ElementsAre("isolated-errors", "isolated-errors"));
  EXPECT_THAT(codes_of({with_isolated(), {}}), ElementsAre("unexplained", "unexplained"));
}

}  // namespace
}  // namespace kettle
