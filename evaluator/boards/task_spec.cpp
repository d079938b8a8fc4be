#include "boards/task_spec.h"

#include <algorithm>

#include "boards/yaml.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

/// With those that only the server reads.
const std::vector<std::string> spec_keys = {"benchmark_timeout",
                                            "benchmarks",
                                            "config",
                                            "description",
                                            "files",
                                            "gpus",
                                            "kettle",
                                            "lang",
                                            "multi_gpu",
                                            "name",
                                            "ranked_timeout",
                                            "ranking_by",
                                            "seed",
                                            "templates",
                                            "test_timeout",
                                            "tests"};
const std::vector<std::string> kettle_keys = {
    "cpu_nanoseconds", "dialect", "format", "name", "reference", "size_factors", "upstream_digest"};

/// Others may be the server's, or hold YAML anchors.
std::optional<std::string> meant_by(const std::string& key, const std::vector<std::string>& known) {
  constexpr std::size_t stem = 4;
  std::vector<std::string> alike = known;
  std::erase_if(alike, [&](const std::string& name) {
    const bool is_alike = is_near_miss(key, name) ||
                          lower_case(key).substr(0, stem) == name.substr(0, stem) ||
                          (key.size() >= stem && name.ends_with(key));
    return !is_alike;
  });
  if (alike.empty() || std::ranges::count(known, key) > 0) return std::nullopt;
  return nearest_name(key, alike);
}

/// Throws for one that stands in the place of a required key.
std::vector<std::string> list_mistyped_keys(const Yaml& map, const std::vector<std::string>& known,
                                            const std::vector<std::string>& required) {
  std::vector<std::string> warnings;
  for (const auto& [key, value] : map.entries()) {
    const auto meant = meant_by(key, known);
    if (!meant) continue;
    const auto typo = [&](const char* fate) {
      return value.error(fmt::format("unknown key '{}'{}; did you mean '{}'?", key, fate, *meant));
    };
    if (std::ranges::count(required, *meant) > 0 && !map.find(*meant)) throw typo("");
    warnings.emplace_back(typo(" is ignored").what());
  }
  return warnings;
}

std::vector<CaseLine> read_cases(const Yaml& list) {
  if (list.items().empty()) throw list.error("expected at least one case");
  std::vector<CaseLine> cases;
  for (const Yaml& item : list.items()) {
    std::string text;
    for (const auto& [key, value] : item.entries()) {
      text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", key, value.python_text());
    }
    cases.push_back({text, item.line()});
  }
  return cases;
}

Ranking read_ranking(const Yaml& value) {
  for (const Ranking ranking : {Ranking::Last, Ranking::Mean, Ranking::Geom}) {
    if (value.text() == name_of(ranking)) return ranking;
  }
  throw value.error(fmt::format("ranking_by must be last, mean or geom, not '{}'", value.text()));
}

TaskFile read_task_file(const Yaml& entry, const fs::path& folder) {
  const Yaml& name = entry.at("name");
  const fs::path normal = fs::path(name.text()).lexically_normal();
  if (!normal.has_filename() || normal.is_absolute() || normal == "." || *normal.begin() == ".." ||
      name.text().find('\0') != std::string::npos) {
    throw name.error(fmt::format("'{}' does not name a file inside the work folder", name.text()));
  }
  const Yaml& source = entry.at("source");
  if (source.text() == "@SUBMISSION@") return {normal, {}};
  const fs::path path = folder / source.text();
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
    throw source.error(fmt::format("there is no file {}", path.string()));
  }
  return {normal, path};
}

void read_harness_files(const Yaml& root, TaskSpec& spec) {
  const Yaml& files = root.at("files");
  for (const Yaml& entry : files.items()) {
    spec.files.push_back(read_task_file(entry, spec.path.parent_path()));
  }
  if (std::ranges::find(spec.files, fs::path(), &TaskFile::source) == spec.files.end()) {
    throw files.error("no file has the source @SUBMISSION@");
  }
  if (!spec.dialect.empty() && !spec.built_in && !spec.find_file(reference_file_name)) {
    throw files.error(fmt::format("no file is named {}", reference_file_name));
  }
  if (!spec.dialect.empty() && !root.find("config")) return;
  const Yaml& main = root.at("config").at("main");
  spec.main = fs::path(main.text()).lexically_normal();
  if (!spec.find_file(spec.main)) {
    throw main.error(fmt::format("'{}' is not one of the files", main.text()));
  }
}

BuiltIn read_built_in(const Yaml& section) {
  const Yaml* digest = section.find("upstream_digest");
  const Yaml* nanoseconds = section.find("cpu_nanoseconds");
  return {.reference = section.at("reference").text(),
          .upstream_digest = digest ? digest->text() : "",
          .size_factors = section.texts_at("size_factors"),
          .cpu_nanoseconds = nanoseconds ? nanoseconds->positive_number() : 0};
}

}  // namespace

const TaskFile* TaskSpec::find_file(std::string_view file_name) const {
  const auto file = std::ranges::find(files, file_name, &TaskFile::name);
  return file == files.end() ? nullptr : &*file;
}

std::set<fs::path> TaskSpec::paths() const {
  std::set<fs::path> all = {path};
  for (const TaskFile& file : files) {
    if (!file.source.empty()) all.insert(file.source);
  }
  return all;
}

double TaskSpec::timeout(Phase phase) const {
  if (phase == Phase::Test) return test_timeout;
  return phase == Phase::Benchmark ? benchmark_timeout : ranked_timeout;
}

void TaskSpec::for_each_case(const std::function<void(const std::string& line)>& visit) const {
  for (const auto* list : {&tests, &benchmarks}) {
    for (const CaseLine& entry : *list) {
      try {
        visit(entry.text);
      } catch (const UserError& error) {
        throw UserError(error.code(), "{}:{}: {}", path.string(), entry.line, error.what());
      }
    }
  }
}

std::vector<std::string> TaskSpec::cases(Phase phase, bool all_cases) const {
  if (is_timed(phase) && ranking == Ranking::Last && !all_cases) return {benchmarks.back().text};
  std::vector<std::string> lines;
  for (const CaseLine& entry : is_timed(phase) ? benchmarks : tests) lines.push_back(entry.text);
  return lines;
}

std::vector<std::string> TaskSpec::every_case() const {
  std::vector<std::string> lines = cases(Phase::Test);
  append(lines, cases(Phase::Benchmark, /*all_cases=*/true));
  return lines;
}

TaskSpec load_task_spec(const fs::path& path) {
  TaskSpec spec;
  std::error_code ignored;
  spec.path = fs::is_directory(path, ignored) ? path / "task.yml" : path;
  if (!fs::exists(spec.path, ignored)) {
    throw UserError(ExitCode::Usage, "there is no task spec at {}", spec.path.string());
  }
  const Yaml root = Yaml::load(spec.path);

  spec.warnings = list_mistyped_keys(root, spec_keys, {"tests", "benchmarks", "files"});
  if (const Yaml* lang = root.find("lang"); lang && lang->text() != "py") {
    throw lang->error(fmt::format("tasks with 'lang: {}' are not supported", lang->text()));
  }
  if (const Yaml* section = root.find("kettle")) {
    append(spec.warnings, list_mistyped_keys(*section, kettle_keys, {"format", "name", "dialect"}));
    require_format(section->at("format"), 1);
    spec.name = section->at("name").text();
    spec.dialect = section->at("dialect").text();
    spec.dialect_line = section->at("dialect").line();
    if (section->find("reference")) spec.built_in = read_built_in(*section);
  }
  spec.tests = read_cases(root.at("tests"));
  spec.benchmarks = read_cases(root.at("benchmarks"));
  spec.gpus = root.texts_at("gpus");
  if (const Yaml* value = root.find("description")) spec.description = value->text();
  if (const Yaml* value = root.find("ranking_by")) spec.ranking = read_ranking(*value);
  if (const Yaml* value = root.find("seed")) spec.seed = value->integer();
  if (const Yaml* value = root.find("multi_gpu")) spec.multi_gpu = value->boolean();
  for (const auto& [key, timeout] : {std::pair{"test_timeout", &spec.test_timeout},
                                     std::pair{"benchmark_timeout", &spec.benchmark_timeout},
                                     std::pair{"ranked_timeout", &spec.ranked_timeout}}) {
    if (const Yaml* value = root.find(key)) *timeout = value->positive_number();
  }
  if (!spec.built_in || root.find("files")) read_harness_files(root, spec);
  if (const Yaml* templates = root.find("templates"); templates && templates->find("Python")) {
    spec.starter = spec.path.parent_path() / templates->at("Python").text();
  }
  return spec;
}

}  // namespace kettle
