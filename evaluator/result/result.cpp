#include "result/result.h"

#include <set>

namespace kettle {
namespace {

std::vector<double> mean_seconds(const Result& result) {
  std::vector<double> means;
  if (!result.outcome.passed() || result.phases.empty()) return means;
  for (const CaseResult& timed : result.phases.back().cases) {
    if (timed.statistics) means.push_back(timed.statistics->mean / 1e9);
  }
  return means;
}

}  // namespace

const char* Outcome::verdict() const {
  switch (code) {
    case ExitCode::Pass: return "pass";
    case ExitCode::WrongResult: return "fail";
    case ExitCode::Timeout: return "timeout";
    case ExitCode::NotRun: return "not-run";
    default: return "error";
  }
}

std::optional<double> Result::score() const {
  const std::vector<double> means = mean_seconds(*this);
  if (means.empty()) return std::nullopt;
  if (ranking == Ranking::Last) return means.back();
  return ranking == Ranking::Mean ? arithmetic_mean(means) : geometric_mean(means);
}

std::optional<double> Result::geomean() const {
  const std::vector<double> means = mean_seconds(*this);
  if (means.empty()) return std::nullopt;
  return geometric_mean(means);
}

bool Result::is_board_score() const {
  return score() && phases.back().phase == Phase::Leaderboard && has_board_cases && device != "cpu";
}

std::vector<std::pair<Finding, std::string>> Result::findings() const {
  std::vector<std::pair<Finding, std::string>> firsts;
  std::set<std::string> codes;
  for (const PhaseResult& phase : phases) {
    for (const CaseResult& result : phase.cases) {
      for (const Finding& finding : result.verdict.findings) {
        if (codes.insert(finding.code).second) firsts.emplace_back(finding, result.line);
      }
    }
  }
  return firsts;
}

}  // namespace kettle
