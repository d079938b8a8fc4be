#include "spec/catalog.h"

#include <algorithm>
#include <set>

#include "spec/case.h"
#include "spec/yaml.h"
#include "support/digest.h"
#include "support/text.h"

namespace kettle {
namespace {

std::set<fs::path> sorted_entries(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

std::string text_digest(const fs::path& file) {
  return digest(with_lf_endings(read_file(file)));
}

void require_parsable_cases(const TaskSpec& spec) {
  for (const auto* cases : {&spec.tests, &spec.benchmarks}) {
    for (const CaseLine& entry : *cases) {
      try {
        parse_case(entry.text);
      } catch (const UserError& error) {
        throw UserError(error.code(), "{}:{}: {}", spec.path.string(), entry.line, error.what());
      }
    }
  }
}

}  // namespace

Catalog::Catalog(fs::path task_specs, const fs::path& problems)
    : task_specs_(std::move(task_specs)) {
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
      checkout_.push_back({problem.at("name").text(), folder / problem.at("directory").text(),
                           problem.texts_at("gpus")});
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
    if (!listing->gpus.empty()) board.spec.gpus = listing->gpus;
    return board;
  }
  throw UserError(ExitCode::Usage, "unknown board '{}'; did you mean '{}'?{}", name,
                  nearest_name(name, names()),
                  checkout_.empty() ? " Boards that are not built in need --problems." : "");
}

Board Catalog::load(const fs::path& task) const {
  Board board = {.spec = load_task_spec(task)};
  if (const auto& built_in = board.spec.built_in) {
    const fs::path file = task_specs_ / "dialects" / (built_in->dialect + ".yml");
    if (!fs::exists(file)) {
      throw UserError(ExitCode::BadSpec, "{}:{}: unknown dialect '{}'", board.spec.path.string(),
                      built_in->dialect_line, built_in->dialect);
    }
    board.name = board.spec.name;
    board.dialect = load_dialect(file);
  } else {
    board.name = fs::absolute(board.spec.path).lexically_normal().parent_path().filename();
    recognise(board);
  }
  if (board.dialect) require_parsable_cases(board.spec);
  return board;
}

void Catalog::recognise(Board& board) const {
  const auto script = std::ranges::find(board.spec.files, board.spec.main, &TaskFile::name);
  if (script->source.empty()) return;
  const std::string script_digest = text_digest(script->source);
  for (const fs::path& file : sorted_entries(task_specs_ / "dialects")) {
    if (Dialect dialect = load_dialect(file); dialect.script_digest == script_digest) {
      board.dialect = std::move(dialect);
    }
  }
  if (!board.dialect) return;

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
