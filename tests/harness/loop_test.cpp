#include "harness/loop.h"

#include <algorithm>

#include "helpers.h"

namespace kettle {
namespace {

/// A submission, task and device in one, which writes down what the loop asks of it.
class Fake final : public Subject, public Timer {
 public:
  std::string steps;
  std::vector<std::int64_t> seeds;
  std::vector<record::CaseEnded> ended;

  /// Samples alternate between these, and each takes `wall_per_sample` seconds.
  std::pair<double, double> durations = {1000, 1000};
  double wall_per_sample = 0;
  std::int64_t failing_seed = -1;

  void run(Phase phase, std::vector<std::string> cases, std::optional<std::int64_t> secret = {}) {
    const Job job = {phase, std::move(cases), secret,
                     load_dialect(task_specs_folder() / "dialects/pmpp2.yml")};
    run_phase(job, *this, *this, [&](const Record& record) {
      if (const auto* last = std::get_if<record::CaseEnded>(&record)) ended.push_back(*last);
      if (std::holds_alternative<record::CaseStarted>(record)) steps += "| ";
    });
  }

  void load_submission() override { steps += "load "; }
  void generate(const Arguments& arguments) override {
    seeds.push_back(std::get<std::int64_t>(arguments.at("seed")));
    steps += "generate ";
  }
  void clone_inputs(CloneFor recipient) override {
    steps += recipient == CloneFor::Checker ? "copy " : "clone ";
  }
  void call() override { steps += "call "; }
  Verdict check(CheckMethod method) override {
    steps += method == CheckMethod::Fastest ? "check " : "recheck ";
    return {seeds.back() == failing_seed ? "wrong" : ""};
  }
  void drop_submission_inputs() override {}
  void drop_output() override {}
  void drop_everything() override {}

  void synchronize() override { steps += "sync "; }
  void flush_and_start(std::int64_t bytes) override {
    steps += fmt::format("flush{} ", bytes >> 20);
  }
  double stop() override {
    steps += "stop ";
    std::swap(durations.first, durations.second);
    wall_ += wall_per_sample;
    return durations.second;
  }
  double wall_seconds() override { return wall_; }

 private:
  double wall_ = 0;
};

constexpr const char* first_check = "generate copy call check ";
constexpr const char* sample = "sync flush256 call stop ";

std::string thrice(const std::string& text) {
  return text + text + text;
}

std::size_t samples_taken(Phase phase, std::pair<double, double> durations, double wall = 0) {
  Fake fake;
  fake.durations = durations;
  fake.wall_per_sample = wall;
  fake.run(phase, {"seed: 1"});
  return fake.ended.at(0).samples_ns.size();
}

TEST(Loop, TestsRunOnACloneAndGoOnAfterAFailure) {
  Fake fake;
  fake.failing_seed = 1;
  fake.run(Phase::Test, {"seed: 1", "seed: 2"});
  EXPECT_EQ(fake.steps,
            "| load generate sync clone call sync check | generate sync clone call sync check ");
  EXPECT_FALSE(fake.ended.at(0).verdict.passed());
  EXPECT_TRUE(fake.ended.at(1).verdict.passed());
}

TEST(Loop, ABenchmarkWarmsUpAndChecksOnce) {
  Fake fake;
  fake.run(Phase::Benchmark, {"seed: 1"});
  const std::string pass = first_check + thrice(sample);
  EXPECT_EQ(fake.steps, "load " + pass + "| " + pass);
}

TEST(Loop, ARankedRunRegeneratesAndRechecksEachSample) {
  Fake fake;
  fake.run(Phase::Leaderboard, {"seed: 5"}, 7);
  EXPECT_THAT(fake.steps,
              testing::EndsWith(fmt::format(
                  "| {}{}", first_check, thrice(fmt::format("generate copy {}recheck ", sample)))));
  EXPECT_THAT(fake.seeds, testing::ElementsAre(83, 83, 96, 109, 122));
}

TEST(Loop, OnlyARankedRunStopsAtAFailure) {
  Fake benchmark;
  benchmark.failing_seed = 1;
  benchmark.run(Phase::Benchmark, {"seed: 1", "seed: 2"});
  EXPECT_EQ(benchmark.ended.size(), 2U);

  Fake ranked;
  ranked.failing_seed = 27;
  ranked.run(Phase::Leaderboard, {"seed: 1", "seed: 2"});
  ASSERT_EQ(ranked.ended.size(), 1U);
  EXPECT_EQ(ranked.ended[0].verdict.error, "wrong");
}

TEST(Loop, StopsAtWhicheverLimitComesFirst) {
  EXPECT_EQ(samples_taken(Phase::Benchmark, {1000, 2000}), 100U);
  EXPECT_EQ(samples_taken(Phase::Benchmark, {1000, 1010}), 26U);    // 0.1% error.
  EXPECT_EQ(samples_taken(Phase::Benchmark, {1e9, 2.1e9}), 7U);     // More than 10 s in all.
  EXPECT_EQ(samples_taken(Phase::Leaderboard, {1e9, 2.1e9}), 20U);  // More than 30 s.
  EXPECT_EQ(samples_taken(Phase::Leaderboard, {1000, 2000}, 10), 13U);
  EXPECT_EQ(samples_taken(Phase::Benchmark, {1e12, 2e12}), 3U);
}

}  // namespace
}  // namespace kettle
