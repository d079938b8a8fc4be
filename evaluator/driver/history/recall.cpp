#include "driver/history/recall.h"

#include "cache/build_cache.h"
#include "driver/history/keep.h"
#include "driver/plan/python_scripts.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::string_view run_prefix = "run:";

/// By number alone, so that laying out one file of a comparison cannot evict another.
constexpr BuildCache::Usage most_laid_out = {500, UINTMAX_MAX};

PastRun find_best(const History& history, const Request& request) {
  League wanted = {.board = request.board,
                   .device_kind = request.device.substr(0, request.device.find(':')),
                   .cases = request.cases.empty() ? "" : cases_key(request.cases)};
  if (!request.task.empty()) wanted.board = open_catalog(request.problems).load(request.task).name;
  if (const auto latest = history.list({.limit = 1}); wanted.board.empty() && !latest.empty()) {
    wanted.board = latest.front().league.board;
  }
  const auto league = history.find_league(wanted);
  if (const auto best = league ? history.best_in(*league) : std::nullopt) return *best;
  throw UserError(
      ExitCode::Usage,
      "there is no best run{}{}: none that the server would take has passed with a score",
      wanted.board.empty() ? "" : " of " + wanted.board,
      wanted.cases.empty() && wanted.device_kind.empty() ? "" : " for these cases and this device");
}

fs::path common_folder(const SourceFiles& files) {
  fs::path folder = files.begin()->first.parent_path();
  for (const auto& [path, bytes] : files) {
    while (folder.has_relative_path() && *path.lexically_relative(folder).begin() == "..")
      folder = folder.parent_path();
  }
  return folder;
}

/// Returns where the submission is. The same files always get the same place, and so the same
/// builds.
fs::path lay_out(const SourceFiles& files, const fs::path& submission) {
  const fs::path from = common_folder(files);
  Fingerprint all;
  for (const auto& [path, bytes] : files)
    all.add(path.lexically_relative(from).native()).add(bytes);
  const BuildCache cache(usable_cache_folder("runs"), most_laid_out);
  const BuildCache::Entry entry = cache.open(all.hex());
  cache.trim();
  const fs::path folder = entry.folder / "files";
  for (const auto& [path, bytes] : files) {
    const fs::path copy = folder / path.lexically_relative(from);
    fs::create_directories(copy.parent_path());
    if (try_read_file(copy) != bytes) replace_file(copy, bytes);
  }
  return folder / submission.lexically_relative(from);
}

}  // namespace

bool names_a_run(const std::string& name) {
  std::error_code ignored;
  return lower_case(name).starts_with(run_prefix) && !fs::exists(name, ignored);
}

PastRun find_run(const History& history, const std::string& name, const Request& request) {
  const std::string lower = lower_case(name);
  const std::string_view which =
      trim(std::string_view(lower).substr(lower.starts_with(run_prefix) ? run_prefix.size() : 0));
  if (which == "best") return find_best(history, request);
  const auto id = parse_integer(which);
  if (!id)
    throw UserError(ExitCode::Usage, "'{}' names no run: expected run:best, or one such as run:12",
                    name);
  const std::vector<PastRun> found = history.list({.id = id});
  if (found.empty()) throw UserError(ExitCode::Usage, "there is no run {}: see `kettle log`", *id);
  return found.front();
}

void recall_run(Request& request) {
  if (!names_a_run(request.file)) return;
  const History history;
  const PastRun run = find_run(history, request.file, request);
  const SourceFiles files = history.files_of(run.id);
  if (!files.contains(run.path))
    throw UserError(ExitCode::Usage, "the history has lost the source of run {}", run.id);
  request.file = lay_out(files, run.path);
  request.alias = fmt::format("{}{}", run_prefix, run.id);
  if (!request.board.empty() || !request.task.empty()) return;
  request.task = run.task;
  if (run.task.empty()) request.board = run.league.board;
}

}  // namespace kettle
