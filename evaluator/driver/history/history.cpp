#include "driver/history/history.h"

#include <fmt/core.h>

#include "driver/build/source.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/folders.h"
#include "support/json.h"

namespace kettle {
namespace {

constexpr std::int64_t history_format = 1;

// It keeps SQLite's default journal, since a write-ahead log does not work on a shared home folder.
// `bundle` is a digest of all of a run's files.
constexpr const char* history_tables = R"(
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, command TEXT NOT NULL,
    file TEXT NOT NULL, source_hash TEXT NOT NULL, device TEXT NOT NULL, verdict TEXT NOT NULL,
    score_s REAL, score_err_s REAL, note TEXT NOT NULL, board TEXT NOT NULL,
    device_kind TEXT NOT NULL, cases TEXT NOT NULL, path TEXT NOT NULL, task TEXT NOT NULL,
    bundle TEXT NOT NULL, has_board_cases INTEGER NOT NULL, can_be_best INTEGER NOT NULL,
    disqualifies INTEGER NOT NULL);
  CREATE INDEX runs_by_score ON runs (board, device_kind, cases, score_s) WHERE can_be_best;
  CREATE INDEX failed_runs ON runs (board, bundle) WHERE disqualifies;
  CREATE TABLE results (run INTEGER PRIMARY KEY REFERENCES runs, json TEXT NOT NULL);
  CREATE TABLE sources (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE files (
    run INTEGER NOT NULL REFERENCES runs, path TEXT NOT NULL,
    hash TEXT NOT NULL REFERENCES sources, PRIMARY KEY (run, path)) WITHOUT ROWID;
  PRAGMA user_version = 1;
)";

constexpr const char* run_columns =
    "id, time, command, file, source_hash, device, verdict, score_s, score_err_s, note, board, "
    "device_kind, cases, path, task";

constexpr const char* may_be_best =
    "can_be_best AND NOT EXISTS (SELECT 1 FROM runs AS failed WHERE failed.disqualifies AND "
    "failed.board = runs.board AND failed.bundle = runs.bundle)";

std::string text_of(const Database::Value& value) {
  return value_if<std::string>(value).value_or("");
}

std::int64_t number_from(const Database& database, std::string_view query) {
  return value_if<std::int64_t>(database.run(query).at(0).at(0)).value_or(0);
}

/// From `run_columns`.
PastRun read_run(const Database::Row& row) {
  const auto text = [&](std::size_t column) { return text_of(row.at(column)); };
  PastRun run = {.id = value_if<std::int64_t>(row.at(0)).value_or(0),
                 .time = text(1),
                 .command = text(2),
                 .file = text(3),
                 .source_hash = text(4),
                 .device = text(5),
                 .verdict = text(6),
                 .note = text(9),
                 .league = {text(10), text(11), text(12)},
                 .path = text(13),
                 .task = text(14)};
  if (const auto score = value_if<double>(row.at(7)))
    run.score = {*score, value_if<double>(row.at(8)).value_or(0)};
  return run;
}

fs::path with_its_folder(const fs::path& file) {
  const fs::path folder = file.parent_path();
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw unusable_folder(folder, "the history", "KETTLE_DATA_DIR", error);
  }
  return file;
}

}  // namespace

fs::path History::file() {
  return data_folder() / "history.sqlite";
}

History::History() : database_(with_its_folder(file())) {
  if (number_from(database_, "PRAGMA user_version") == 0) {
    database_.run("BEGIN IMMEDIATE");
    if (number_from(database_, "SELECT count(*) FROM sqlite_master") == 0)
      database_.run_script(history_tables);
    database_.run("COMMIT");
  }
  const std::int64_t format = number_from(database_, "PRAGMA user_version");
  if (format == history_format) return;
  throw UserError(
      ExitCode::Usage, "{} is {}, and is left as it is", database_.file().string(),
      format > history_format ? "from a later release of Kettle" : "no history of Kettle's");
}

std::int64_t History::add(const NewRun& run,
                          const std::function<std::string(std::int64_t)>& result_for) {
  std::map<fs::path, std::string> hashes;
  Fingerprint bundle;
  for (const auto& [path, bytes] : run.files) bundle.add(hashes[path] = source_hash(bytes));
  using Value = Database::Value;
  const auto flag = [](bool is_set) { return Value(std::int64_t{is_set}); };

  database_.run("BEGIN IMMEDIATE");
  database_.run(
      fmt::format("INSERT INTO runs ({}, bundle, has_board_cases, can_be_best, disqualifies) "
                  "VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  run_columns),
      {run.time, run.command, run.file, run.source_hash, run.device, run.verdict,
       run.score ? Value(run.score->value) : Value(), run.score ? Value(run.score->error) : Value(),
       run.note, run.league.board, run.league.device_kind, run.league.cases, run.path, run.task,
       bundle.hex(), flag(run.has_board_cases), flag(run.can_be_best), flag(run.disqualifies)});
  const std::int64_t id = number_from(database_, "SELECT last_insert_rowid()");
  database_.run("INSERT INTO results VALUES (?, ?)", {id, result_for(id)});
  for (const auto& [path, bytes] : run.files) {
    database_.run("INSERT OR IGNORE INTO sources VALUES (?, CAST(? AS BLOB))",
                  {hashes[path], bytes});
    database_.run("INSERT INTO files VALUES (?, ?, ?)", {id, path.string(), hashes[path]});
  }
  database_.run("COMMIT");
  return id;
}

std::vector<PastRun> History::list(const RunFilter& filter) const {
  std::vector<PastRun> runs;
  for (const Database::Row& row : database_.run(
           fmt::format("SELECT {} FROM runs WHERE ?1 IN ('', board) AND ?2 IN ('', path) AND "
                       "id BETWEEN ?3 AND ?4 ORDER BY id DESC LIMIT ?5",
                       run_columns),
           {filter.board, filter.path, filter.id.value_or(0), filter.id.value_or(INT64_MAX),
            filter.limit.value_or(-1)})) {
    runs.push_back(read_run(row));
  }
  return runs;
}

std::string History::result_of(std::int64_t id) const {
  const auto rows = database_.run("SELECT json FROM results WHERE run = ?", {id});
  return rows.empty() ? "" : text_of(rows.front().at(0));
}

SourceFiles History::files_of(std::int64_t id) const {
  SourceFiles files;
  for (const Database::Row& row : database_.run(
           "SELECT path, bytes, hash FROM files JOIN sources USING (hash) WHERE run = ?", {id})) {
    const std::string& bytes = files[text_of(row.at(0))] = text_of(row.at(1));
    if (source_hash(bytes) == text_of(row.at(2))) continue;
    throw UserError(ExitCode::Usage, "{} is damaged: a file of run {} is not as it was kept",
                    database_.file().string(), id);
  }
  return files;
}

std::map<fs::path, std::string> History::hashes_of(std::int64_t id) const {
  std::map<fs::path, std::string> hashes;
  for (const Database::Row& row : database_.run("SELECT path, hash FROM files WHERE run = ?", {id}))
    hashes[text_of(row.at(0))] = text_of(row.at(1));
  return hashes;
}

std::optional<std::string> History::source_with(const std::string& hash) const {
  const auto rows = database_.run("SELECT bytes FROM sources WHERE hash = ?", {hash});
  std::string bytes = rows.empty() ? "" : text_of(rows.front().at(0));
  return source_hash(bytes) == hash ? std::optional(std::move(bytes)) : std::nullopt;
}

std::vector<CaseTime> History::case_times_of(std::int64_t id) const {
  // Most of a result is its samples, which SQLite skips far faster than they could be parsed here.
  const auto rows = database_.run(
      "SELECT coalesce(json_extract(json, '$.runs.leaderboard.run.result'), "
      "json_extract(json, '$.runs.benchmark.run.result')) FROM results "
      "WHERE run = ? AND json_valid(json)",
      {id});
  const auto flat = nlohmann::json::parse(rows.empty() ? "" : text_of(rows.front().at(0)), nullptr,
                                          /*allow_exceptions=*/false);
  std::vector<CaseTime> times;
  const auto text = [&](const char* name) {
    const auto found = flat.find(fmt::format("benchmark.{}.{}", times.size(), name));
    return found != flat.end() && found->is_string() ? found->get<std::string>() : "";
  };
  const auto seconds = [&](const char* name) {
    return std::strtod(text(name).c_str(), nullptr) / 1e9;
  };
  while (!text("mean").empty()) times.push_back({text("spec"), {seconds("mean"), seconds("err")}});
  return times;
}

std::optional<League> History::find_league(const League& wanted) const {
  const auto rows = database_.run(
      fmt::format("SELECT {} FROM runs WHERE {} AND ?1 IN ('', board) AND ?3 IN ('', cases) AND "
                  "(?2 IN ('', device_kind) OR (?2 = 'cuda' AND device_kind != 'cpu')) "
                  "ORDER BY has_board_cases DESC, id DESC LIMIT 1",
                  run_columns, may_be_best),
      {wanted.board, wanted.device_kind, wanted.cases});
  return rows.empty() ? std::nullopt : std::optional(read_run(rows.front()).league);
}

std::optional<PastRun> History::best_in(const League& league) const {
  const auto rows = database_.run(
      fmt::format("SELECT {} FROM runs WHERE {} AND board = ? AND device_kind = ? AND cases = ? "
                  "ORDER BY score_s LIMIT 1",
                  run_columns, may_be_best),
      {league.board, league.device_kind, league.cases});
  return rows.empty() ? std::nullopt : std::optional(read_run(rows.front()));
}

std::set<std::int64_t> History::ids_that_may_be_best() const {
  std::set<std::int64_t> ids;
  for (const Database::Row& row :
       database_.run(fmt::format("SELECT id FROM runs WHERE {}", may_be_best)))
    ids.insert(value_if<std::int64_t>(row.at(0)).value_or(0));
  return ids;
}

}  // namespace kettle
