#include "boards/catalog.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "boards/case.h"
#include "boards/yaml.h"
#include "support/digest.h"
#include "support/text.h"

namespace kettle {
namespace {

/// The only one that Kettle's own references run under.
constexpr std::string_view built_in_dialect = "pmpp2";

std::set<fs::path> sorted_entries(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

std::string text_digest(const fs::path& file) {
  return digest(with_lf_endings(read_file(file)));
}

}  // namespace

std::string Board::why_official() const {
  if (!dialect) return "Kettle does not recognise its eval script";
  if (!dialect->official_only.empty()) return dialect->official_only;
  if (spec.multi_gpu) return "it uses several GPUs";
  if (spec.built_in || spec.find_file(reference_file_name)) return {};
  return fmt::format("it has no {}", reference_file_name);
}

bool Board::is_closed(std::chrono::system_clock::time_point now) const {
  return std::ranges::any_of(std::array{"%Y-%m-%d %H:%M", "%Y-%m-%d"}, [&](const char* format) {
    std::tm fields = {};
    const char* end = strptime(deadline.c_str(), format, &fields);
    return end && *end == '\0' && timegm(&fields) < std::chrono::system_clock::to_time_t(now);
  });
}

Catalog::Catalog(fs::path task_specs, const fs::path& problems, DigestSyntax digest_syntax)
    : task_specs_(std::move(task_specs)), digest_syntax_(std::move(digest_syntax)) {
  for (const fs::path& folder : sorted_entries(task_specs_)) {
    if (fs::exists(folder / "task.yml")) built_in_.push_back({folder.filename(), folder, {}});
  }
  if (!problems.empty()) list_checkout(problems);
}

void Catalog::list_checkout(const fs::path& problems) {
  std::error_code ignored;
  const fs::path folder =
      fs::is_directory(problems / "problems", ignored) ? problems / "problems" : problems;
  if (!fs::is_directory(folder, ignored)) {
    throw UserError(ExitCode::Usage, "the problems folder {} does not exist", problems.string());
  }
  for (const fs::path& file : sorted_entries(folder)) {
    if (file.extension() != ".yaml" && file.extension() != ".yml") continue;
    const Yaml competition = Yaml::load(file);
    const Yaml* list =
        competition.kind() == Yaml::Kind::Map ? competition.find("problems") : nullptr;
    if (!list) continue;
    for (const Yaml& problem : list->items()) {
      const Yaml* deadline = problem.find("deadline");
      checkout_.push_back({problem.at("name").text(), folder / problem.at("directory").text(),
                           problem.texts_at("gpus"), deadline ? deadline->text() : ""});
    }
  }
  if (checkout_.empty()) {
    throw UserError(
        ExitCode::Usage,
        "{} has no competition files: expected a checkout of gpu-mode/reference-kernels",
        problems.string());
  }
}

std::vector<std::string> Catalog::names() const {
  std::set<std::string> names;
  for (const auto* listings : {&built_in_, &checkout_}) {
    for (const Listing& listing : *listings) names.insert(listing.name);
  }
  return {names.begin(), names.end()};
}

bool Catalog::is_built_in(const std::string& name) const {
  return std::ranges::find(built_in_, name, &Listing::name) != built_in_.end();
}

Board Catalog::find(const std::string& name) const {
  for (const auto* listings : {&checkout_, &built_in_}) {
    const auto listing = std::ranges::find(*listings, name, &Listing::name);
    if (listing == listings->end()) continue;
    Board board = load(listing->task);
    board.name = name;
    board.deadline = listing->deadline;
    if (!listing->gpus.empty()) board.spec.gpus = listing->gpus;
    if (listings == &checkout_) note_changes(board);
    return board;
  }
  throw UserError(ExitCode::Usage, "unknown board '{}'; did you mean '{}'?{}", name,
                  nearest_name(name, names()),
                  checkout_.empty() ? " Boards that are not built in need --problems." : "");
}

Board Catalog::load(const fs::path& task) const {
  Board board = {.spec = load_task_spec(task)};
  if (board.spec.dialect.empty()) {
    board.name = fs::absolute(board.spec.path).lexically_normal().parent_path().filename();
    recognise(board);
  } else {
    board.name = board.spec.name;
    board.dialect = named_dialect(board.spec);
  }
  if (board.dialect) {
    board.spec.for_each_case(
        [&](const std::string& line) { parse_case(line, board.case_rules()); });
  }
  return board;
}

Dialect Catalog::named_dialect(const TaskSpec& spec) const {
  const auto invalid = [&](const std::string& reason) {
    return UserError(ExitCode::BadSpec, "{}:{}: {}", spec.path.string(), spec.dialect_line, reason);
  };
  std::vector<std::string> names;
  for (const fs::path& file : sorted_entries(task_specs_ / "dialects"))
    names.push_back(file.stem());
  if (std::ranges::count(names, spec.dialect) == 0) {
    throw invalid(fmt::format("unknown dialect '{}'; did you mean '{}'?", spec.dialect,
                              nearest_name(spec.dialect, names)));
  }
  if (spec.built_in && spec.dialect != built_in_dialect) {
    throw invalid(fmt::format("a built-in reference needs the dialect {}", built_in_dialect));
  }
  Dialect dialect = load_dialect(task_specs_ / "dialects" / (spec.dialect + ".yml"));
  if (spec.main.empty() && !dialect.official_only.empty()) {
    throw invalid(
        fmt::format("the dialect {} needs its eval script, in config.main", dialect.name));
  }
  // Without its eval script, a task need not have the `utils` that the script flushes with.
  if (spec.main.empty()) dialect.flush.function.clear();
  return dialect;
}

std::optional<Dialect> Catalog::dialect_with(const char* key, const std::string& digest) const {
  for (const fs::path& file : sorted_entries(task_specs_ / "dialects")) {
    const Yaml dialect = Yaml::load(file);
    if (const Yaml* own = dialect.find(key); own && own->text() == digest)
      return load_dialect(file);
  }
  return std::nullopt;
}

void Catalog::recognise(Board& board) const {
  const fs::path& script = board.spec.find_file(board.spec.main)->source;
  if (script.empty()) return;
  board.dialect = dialect_with("script_digest", text_digest(script));
  if (!board.dialect && digest_syntax_) {
    board.dialect = dialect_with("syntax_digest", digest_syntax_(script));
  }
  if (!board.dialect || board.dialect->name != built_in_dialect) return;

  const std::string files_digest = upstream_digest(board.spec);
  for (const Listing& listing : built_in_) {
    const TaskSpec ours = load_task_spec(listing.task);
    if (ours.built_in && ours.built_in->upstream_digest == files_digest) {
      board.name = ours.name;
      board.spec.built_in = ours.built_in;
      return;
    }
  }
}

void Catalog::note_changes(Board& board) const {
  const auto listing = std::ranges::find(built_in_, board.name, &Listing::name);
  if (listing == built_in_.end()) return;
  const TaskSpec ours = load_task_spec(listing->task);
  const auto rules_of = [](const TaskSpec& spec) {
    return std::tie(spec.ranking, spec.seed, spec.test_timeout, spec.benchmark_timeout,
                    spec.ranked_timeout);
  };
  const TaskSpec& theirs = board.spec;
  if (!theirs.built_in) {
    board.changed_parts = "Python files";
  } else if (theirs.tests != ours.tests || theirs.benchmarks != ours.benchmarks) {
    board.changed_parts = "cases";
  } else if (rules_of(theirs) != rules_of(ours)) {
    board.changed_parts = "ranking or timeouts";
  }
}

std::string upstream_digest(const TaskSpec& spec) {
  std::vector<TaskFile> files = spec.files;
  std::ranges::sort(files, {}, &TaskFile::name);
  Fingerprint fingerprint;
  for (const TaskFile& file : files) {
    if (file.source.empty() || file.name == spec.main) continue;
    fingerprint.add(file.name).add(text_digest(file.source));
  }
  return fingerprint.hex();
}

}  // namespace kettle
