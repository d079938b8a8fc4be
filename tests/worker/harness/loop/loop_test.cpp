// The steps expected here are those of upstream's eval scripts. tools/benchmarks/schedules.py
// compares many more with the scripts themselves, where there is a checkout.

#include "helpers.h"
#include "worker/harness/loop/fake_board.h"

namespace kettle {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

Dialect dialect(const std::string& name) {
  return load_dialect(task_specs_folder() / "dialects" / (name + ".yml"));
}

std::string steps_of(const std::string& name, Phase phase,
                     std::vector<std::string> cases = {"seed: 5"},
                     std::optional<std::int64_t> secret_seed = {}) {
  FakeBoard board;
  board.call_ns = {0.07e9};
  board.run(dialect(name), phase, std::move(cases), secret_seed);
  return board.steps;
}

std::string times(int count, const std::string& text) {
  return count == 0 ? "" : text + times(count - 1, text);
}

/// `pattern` for each of `count` seeds.
std::string each(const char* pattern, int first_seed, int step, int count) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += fmt::format(fmt::runtime(pattern), first_seed + (i * step));
  return text;
}

std::size_t samples_taken(const std::string& name, Phase phase, std::vector<double> call_ns,
                          double check_seconds = 0) {
  FakeBoard board;
  board.call_ns = std::move(call_ns);
  board.check_seconds = check_seconds;
  board.run(dialect(name), phase, {"batch: 64; n: 2048; seed: 1"});
  return board.ended.at(0).samples_ns.size();
}

FakeBoard failing_on(std::int64_t seed, std::size_t right_calls = 0) {
  FakeBoard board;
  board.call_ns = {1e9};
  board.failing_seed = seed;
  board.right_calls = right_calls;
  return board;
}

TEST(Loop, TestsRunOnACloneAndGoOnAfterAFailure) {
  FakeBoard board = failing_on(1);
  board.run(dialect("pmpp2"), Phase::Test, {"seed: 1", "seed: 2"});
  EXPECT_EQ(board.steps, each("| generate{0} sync call{0}' sync check{0} ", 1, 1, 2));
  EXPECT_FALSE(board.ended.at(0).verdict.passed());
  EXPECT_TRUE(board.ended.at(1).verdict.passed());
}

TEST(Loop, SomeScriptsCloneNothingOrOnlyParts) {
  EXPECT_EQ(steps_of("pmpp1", Phase::Test), "| generate5 sync call5 sync check5 ");
  EXPECT_EQ(steps_of("amd26moe", Phase::Test), "| generate5 sync call5 sync check5 ");
  EXPECT_EQ(steps_of("mla", Phase::Test), "| generate5 sync call5 sync check5' ");
}

TEST(Loop, ABenchmarkWarmsUpAndChecksOnce) {
  const auto passes = [](const char* sample) {
    const std::string pass = "generate5 call5 check5' " + times(3, sample);
    return pass + "| " + pass;
  };
  EXPECT_EQ(steps_of("pmpp2", Phase::Benchmark),
            passes("sync events flush start call5 stop sync "));
  EXPECT_EQ(steps_of("amd26", Phase::Benchmark),
            passes("sync flush events start call5 stop sync "));
}

TEST(Loop, ARankedRunRegeneratesAndRechecksEachSample) {
  const auto ends_with = [](const char* first_check, const char* sample) {
    return EndsWith(first_check + each(sample, 96, 13, 3));
  };
  const auto ranked = [](const char* name) {
    return steps_of(name, Phase::Leaderboard, {"seed: 5"}, 7);
  };
  constexpr const char* first = "| generate83 call83 check83' ";
  constexpr const char* flushed =
      "generate{0} sync events flush start call{0} stop sync check{0}' ";
  EXPECT_THAT(ranked("pmpp2"), ends_with(first, flushed));
  EXPECT_THAT(ranked("amd26"),
              ends_with(first, "generate{0} sync flush events start call{0} stop sync check{0}' "));
  EXPECT_THAT(ranked("nv1"), ends_with("| generate83 call83' check83' ", flushed));
  EXPECT_THAT(ranked("trimul"),
              ends_with(first, "generate{0} sync events start call{0} stop sync check{0}' "));
  EXPECT_THAT(ranked("amd25"), ends_with(first, "generate{0} sync call{0} sync check{0}' "));
  EXPECT_THAT(ranked("amd26moe"),
              ends_with("| generate83 call83 check83 ",
                        "generate{0} sync flush events start call{0} stop sync check{0} "));
}

TEST(Loop, TheOldestScriptsSpinAndNeverChangeASeed) {
  const std::string spin = "generate5 " + times(3, "call5 sync ");
  EXPECT_EQ(steps_of("pmpp1", Phase::Leaderboard, {"seed: 5"}, 7),
            spin + "| generate5 call5 check5 " + times(3, "generate5 sync call5 sync check5 "));
  EXPECT_EQ(steps_of("mla", Phase::Leaderboard, {"seed: 5"}, 7),
            spin + "| generate5 call5 check5' " + times(3, "generate5 sync call5 sync check5' "));
}

TEST(Loop, ABatchIsMadeOnceAndTimedAsOneSample) {
  const auto ranked_pass = [](int first_seed, int count) {
    const auto all = [&](const char* step) { return each(step, first_seed, 42, count); };
    return EndsWith(
        "| " + all("generate{} ") + all("call{}' ") + all("check{}' ") +
        times(3, "sync flush events start " + all("call{} ") + "stop sync " + all("check{}' ")));
  };
  const std::string matrices = "batch: 5; n: 1024; seed: 5";
  EXPECT_THAT(steps_of("nv50", Phase::Leaderboard), ranked_pass(47, 50));
  EXPECT_THAT(steps_of("nv15", Phase::Leaderboard), ranked_pass(47, 15));
  EXPECT_THAT(steps_of("qr", Phase::Leaderboard), ranked_pass(47, 50));
  EXPECT_THAT(steps_of("eigh", Phase::Benchmark, {matrices}), ranked_pass(47, 12));
  EXPECT_THAT(steps_of("chol", Phase::Benchmark, {matrices}), ranked_pass(5, 12));

  FakeBoard board;
  board.run(dialect("nv50"), Phase::Benchmark, {"seed: 5"});
  EXPECT_EQ(board.ended.at(0).samples_ns.at(0), 1000);
}

TEST(Loop, SomeRankedRunsWarmUpOnEveryCase) {
  const auto warms_up_on_second = [](const char* name, const char* step) {
    const std::string steps = steps_of(name, Phase::Leaderboard, {"seed: 5", "seed: 9000"});
    return steps.find(step) < steps.find('|');
  };
  for (const char* name : {"nv50", "nv15", "qr", "eigh"}) {
    EXPECT_TRUE(warms_up_on_second(name, "generate9042")) << name;
  }
  for (const char* name : {"nv1", "chol"})
    EXPECT_FALSE(warms_up_on_second(name, "generate9000")) << name;
}

TEST(Loop, OnlyTheLastOfABatchCanFailARecheckOnNvidiasBoards) {
  const auto passes = [](const char* name, std::int64_t seed) {
    FakeBoard board = failing_on(seed, /*right_calls=*/250);  // The warm-up, and the first check.
    board.run(dialect(name), Phase::Leaderboard, {"seed: 0"});
    EXPECT_EQ(board.ended.at(0).seed_step, board.ended.at(0).verdict.passed() ? 0 : seed);
    return board.ended.at(0).verdict.passed();
  };
  EXPECT_TRUE(passes("nv50", 84));
  EXPECT_FALSE(passes("nv50", 2100));
  EXPECT_FALSE(passes("qr", 84));
}

TEST(Loop, HelionChecksAGraphAndTimesAnother) {
  const std::string test = "generate5 call5' sync capture call5' end replay sync check5' ";
  EXPECT_EQ(steps_of("helion", Phase::Test), "| " + test);

  const std::string steps = steps_of("helion", Phase::Leaderboard);
  const std::string pair = "flush call135 ";
  EXPECT_THAT(steps, StartsWith(test + "generate5 flush call5 events start"));
  EXPECT_THAT(
      steps,
      EndsWith("| rest10 " + test + each("generate{0} replay sync check{0}' ", 18, 13, 10) +
               "generate135 " + pair + "events start " + times(5, pair) + "stop sync capture " +
               times(2, pair) + "end sync capture flush flush end sync " +
               times(20, "events start replay stop sync ")));

  FakeBoard board;
  board.run(dialect("helion"), Phase::Benchmark, {"seed: 5"});
  EXPECT_THAT(board.ended.at(0).samples_ns, testing::Each(1000));
  EXPECT_THAT(board.steps, HasSubstr("capture " + times(990, "flush ") + "end"));
}

TEST(Loop, OnlyARankedRunStopsAtAFailure) {
  FakeBoard benchmark = failing_on(1);
  benchmark.run(dialect("pmpp2"), Phase::Benchmark, {"seed: 1", "seed: 2"});
  EXPECT_EQ(benchmark.ended.size(), 2U);

  FakeBoard ranked = failing_on(27);
  ranked.run(dialect("pmpp2"), Phase::Leaderboard, {"seed: 1", "seed: 2"});
  ASSERT_EQ(ranked.ended.size(), 1U);
  EXPECT_EQ(ranked.ended[0].verdict.error, "wrong");
  EXPECT_EQ(ranked.ended[0].seed_step, 26);
}

TEST(Loop, StopsAtWhicheverLimitComesFirst) {
  EXPECT_EQ(samples_taken("pmpp2", Phase::Benchmark, {1000, 1010}), 26U);         // 0.1% error.
  EXPECT_EQ(samples_taken("pmpp1", Phase::Benchmark, {1e6, 1.01e6}), 3U);         // 1% error.
  EXPECT_EQ(samples_taken("pmpp2", Phase::Leaderboard, {1e9, 2.1e9}), 20U);       // More than 30 s.
  EXPECT_EQ(samples_taken("pmpp2", Phase::Leaderboard, {1000, 2000}, 9.9), 13U);  // Two minutes.
  EXPECT_EQ(samples_taken("pmpp1", Phase::Leaderboard, {1e6, 2e6}, 10), 100U);    // No such limit.
  EXPECT_EQ(samples_taken("pmpp2", Phase::Benchmark, {1e12, 2e12}), 3U);
  EXPECT_EQ(samples_taken("nv1", Phase::Benchmark, {0.9e6}), 100U);  // At least 0.1 s.
}

TEST(Loop, EachDialectHasItsOwnMostSamples) {
  const std::map<std::string, std::pair<std::size_t, std::size_t>> most = {
      {"pmpp1", {100, 100}},     {"mla", {100, 100}},   {"amd25", {100, 100}},
      {"trimul", {100, 100}},    {"pmpp2", {100, 100}}, {"amd26", {1000, 100}},
      {"amd26moe", {1000, 100}}, {"nv1", {200, 1000}},  {"nv50", {200, 1000}},
      {"nv15", {100, 100}},      {"qr", {200, 1000}},   {"eigh", {200, 1000}},
      {"chol", {200, 1000}},     {"helion", {10, 10}}};
  std::vector<double> erratic(101, 1e4);
  erratic[0] = 1e7;
  for (std::size_t i = 1; i < erratic.size(); i += 2) erratic[i] = 1e5;
  for (const auto& [name, counts] : most) {
    EXPECT_EQ(samples_taken(name, Phase::Benchmark, erratic), counts.first) << name;
    EXPECT_EQ(samples_taken(name, Phase::Leaderboard, erratic), counts.second) << name;
  }
}

}  // namespace
}  // namespace kettle
