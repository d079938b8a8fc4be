#include "result/result.h"

#include <cmath>
#include <numeric>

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

std::optional<double> Result::score_error() const {
  const std::optional<double> total = score();
  if (!total) return std::nullopt;
  std::vector<double> errors;
  for (const CaseResult& timed : phases.back().cases) {
    if (!timed.statistics) continue;
    const double error = timed.statistics->error;
    errors.push_back(ranking == Ranking::Geom ? *total * error / timed.statistics->mean
                                              : error / 1e9);
  }
  if (ranking == Ranking::Last) return errors.back();
  const double squares = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
  return std::sqrt(squares) / static_cast<double>(errors.size());
}

bool Result::is_board_score() const {
  return score() && phases.back().phase == Phase::Leaderboard && has_board_cases &&
         !has_small_flush && device != "cpu";
}

void Result::add_inputs(const FileDigests& files) {
  for (const auto& [path, content] : files) inputs.insert(path);
  files_read.insert(files.begin(), files.end());
}

Outcome outcome_of(const std::exception& error) {
  if (const auto* users = dynamic_cast<const UserError*>(&error))
    return {users->code(), error.what()};
  if (const auto* files = dynamic_cast<const fs::filesystem_error*>(&error)) {
    return {ExitCode::Usage,
            fmt::format("cannot use {}: {}", files->path1().string(), files->code().message())};
  }
  const bool is_systems = dynamic_cast<const std::system_error*>(&error) != nullptr;
  return {is_systems ? ExitCode::Usage : ExitCode::Error, error.what()};
}

void catch_into(Result& result, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    result.outcome = outcome_of(error);
  }
}

}  // namespace kettle
