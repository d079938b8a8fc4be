#include "driver/check/other_cases.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace kettle {
namespace {

using testing::ElementsAre;

Board board_with(const char* description) {
  return {
      .spec = {.description = description,
               .tests = {{"n: 64; heads: 8; seed: 1"}, {"n: 128; heads: 8; seed: 2; kind: wide"}},
               .benchmarks = {{"n: 1024; heads: 8; seed: 3"}}}};
}

TEST(OtherCases, OnlyASizeThatVariesGetsANeighbour) {
  const Board board = board_with("Any size.");
  EXPECT_THAT(list_other_cases(board, board.spec.cases(Phase::Test), {}),
              ElementsAre("n: 65; heads: 8; seed: 1"));
}

TEST(OtherCases, ARestrictedSizeKeepsItsFactors) {
  const Board board = board_with("`n` is Divisible by 32.");
  EXPECT_THAT(list_other_cases(board, board.spec.cases(Phase::Test), {}),
              ElementsAre("n: 192; heads: 8; seed: 1"));
}

TEST(OtherCases, EachShapeGetsEachDistributionThatItLacksAndCanSpell) {
  const Board board = board_with("");
  EXPECT_THAT(
      list_other_cases(board, board.spec.cases(Phase::Test), {{"kind", {"wide", "flat", "no_2"}}}),
      ElementsAre("n: 65; heads: 8; seed: 1", "n: 64; heads: 8; seed: 1; kind: wide",
                  "n: 128; heads: 8; seed: 2; kind: flat", "n: 64; heads: 8; seed: 1; kind: flat"));
}

}  // namespace
}  // namespace kettle
