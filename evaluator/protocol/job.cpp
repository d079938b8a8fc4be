#include "protocol/job.h"

#include "support/fields.h"
#include "support/text.h"

namespace kettle {

KETTLE_FIELDS(Schedule, max_samples, budget_seconds, graph_seconds)
KETTLE_FIELDS(StopRule, min_samples, min_wall_seconds, relative_error, wall_seconds)
KETTLE_FIELDS(TimedProtocol, warm_up, spin_seconds, warms_up_every_case, timed, recheck, seed_step,
              only_last_case, stop_at_failure, logs_case_at_end, failure_exit_code)
KETTLE_FIELDS(CaseRules, words, booleans, tuples, mixes_secret_seed, typed)
KETTLE_FIELDS(Cloning, depth, in_first_check, test_parts, timed_parts)
KETTLE_FIELDS(Batch, max_inputs, matrices_bytes, first_seed_step, seed_step)
KETTLE_FIELDS(Flush, bytes, function, is_before_events)
KETTLE_FIELDS(Dialect, name, script_digest, official_only, environment, runs_in_pool,
              imports_submission_first, seeds_global_generators, cases, clone, checker,
              caught_errors, clock, flush, batch, outputs_freed, times_without_autograd,
              rest_seconds, stop, benchmark, leaderboard)
KETTLE_FIELDS(Capability, major, minor)
KETTLE_FIELDS(BoardGpu, model, capability, multiprocessors, threads_per_multiprocessor,
              shared_bytes, memory_bytes, l2_bytes)
KETTLE_FIELDS(SeedSearch, count, seconds, start, first, weights)
KETTLE_FIELDS(OtherInputs, cases, seconds, are_legal)
KETTLE_FIELDS(Shortcuts, shares_objects, reuses_work, draws_on_gpu, variants_key)
KETTLE_FIELDS(Job, phase, cases, secret_seed, dialect, reference, task_folder, warm_up_case, on_gpu,
              is_library, file, source, environment, folder, purpose, timed_case, seeds,
              other_inputs, output_folder, shortcuts, budget_seconds, target, is_for_amd)
KETTLE_FIELDS(Turn, case_line, samples, phase, checks_first, room_bytes)
KETTLE_FIELDS(WarmUp, reference, case_line, workers)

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

std::string encode(const WarmUp& work) {
  return to_line(work);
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

WarmUp decode_warm_up(const std::string& line) {
  return from_line(line).get<WarmUp>();
}

}  // namespace kettle
