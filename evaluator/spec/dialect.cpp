#include "spec/dialect.h"

#include "spec/yaml.h"

namespace kettle {
namespace {

int whole_number(const Yaml& value, int least) {
  if (value.integer() < least || value.integer() > INT32_MAX) {
    throw value.error(fmt::format("expected a number from {} to {}", least, INT32_MAX));
  }
  return static_cast<int>(value.integer());
}

Schedule read_schedule(const Yaml& schedule) {
  return {.max_samples = whole_number(schedule.at("max_samples"), 2),
          .budget_seconds = schedule.at("budget_seconds").positive_number()};
}

TimedProtocol read_protocol(const Yaml& protocol) {
  const Yaml* seed_step = protocol.find("seed_step");
  return {.warm_up = read_schedule(protocol.at("warm_up")),
          .timed = read_schedule(protocol.at("timed")),
          .recheck = protocol.at("recheck").boolean(),
          .seed_step = seed_step ? whole_number(*seed_step, 0) : 0,
          .stop_at_failure = protocol.at("stop_at_failure").boolean(),
          .logs_case_at_end = protocol.at("logs_case_at_end").boolean(),
          .failure_exit_code = whole_number(protocol.at("failure_exit_code"), 0)};
}

}  // namespace

Dialect load_dialect(const fs::path& file) {
  const Yaml root = Yaml::load(file);
  require_format(root.at("format"), 1);
  const Yaml& stop = root.at("stop");
  return {.name = file.stem(),
          .script_digest = root.at("script_digest").text(),
          .flush_bytes = std::int64_t{whole_number(root.at("flush_mib"), 0)} << 20,
          .stop = {.min_samples = whole_number(stop.at("min_samples"), 2),
                   .relative_error = stop.at("relative_error").positive_number(),
                   .wall_seconds = stop.at("wall_seconds").positive_number()},
          .benchmark = read_protocol(root.at("benchmark")),
          .leaderboard = read_protocol(root.at("leaderboard"))};
}

}  // namespace kettle
