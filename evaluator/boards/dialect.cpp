#include "boards/dialect.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "boards/yaml.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_likes = 16;
constexpr int max_count = 1'000'000;
constexpr double max_seconds = 24 * 60 * 60;

/// The keys that have been looked for in each map.
using KnownKeys = std::map<const Yaml*, std::set<std::string>>;

/// Reads the keys that a map has, and leaves the other fields as the dialect inherited them.
class Section {
 public:
  Section(const Yaml* map, KnownKeys& known) : map_(map), known_(known) {}

  Section operator[](const char* key) const { return {find(key), known_}; }

  const Yaml* find(const char* key) const {
    if (!map_) return nullptr;
    known_[map_].insert(key);
    return map_->find(key);
  }

  void read(const char* key, bool& field) const {
    if (const Yaml* value = find(key)) field = value->boolean();
  }

  void read(const char* key, double& field, double most = max_seconds) const {
    const Yaml* value = find(key);
    if (!value) return;
    field = value->positive_number();
    if (field > most) throw value->error(fmt::format("{} must be at most {:g}", key, most));
  }

  void read(const char* key, std::string& field) const {
    if (const Yaml* value = find(key)) field = value->text();
  }

  void read(const char* key, std::vector<std::string>& field) const {
    if (find(key)) field = map_->texts_at(key);
  }

  /// As in "2" or "0.weight".
  void read_parts(const char* key, std::vector<std::string>& field) const {
    read(key, field);
    for (const std::string& part : field) {
      if (parse_integer(split(part, '.').front()) >= 0) continue;
      throw find(key)->error(fmt::format("'{}' must start with the index of an input", part));
    }
  }

  void read(const char* key, int& field, int least = 0, int most = max_count) const {
    const Yaml* value = find(key);
    if (!value) return;
    if (value->integer() < least || value->integer() > most) {
      throw value->error(fmt::format("{} must be from {} to {}", key, least, most));
    }
    field = static_cast<int>(value->integer());
  }

  void read_mib(const char* key, std::int64_t& bytes) const {
    auto mib = static_cast<int>(bytes >> 20);
    read(key, mib);
    bytes = std::int64_t{mib} << 20;
  }

  /// `names` are in the order of the enum's values.
  template <typename Enum>
  void choose(const char* key, Enum& field, std::initializer_list<std::string_view> names) const {
    const Yaml* value = find(key);
    if (!value) return;
    const auto* name = std::ranges::find(names, value->text());
    if (name == names.end()) throw value->error(fmt::format("expected {}", fmt::join(names, ", ")));
    field = static_cast<Enum>(name - names.begin());
  }

 private:
  const Yaml* map_;
  KnownKeys& known_;
};

void read_schedule(const Section& section, Schedule& schedule) {
  section.read("max_samples", schedule.max_samples, 2);
  section.read("budget_seconds", schedule.budget_seconds);
  section.read("graph_seconds", schedule.graph_seconds);
}

void read_protocol(const Section& section, TimedProtocol& protocol) {
  read_schedule(section["warm_up"], protocol.warm_up);
  section.read("spin_seconds", protocol.spin_seconds);
  section.read("warms_up_every_case", protocol.warms_up_every_case);
  read_schedule(section["timed"], protocol.timed);
  section.choose("recheck", protocol.recheck,
                 {"none", "new_inputs", "last_output", "every_output"});
  section.read("seed_step", protocol.seed_step, 0, INT32_MAX);
  section.read("only_last_case", protocol.only_last_case);
  section.read("stop_at_failure", protocol.stop_at_failure);
  section.read("logs_case_at_end", protocol.logs_case_at_end);
  section.read("failure_exit_code", protocol.failure_exit_code, 0, 255);
}

void read_stop_rule(const Section& section, StopRule& rule) {
  section.read("min_samples", rule.min_samples, 2);
  section.read("min_wall_seconds", rule.min_wall_seconds);
  section.read("relative_error", rule.relative_error, 1);
  if (const Yaml* limit = section.find("wall_seconds")) {
    rule.wall_seconds.reset();
    if (limit->text() != "never") rule.wall_seconds = limit->positive_number();
  }
}

void read_calling(const Section& root, Dialect& dialect) {
  if (const Yaml* variables = root.find("environment")) {
    for (const auto& [name, value] : variables->entries()) {
      if (name.empty() || name.find('=') != name.npos)
        throw value.error(fmt::format("'{}' cannot name a variable", name));
      dialect.environment[name] = value.text();
    }
  }
  root.read("runs_in_pool", dialect.runs_in_pool);
  root.read("imports_submission_first", dialect.imports_submission_first);
  root.read("seeds_global_generators", dialect.seeds_global_generators);
  root.choose("checker", dialect.checker, {"pair", "text", "either", "any"});
  root.read("caught_errors", dialect.caught_errors);

  const Section cases = root["cases"];
  cases.choose("words", dialect.cases.words, {"letters", "underscored", "identifiers"});
  cases.read("booleans", dialect.cases.booleans);
  cases.read("tuples", dialect.cases.tuples);
  cases.read("typed", dialect.cases.typed);
  cases.read("mixes_secret_seed", dialect.cases.mixes_secret_seed);

  const Section clone = root["clone"];
  clone.choose("depth", dialect.clone.depth, {"none", "bare_tensor", "deep"});
  clone.read("in_first_check", dialect.clone.in_first_check);
  clone.read_parts("test_parts", dialect.clone.test_parts);
  clone.read_parts("timed_parts", dialect.clone.timed_parts);
}

void read_timing(const Section& root, Dialect& dialect) {
  root.choose("clock", dialect.clock, {"events", "host", "graph"});
  root.choose("outputs_freed", dialect.outputs_freed,
              {"after_sample", "before_sample", "when_replaced"});
  root.read("times_without_autograd", dialect.times_without_autograd);
  root.read("rest_seconds", dialect.rest_seconds);

  root["flush"].read_mib("mib", dialect.flush.bytes);
  root["flush"].read("function", dialect.flush.function);
  root["flush"].read("before_events", dialect.flush.is_before_events);
  if (dialect.flush.bytes == 0) dialect.flush.function.clear();

  const Section batch = root["batch"];
  batch.read("max_inputs", dialect.batch.max_inputs, 1);
  batch.read_mib("matrices_mib", dialect.batch.matrices_bytes);
  batch.read("first_seed_step", dialect.batch.first_seed_step, 0, INT32_MAX);
  batch.read("seed_step", dialect.batch.seed_step, 0, INT32_MAX);

  read_stop_rule(root["stop"], dialect.stop);
  read_protocol(root["benchmark"], dialect.benchmark);
  read_protocol(root["leaderboard"], dialect.leaderboard);
}

/// Other unknown keys are passed over, since they may be a later release's.
void refuse_misspelt_keys(const KnownKeys& known) {
  for (const auto& [map, keys] : known) {
    for (const auto& [key, value] : map->entries()) {
      if (keys.contains(key)) continue;
      for (const std::string& other : keys) {
        if (is_near_miss(key, other))
          throw value.error(fmt::format("unknown key '{}'; did you mean '{}'?", key, other));
      }
    }
  }
}

/// What no single key shows, since each may be inherited.
void require_complete(const Dialect& dialect, const Yaml& root) {
  const auto require = [&](bool is_there, std::string_view section, const char* key) {
    if (!is_there)
      throw root.error(
          fmt::format("{}.{} is missing, here and in any dialect that this is like", section, key));
  };
  require(dialect.stop.min_samples > 0, "stop", "min_samples");
  for (const Phase phase : {Phase::Benchmark, Phase::Leaderboard}) {
    const Schedule& timed = dialect.protocol(phase).timed;
    require(timed.max_samples > 0, name_of(phase), "timed.max_samples");
    if (dialect.clock == Dialect::Clock::Graph) {
      require(timed.graph_seconds > 0, name_of(phase), "timed.graph_seconds");
    } else {
      require(timed.budget_seconds > 0, name_of(phase), "timed.budget_seconds");
    }
  }
}

/// `heirs` are the dialects that are like this one, each by way of the next.
Dialect load_inherited(const fs::path& file, std::vector<std::string> heirs) {
  const Yaml root = Yaml::load(file);
  require_format(root.at("format"), 1);
  KnownKeys known;
  const Section section(&root, known);
  const bool is_asked_for = heirs.empty();
  heirs.push_back(file.stem());

  Dialect dialect;
  if (const Yaml* like = section.find("like")) {
    const fs::path parent = file.parent_path() / (like->text() + ".yml");
    if (std::ranges::count(heirs, like->text()) > 0) {
      throw like->error(
          fmt::format("'like' goes in a circle: {}, {}", fmt::join(heirs, ", "), like->text()));
    }
    if (heirs.size() > max_likes)
      throw like->error(fmt::format("'like' goes through more than {} dialects", max_likes));
    if (std::error_code ignored; !fs::exists(parent, ignored))
      throw like->error(fmt::format("there is no dialect '{}'", like->text()));
    dialect = load_inherited(parent, heirs);
  }
  dialect.name = file.stem();
  dialect.script_digest = root.at("script_digest").text();
  section.find("syntax_digest");  // Only the catalog reads it.
  section.read("official_only", dialect.official_only);
  read_calling(section, dialect);
  read_timing(section, dialect);
  refuse_misspelt_keys(known);
  if (is_asked_for && dialect.official_only.empty()) require_complete(dialect, root);
  return dialect;
}

}  // namespace

int Batch::size_for(const Arguments& arguments) const {
  if (matrices_bytes == 0) return max_inputs;
  const auto number = [&](const char* name) {
    return static_cast<double>(find_integer(arguments, name).value_or(1));
  };
  const double bytes = number("batch") * number("n") * number("n") * sizeof(float);
  if (bytes <= 0) return 1;
  const double fitting = static_cast<double>(matrices_bytes) / bytes;
  return static_cast<int>(std::clamp<double>(fitting, 1, max_inputs));
}

Dialect load_dialect(const fs::path& file) {
  return load_inherited(file, {});
}

}  // namespace kettle
