#include "spec/job.h"

#include "support/json.h"
#include "support/text.h"

namespace kettle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, max_samples, budget_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StopRule, min_samples, relative_error, wall_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedProtocol, warm_up, timed, recheck, seed_step,
                                   stop_at_failure, logs_case_at_end, failure_exit_code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dialect, name, script_digest, flush_bytes, stop, benchmark,
                                   leaderboard)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeedSearch, count, seconds, start)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, phase, cases, secret_seed, dialect, reference, on_gpu, file,
                                   source, environment, folder, purpose, timed_case, seeds,
                                   output_folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Turn, case_line, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rehearsal, reference, case_line, workers)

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
  return to_line(job);
}

std::string encode(const Rehearsal& rehearsal) {
  return to_line(rehearsal);
}

std::string encode(const Turn& turn) {
  return to_line(turn);
}

Turn decode_turn(const std::string& line) {
  return from_line(line).get<Turn>();
}

Job decode_job(const std::string& line) {
  return from_line(line).get<Job>();
}

Rehearsal decode_rehearsal(const std::string& line) {
  return from_line(line).get<Rehearsal>();
}

}  // namespace kettle
