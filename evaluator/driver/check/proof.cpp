#include "driver/check/proof.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "support/text.h"

namespace kettle {
namespace {

using Claims = std::vector<std::string>;

std::string listed(Claims claims) {
  if (claims.size() == 1) return claims.front();
  const std::string last = std::move(claims.back());
  claims.pop_back();
  return fmt::format("{} and {}", fmt::join(claims, ", "), last);
}

std::string sentence(const Claims& proven, const Claims& open) {
  return fmt::format("Proven: {}; not proven: {}.", listed(proven), listed(open));
}

void add_build(const Coverage& coverage, Claims& proven, Claims& open) {
  const std::string& gpu = coverage.target;
  if (!coverage.built) {
    open.push_back("that it builds for " + gpu);
    return;
  }
  const int all = coverage.built->kernels;
  const int built = coverage.built->built_kernels;
  if (const int lost = coverage.built->cases - coverage.built->followed_cases; lost > 0) {
    open.push_back(fmt::format("its path through {}", counted(lost, "case")));
  }
  if (all == 0) return;
  if (built == all) {
    proven.push_back("all its device code builds for " + gpu);
  } else if (built == 0) {
    open.push_back("that it builds for " + gpu);
  } else {
    proven.push_back(
        fmt::format("{} of its {} kernels and extensions build for {}", built, all, gpu));
    open.emplace_back("that the others build");
  }
}

}  // namespace

std::string sum_up(const Result& result, const Coverage& coverage) {
  constexpr const char* the_rest = "that nothing else is wrong with it";
  switch (result.outcome.code) {
    case ExitCode::Usage:
    case ExitCode::BadSpec:
    case ExitCode::Interrupted: return {};
    case ExitCode::Refused: return sentence({"the upload would be turned away"}, {the_rest});
    case ExitCode::Risky: return sentence({"it has the error above"}, {the_rest});
    case ExitCode::Pass:
    case ExitCode::NotRun: break;
    default: return sentence({"it fails here, as above"}, {the_rest});
  }

  Claims proven = {"it breaks no upload rule"};
  Claims open;
  const bool has_passed = result.outcome.passed() && !result.phases.empty();
  const char* cases = result.has_board_cases ? "the board's cases" : "the cases given";
  if (has_passed && coverage.ran_on_target) {
    proven.push_back(fmt::format("it passes {} on this {}", cases, coverage.target));
    open.emplace_back(result.unchecked.empty() ? "that it passes under every secret seed"
                                               : "what is listed as not checked");
    return sentence(proven, open);
  }
  add_build(coverage, proven, open);
  if (has_passed) {
    const bool is_on_cpu = result.device == "cpu";
    proven.push_back(fmt::format("it passes {} on {}",
                                 is_on_cpu && result.has_board_cases ? "the test cases" : cases,
                                 is_on_cpu ? "the CPU" : "this " + result.system.gpu));
  }
  open.push_back("that its results are right on " + coverage.target);
  return sentence(proven, open);
}

}  // namespace kettle
