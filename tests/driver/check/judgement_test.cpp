#include "boards/catalog.h"
#include "driver/check/seed_findings.h"
#include "driver/check/time_findings.h"
#include "driver/evaluate/sanitizer.h"
#include "helpers.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

using testing::HasSubstr;

/// "severity code", or "nothing".
std::string kind(const std::optional<Finding>& finding) {
  return finding ? name_of(finding->severity) + (" " + std::string(finding->code.name()))
                 : "nothing";
}

TEST(SeedRisk, TheBoundIsWilsons) {
  EXPECT_NEAR(rate_bound(81, 263), 0.3662, 1e-4);
  EXPECT_NEAR(rate_bound(0, 20), 0.1611, 1e-4);
  EXPECT_NEAR(rate_bound(5, 5), 1, 1e-12);
}

TEST(SeedRisk, AFailureCountsOnceForEachInputThatAnUploadDraws) {
  const SeedTally rare = {.tried = 2000, .failed = 1};
  EXPECT_EQ(kind(judge_seeds({{{rare, 1}}})), "warning seed-failure");
  EXPECT_EQ(kind(judge_seeds({{{rare, 101}}})), "error seed-failure");
  EXPECT_NEAR((SeedRisk{{{rare, 1}, {rare, 99}}}).per_upload(), 0.04878, 1e-5);
}

TEST(SeedRisk, EveryRankedCaseGetsTimeByTheRootOfItsInputs) {
  const Board board = Catalog(task_specs_folder(), {}).find("sort_v2");
  const PhaseResult ranked = {.cases = {{.line = "n: 2", .statistics = Statistics{.runs = 99}},
                                        {.line = "n: 3", .statistics = Statistics{.runs = 3}}}};
  const std::vector<std::string> lines = {"n: 1", "n: 2", "n: 3"};
  EXPECT_THAT(weigh_cases(lines, board, ranked), testing::ElementsAre(1, 10, 2));
}

TEST(SeedRisk, AMarginIsThinFromHalfTheTolerance) {
  const auto judged = [](double share) {
    return kind(judge_seeds({{{{.tried = 9}}, {{.tried = 9, .worst_share = share}}}}));
  };
  EXPECT_EQ(judged(0.49), "nothing");
  EXPECT_EQ(judged(0.51), "warning thin-margin");
}

TEST(TimeFindings, AScoreIsJudgedAgainstTheFloorAndItsQueuedTime) {
  const TimeBreakdown card = {
      .floor_ns = 70e3, .queued_ns = 84e3, .launch_ns = 60e3, .flush_ns = 90e3};
  EXPECT_EQ(kind(judge_score({.mean = 40e3}, card)), "warning below-floor");
  EXPECT_EQ(kind(judge_score({.mean = 66e3}, card)), "nothing");
  EXPECT_EQ(kind(judge_score({.mean = 86e3}, card)), "nothing");
  EXPECT_EQ(kind(judge_score({.mean = 100e3}, card)), "warning launch-bound");
  EXPECT_EQ(kind(judge_score({.mean = 100e3}, card, /*is_noisy=*/true)), "nothing");
  TimeBreakdown slow_to_launch = card;
  slow_to_launch.launch_ns = 1e6;
  EXPECT_EQ(kind(judge_score({.mean = 1e6}, slow_to_launch, /*is_noisy=*/true)),
            "warning launch-bound");
  TimeBreakdown quick_to_launch = card;
  quick_to_launch.launch_ns = 5e3;
  EXPECT_EQ(kind(judge_score({.mean = 100e3}, quick_to_launch)), "nothing");
}

TEST(TimeFindings, LimitsAreNearFromHalfWay) {
  EXPECT_EQ(kind(judge_build_time(59)), "nothing");
  EXPECT_EQ(kind(judge_build_time(61)), "warning timeout-risk");
  const Schedule ranked = {100, 30};
  const auto judged = [&](double seconds, double mean_ns) {
    const PhaseResult phase = {.run = ProgramRun{.seconds = seconds},
                               .cases = {{.statistics = Statistics{.mean = mean_ns}}}};
    return kind(judge_run_time(phase, 180, &ranked));
  };
  EXPECT_EQ(judged(89, 1e6), "nothing");
  EXPECT_EQ(judged(91, 1e6), "warning timeout-risk");
  EXPECT_EQ(judged(5, 745e6), "warning timeout-risk");

  PhaseResult building = {.run = ProgramRun{.seconds = 95}};
  building.cold_build_seconds = 93;
  EXPECT_THAT(judge_run_time(building, 180, nullptr).value_or(Finding()).fix,
              testing::HasSubstr("its build"));
}

TEST(TimeFindings, OthersOnTheCardThrottlingAndPersistenceAreWarnings) {
  EXPECT_EQ(kind(judge_activity({})), "nothing");
  EXPECT_EQ(kind(judge_activity({.other_processes = 2})), "warning noisy-device");
  EXPECT_EQ(kind(judge_activity({.throttled_by = {"heat"}})), "warning noisy-device");
  const auto persisting = [](const char* text) {
    const Findings found = find_persisting_cache(numbered_lines(text, false));
    return kind(found.empty() ? std::nullopt : std::optional(found.front()));
  };
  EXPECT_EQ(persisting("w.hitProp = cudaAccessPropertyPersisting;"), "warning below-floor");
  EXPECT_EQ(persisting("// no cudaAccessPropertyPersisting here"), "nothing");
}

std::optional<Finding> read_report(const std::string& frames, const Source& source) {
  return read_sanitizer_report(
      "========= COMPUTE-SANITIZER\nprinted by the kernel\n"
      "========= Invalid __global__ write of size 4 bytes\n" +
          frames + "========= \n========= ERROR SUMMARY: 1 error\n",
      source);
}

TEST(Sanitizer, TheFirstFrameInTheSubmissionGivesTheLine) {
  const Finding finding =
      read_report(
          "=========     at void store(float *)+0x30 in /cuda/cub.cuh:90\n"
          "=========     by thread (7,0,0) in block (1,0,0)\n"
          "=========     Access to 0x10 is out of bounds\n"
          "=========         Device Frame: add()+0x10 in /c/kettle-source.cu:12\n",
          {.path = "mine.cu"})
          .value_or(Finding{});
  EXPECT_EQ(finding.line, 12);
  EXPECT_THAT(finding.message,
              HasSubstr("write of size 4 bytes in void store(float *), by thread (7"));
  EXPECT_EQ(kind(read_sanitizer_report("========= ERROR SUMMARY: 0 errors\n", {})), "nothing");
}

TEST(Sanitizer, ALineOfLoadInlinesCopyIsFoundInThePythonFile) {
  const TemporaryFolder folder;
  write_file(folder.path() / "cuda.cu",
             "#include <x>\nvoid a() {\np[i] = 1;\nvoid b() {\np[i] = 1;\n");
  const Source source = {
      .path = "k.py",
      .text = "\n\n\nsrc = '''\nvoid a() {\n  p[i] = 1;\nvoid b() {\n  p[i] = 1;\n'''"};
  const std::string frame =
      "=========     at b()+0x1 in " + (folder.path() / "cuda.cu:5\n").string();
  EXPECT_EQ(read_report(frame, source).value_or(Finding{}).line, 8);
}

TEST(Sanitizer, ARunWithNoReportSaysWhyItHasNone) {
  using testing::HasSubstr;
  const auto message = [](ExitStatus ending, const char* output) {
    return explain_sanitizer_run(ending, output, {}).message;
  };
  EXPECT_THAT(message({ExitStatus::Kind::TimedOut, -9}, ""), HasSubstr("timed out after 300 s"));
  EXPECT_THAT(message({.code = 255}, "========= Error: Device not supported\n"),
              HasSubstr("exited with code 255. ========= Error: Device not supported"));
  EXPECT_THAT(message({}, "========= ERROR SUMMARY: 0 errors\n"), HasSubstr("did not see it"));
}

TEST(Findings, OneCodeCanHaveSeveralCauses) {
  const Finding padded = {.code = "shape-mismatch", .fix = "cut it to [:128]"};
  EXPECT_TRUE(have_same_cause(padded, {.code = "shape-mismatch", .fix = "cut it to [:4096]"}));
  EXPECT_FALSE(have_same_cause(padded, {.code = "shape-mismatch", .fix = "permute it"}));
  EXPECT_EQ(
      find_persisting_cache(numbered_lines("PERSISTING_L2\nn // 2, PERSISTING_L2", true)).size(),
      2U);
}

}  // namespace
}  // namespace kettle
