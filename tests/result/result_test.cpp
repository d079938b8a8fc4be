#include "result/result.h"

#include "helpers.h"
#include "result/flat_result.h"

namespace kettle {
namespace {

using testing::ElementsAre;
using testing::Pair;

Result ranked(Ranking ranking) {
  PhaseResult phase = {.phase = Phase::Leaderboard};
  for (const double mean : {2e3, 8e3})
    phase.cases.push_back({.statistics = Statistics{.mean = mean}});
  return {.device = "cuda:0", .ranking = ranking, .phases = {phase}};
}

TEST(Statistics, UsesTheSampleDeviation) {
  const Statistics found = summarise(std::vector<double>{3, 1, 5, 7});
  EXPECT_EQ(found.runs, 4);
  EXPECT_EQ(found.mean, 4);
  EXPECT_DOUBLE_EQ(found.deviation, 2.581988897471611);
  EXPECT_DOUBLE_EQ(found.error, 1.2909944487358056);
  EXPECT_EQ(found.best, 1);
  EXPECT_EQ(found.worst, 7);
}

TEST(Result, CombinesCasesAsTheBoardRanksThem) {
  EXPECT_NEAR(ranked(Ranking::Last).score().value_or(0), 8e-6, 1e-18);
  EXPECT_NEAR(ranked(Ranking::Mean).score().value_or(0), 5e-6, 1e-18);
  EXPECT_NEAR(ranked(Ranking::Geom).score().value_or(0), 4e-6, 1e-18);
  EXPECT_NEAR(ranked(Ranking::Last).geomean().value_or(0), 4e-6, 1e-18);
}

TEST(Result, IsABoardScoreOnlyForAPassingRankedRunOfItsCasesOnAGpu) {
  const auto after = [](const auto& change) {
    Result result = ranked(Ranking::Last);
    change(result);
    return result.is_board_score();
  };
  EXPECT_TRUE(after([](Result&) {}));
  EXPECT_FALSE(after([](Result& result) { result.device = "cpu"; }));
  EXPECT_FALSE(after([](Result& result) { result.has_board_cases = false; }));
  EXPECT_FALSE(after([](Result& result) { result.phases[0].phase = Phase::Benchmark; }));
  EXPECT_FALSE(after([](Result& result) { result.outcome.code = ExitCode::WrongResult; }));
}

TEST(FlatResult, ReadsLinesAsTheServerDoes) {
  FlatResult flat;
  for (const char* line : {"a: 1", "", " b : x: y ", "a: 2", "no colon"}) add_flat_line(flat, line);
  EXPECT_THAT(flat, ElementsAre(Pair("a", "2"), Pair("b", "x: y"), Pair("no colon", "")));
}

TEST(FlatResult, AnyPhaseReadsBack) {
  Random random(7);
  for (int round = 0; round < 500; ++round) {
    PhaseResult phase = {.phase = random.one_of({Phase::Test, Phase::Leaderboard})};
    phase.cases.resize(random.between(1, 12));
    for (CaseResult& result : phase.cases) {
      result.line = "size: " + random.text("123", 1, 4);
      result.verdict.error = random.one_of({"", "", "mismatch: at (1,): 2"});
      const std::vector<double> samples = {1,
                                           static_cast<double>(random.between(1, INT32_MAX)) / 7};
      if (is_timed(phase.phase) && result.verdict.passed()) result.statistics = summarise(samples);
    }
    FlatResult read;
    const FlatResult written = flatten(phase, phase.cases.size(), std::nullopt);
    for (const auto& [key, value] : written) add_flat_line(read, fmt::format("{}: {}", key, value));
    phase.cases = cases_in(read);
    ASSERT_EQ(flatten(phase, phase.cases.size(), std::nullopt), written);
  }
}

}  // namespace
}  // namespace kettle
