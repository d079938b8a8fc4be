#include "driver/history/keep.h"

#include <algorithm>
#include <csignal>
#include <set>

#include "driver/build/source.h"
#include "driver/evaluate/replay.h"
#include "driver/history/history.h"
#include "driver/machine/installation.h"
#include "result/result_json.h"
#include "result/time_format.h"
#include "support/digest.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Of each file besides the submission. A larger one is data rather than source.
constexpr std::size_t max_kept_bytes = max_source_bytes;

/// While it lives, a write past `ulimit -f` fails as on a full disk, rather than ending the run.
class SurviveSizeLimit {
 public:
  SurviveSizeLimit() : before_(std::signal(SIGXFSZ, SIG_IGN)) {}
  SurviveSizeLimit(const SurviveSizeLimit&) = delete;
  SurviveSizeLimit& operator=(const SurviveSizeLimit&) = delete;
  ~SurviveSizeLimit() { std::signal(SIGXFSZ, before_); }

 private:
  void (*before_)(int);
};

bool is_users(const fs::path& file) {
  const auto is_in = [&](const fs::path& folder) {
    return fs::weakly_canonical(file).native().starts_with(fs::weakly_canonical(folder).native() +
                                                           '/');
  };
  return !is_system_path(file.native()) && !is_in(installation().include_folder) &&
         !is_in(installation().python_host);
}

/// One that has been saved since the run read it is left out.
SourceFiles files_in(const Result& result) {
  SourceFiles files = {{result.source_path, *result.source}};
  for (const auto& [path, digest_then] : result.files_read) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) || fs::file_size(path, ignored) > max_kept_bytes)
      continue;
    auto bytes = is_users(path) ? try_read_file(path) : std::nullopt;
    if (bytes && content_digest(path) == digest_then)
      files.emplace(fs::path(path).lexically_normal(), std::move(*bytes));
  }
  return files;
}

/// Commands but `check` give the server's refusals as warnings.
bool would_be_refused(const Result& result) {
  return std::ranges::any_of(result.findings, [&](const Finding& finding) {
    return finding.is_refusal() || (result.command != "check" && finding.code != "board-closed" &&
                                    finding.code.kind().shown_by == ShownBy::Server);
  });
}

NewRun describe_run(const Result& result, const Request& request, const std::string& note) {
  NewRun run;
  run.time = iso_8601(std::chrono::system_clock::now());
  run.command = result.command;
  run.file = result.file;
  run.source_hash = source_hash(*result.source);
  run.device = result.device;
  run.verdict = result.outcome.verdict();
  run.note = note;
  run.league = {result.board, result.device == "cpu" ? "cpu" : result.system.gpu};
  run.path = result.source_path;
  run.task = request.task.empty() ? "" : fs::absolute(request.task).lexically_normal().string();
  run.files = files_in(result);
  run.has_board_cases = result.has_board_cases;
  if (const auto score = result.score()) {
    run.score = {*score, result.score_error().value_or(0)};
    std::vector<std::string> lines;
    for (const CaseResult& timed : result.phases.back().cases) lines.push_back(timed.line);
    run.league.cases = cases_key(lines);
    run.can_be_best =
        result.outcome.passed() && !result.is_interpreted && !would_be_refused(result);
  }
  // A comparison's or a sweep's outcome may be another file's.
  const ExitCode code = result.comparison || result.sweep ? ExitCode::Pass : result.outcome.code;
  const bool is_guarded_against = std::ranges::any_of(result.findings, [](const Finding& finding) {
    return finding.code == "kernelguard" && finding.is_error();
  });
  run.disqualifies = is_guarded_against || code == ExitCode::Risky ||
                     (code == ExitCode::WrongResult && result.has_board_cases);
  return run;
}

std::string standing_of(const PastRun& run, const std::optional<PastRun>& best,
                        const Request& request) {
  if (!best || !best->score || !run.score)
    return fmt::format("run {} is the first score for these cases on this device", run.id);
  const std::string command =
      command_for_files({fmt::format("run:{}", best->id), fmt::format("run:{}", run.id)}, request,
                        "compare", request.cases);
  return fmt::format("run {}: {}, {} against the best so far, run {}: {}.{}", run.id,
                     format_score(*run.score), describe_change(*best->score, *run.score), best->id,
                     format_score(*best->score),
                     best->source_hash == run.source_hash ? " That was the same file"
                                                          : " To settle it: " + command);
}

}  // namespace

void keep_run(Result& result, const Request& request, const std::string& note) {
  NewRun run = describe_run(result, request, note);
  const SurviveSizeLimit survive_size_limit;
  History history;
  const std::optional<PastRun> best = run.can_be_best ? history.best_in(run.league) : std::nullopt;
  Result kept = result;
  run.id = history.add(run, [&](std::int64_t id) {
    kept.run_id = id;
    return result_json(kept);
  });
  result.run_id = run.id;
  if (run.can_be_best) result.standing = standing_of(run, best, request);
}

std::string cases_key(const std::vector<std::string>& lines) {
  std::set<std::set<std::string>> cases;
  for (const std::string& line : lines) {
    std::set<std::string> pairs;
    for (const std::string_view pair : split(line, ';'))
      pairs.insert(replace_all(trim(pair), " ", ""));
    cases.insert(pairs);
  }
  return digest(to_text(Json(cases)));
}

}  // namespace kettle
