#include "driver/workers/supervise.h"

#include <thread>

#include "helpers.h"
#include "process/keeper.h"
#include "protocol/record.h"

namespace kettle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Silent final : public Observer {
  void on_start(const Result& /*result*/) override {}
  void on_secret_run(std::int64_t /*seed*/) override {}
  void on_explaining(const Outcome& /*outcome*/) override {}
  void on_points(std::size_t /*done*/, std::size_t /*total*/) override {}
  void on_notice(const std::string& /*text*/) override {}
  void on_status(const std::string& /*text*/) override {}
  void on_case(Phase /*phase*/, const CaseResult& /*result*/) override {}
};

/// Supervises a worker that sends these records for a job of two cases, and exits with 0.
PhaseResult play(Phase phase, const std::vector<Record>& records) {
  const auto worker = Child::fork([&] {
    Channel channel((Fd(child_channel_fd)));
    for (const Record& record : records) channel.send(encode(record));
    return 0;
  });
  const Job job = {
      phase, {"a: 1", "a: 2"}, {}, load_dialect(task_specs_folder() / "dialects/pmpp2.yml")};
  Silent observer;
  return supervise_phase(*worker, job, {30}, observer).result;
}

int exit_code(const PhaseResult& result) {
  return result.run ? result.run->exit_code : -1;
}

TEST(Supervise, ARankedFailureExitsWithZeroAsOnTheBoard) {
  const std::vector<Record> records = {record::CaseStarted{}, record::CaseEnded{{"wrong"}},
                                       record::Done{}};
  const PhaseResult result = play(Phase::Leaderboard, records);
  EXPECT_EQ(result.outcome.code, ExitCode::WrongResult);
  EXPECT_EQ(exit_code(result), 0);
  EXPECT_THAT(result.flat,
              ElementsAre(Pair("benchmark-count", "2"), Pair("benchmark.0.spec", "a: 1"),
                          Pair("benchmark.0.status", "fail"), Pair("benchmark.0.error", "wrong"),
                          Pair("check", "fail")));
  EXPECT_EQ(exit_code(play(Phase::Benchmark, records)), 112);
}

TEST(Supervise, AnEarlyExitKeepsEarlierCasesAndGivesNoVerdict) {
  const PhaseResult result =
      play(Phase::Test, {record::CaseStarted{}, record::CaseEnded{}, record::CaseStarted{}});
  EXPECT_EQ(result.outcome.code, ExitCode::Error);
  EXPECT_THAT(result.outcome.message, HasSubstr("test phase, on case 'a: 2'"));
  EXPECT_THAT(result.flat, ElementsAre(Pair("test-count", "2"), Pair("test.0.spec", "a: 1"),
                                       Pair("test.0.status", "pass"), Pair("test.1.spec", "a: 2")));
}

TEST(Supervise, OnlyWorkThatTheBoardWouldDoCountsTowardsTheTimeout) {
  const auto outcome_of = [](bool is_extra) {
    const auto worker = Child::fork([&] {
      Channel channel((Fd(child_channel_fd)));
      for (int step = 0; step < 12; ++step) {
        channel.send(encode(record::Compiling{"compiling", is_extra}));
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
      return channel.send(encode(record::Done{})) ? 0 : 1;
    });
    Silent observer;
    return follow(*worker, {1}, observer, [](const Record&) { return true; }).outcome("", 1).code;
  };
  EXPECT_EQ(outcome_of(/*is_extra=*/true), ExitCode::Pass);
  EXPECT_EQ(outcome_of(/*is_extra=*/false), ExitCode::Timeout);
}

TEST(Supervise, NothingIsLoggedBeforeTheWarmUpEnds) {
  const PhaseResult result = play(Phase::Benchmark, {record::Activity{"warming up"}});
  EXPECT_THAT(result.outcome.message, HasSubstr("while warming up"));
  EXPECT_TRUE(result.flat.empty());
}

TEST(Supervise, RecordsOutOfOrderNeverPass) {
  EXPECT_EQ(play(Phase::Test, {record::Done{}}).outcome.code, ExitCode::Error);
  EXPECT_EQ(
      play(Phase::Test, {record::CaseEnded{}, record::CaseEnded{}, record::Done{}}).outcome.code,
      ExitCode::Error);
}

}  // namespace
}  // namespace kettle
