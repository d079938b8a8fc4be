#include "protocol/job.h"

#include "helpers.h"

namespace kettle {
namespace {

/// No field has its default.
Job whole_job() {
  const TimedProtocol protocol = {
      {2, 0.1, 0.2}, 0.3, true, {3, 0.4, 0.5}, Recheck::EveryOutput, 4, true, true, true, 5};
  const Dialect dialect = {"name",
                           "digest",
                           "reason",
                           {{"A", "b"}},
                           true,
                           true,
                           true,
                           {CaseRules::Words::Identifiers, true, true, false},
                           {Cloning::Depth::Deep, true, {"0"}, {"1.weight"}},
                           Dialect::Checker::Either,
                           {"OpError"},
                           Dialect::Clock::Graph,
                           {6, "flush", true},
                           {7, 8, 9, 10},
                           Dialect::Freed::WhenReplaced,
                           true,
                           0.6,
                           {11, 0.7, 0.8, 0.9},
                           protocol,
                           protocol};
  return {Phase::Leaderboard,
          {"a: 1"},
          12,
          dialect,
          "reference",
          "/task",
          "a: 2",
          true,
          true,
          "/not\xFFutf8",
          "two\nlines %n",
          {{"C", "d"}},
          "/folder",
          Purpose::Trace,
          "a: 3",
          {13, 1.5, 14, 15, {1, 10}},
          {{"a: 4"}, 3.5, true},
          "/out",
          {true, true, true, "key"},
          2.5};
}

TEST(Messages, EachComesBackWithAllItsFields) {
  EXPECT_TRUE(decode_job(encode(whole_job())) == whole_job());
  EXPECT_EQ(encode(whole_job()).find('\n'), std::string::npos);
  const Turn turn = {"a: 1", 10, Phase::Leaderboard, true, 7};
  EXPECT_TRUE(decode_turn(encode(turn)) == turn);
  const WarmUp work = {"reference", "a: 1", 3};
  EXPECT_TRUE(decode_warm_up(encode(work)) == work);
}

TEST(Messages, AWorkerGetsEachDialectAsItsFileHasIt) {
  for (const fs::directory_entry& file : fs::directory_iterator(task_specs_folder() / "dialects")) {
    const Job job = {.dialect = load_dialect(file)};
    EXPECT_TRUE(decode_job(encode(job)).dialect == job.dialect) << file;
  }
}

}  // namespace
}  // namespace kettle
