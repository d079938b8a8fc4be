#include "spec/job.h"

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace kettle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, max_samples, budget_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StopRule, min_samples, relative_error, wall_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedProtocol, warm_up, timed, recheck, seed_step,
                                   stop_at_failure, logs_case_at_end, failure_exit_code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dialect, name, script_digest, flush_bytes, stop, benchmark,
                                   leaderboard)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, phase, cases, dialect, reference, on_gpu, file, source,
                                   environment, folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rehearsal, reference, case_line)

namespace {

// CBOR, unlike JSON text, carries any bytes. Escaping its newlines makes it a line.

std::string to_line(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return replace_all(replace_all(bytes, "%", "%p"), "\n", "%n");
}

nlohmann::json from_line(const std::string& line) {
  return nlohmann::json::from_cbor(replace_all(replace_all(line, "%n", "\n"), "%p", "%"));
}

}  // namespace

std::string encode(const Job& job) {
  nlohmann::json value = job;
  if (job.secret_seed) value["secret_seed"] = *job.secret_seed;
  return to_line(value);
}

std::string encode(const Rehearsal& rehearsal) {
  return to_line(rehearsal);
}

Job decode_job(const std::string& line) {
  const nlohmann::json value = from_line(line);
  auto job = value.get<Job>();
  if (value.contains("secret_seed")) job.secret_seed = value["secret_seed"].get<std::int64_t>();
  return job;
}

Rehearsal decode_rehearsal(const std::string& line) {
  return from_line(line).get<Rehearsal>();
}

}  // namespace kettle
