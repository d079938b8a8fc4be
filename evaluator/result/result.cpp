#include "result/result.h"

namespace kettle {
namespace {

std::vector<double> mean_seconds(const Result& result) {
  std::vector<double> means;
  const bool has_passed = result.outcome.passed() || result.outcome.code == ExitCode::Risky ||
                          result.outcome.code == ExitCode::Refused;
  if (!has_passed || result.phases.empty() || !result.last_phase().outcome.passed()) return means;
  for (const CaseResult& timed : result.phases.back().cases) {
    if (timed.statistics) means.push_back(timed.statistics->mean / 1e9);
  }
  return means;
}

}  // namespace

const char* Outcome::verdict() const {
  switch (code) {
    case ExitCode::Pass:
    case ExitCode::Slower: return "pass";
    case ExitCode::WrongResult: return "fail";
    case ExitCode::Timeout: return "timeout";
    case ExitCode::NotRun: return "not-run";
    case ExitCode::Refused: return "refused";
    case ExitCode::Risky: return "risky";
    default: return "error";
  }
}

std::optional<double> Result::score() const {
  const std::vector<double> means = mean_seconds(*this);
  if (means.empty()) return std::nullopt;
  return combine(ranking, means);
}

std::optional<double> Result::geomean() const {
  const std::vector<double> means = mean_seconds(*this);
  if (means.empty()) return std::nullopt;
  return geometric_mean(means);
}

bool Result::is_board_score() const {
  return score() && phases.back().phase == Phase::Leaderboard && has_board_cases &&
         !has_small_flush && device != "cpu";
}

void catch_into(Result& result, const std::function<void()>& work) {
  try {
    work();
  } catch (const UserError& error) {
    result.outcome = {error.code(), error.what()};
  } catch (const std::exception& error) {
    result.outcome = {ExitCode::Error, error.what()};
  }
}

}  // namespace kettle
