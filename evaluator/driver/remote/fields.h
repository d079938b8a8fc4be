#pragma once

// Every field of what goes between two Kettles. A change here or in protocol/result_fields.h
// needs a new `message_format`.

#include "driver/remote/messages.h"
#include "protocol/result_fields.h"

template <>
struct nlohmann::adl_serializer<std::chrono::system_clock::time_point> {
  static void to_json(json& value, std::chrono::system_clock::time_point time) {
    value = std::chrono::nanoseconds(time.time_since_epoch()).count();
  }

  static void from_json(const json& value, std::chrono::system_clock::time_point& time) {
    time =
        std::chrono::system_clock::time_point(std::chrono::nanoseconds(value.get<std::int64_t>()));
  }
};

/// A source never travels back.
template <>
struct nlohmann::adl_serializer<std::shared_ptr<const std::string>> {
  static void to_json(json& /*value*/, const std::shared_ptr<const std::string>& /*source*/) {}
  static void from_json(const json& /*value*/, std::shared_ptr<const std::string>& /*source*/) {}
};

namespace kettle {

inline constexpr int message_format = 2;

KETTLE_FIELDS(Outcome, code, message)
KETTLE_FIELDS(Statistics, runs, mean, deviation, error, best, worst)
KETTLE_FIELDS(CaseResult, line, verdict, statistics, samples_ns, seed_step, bytes)
KETTLE_FIELDS(ProgramRun, command, out, err, exit_code, seconds)
KETTLE_FIELDS(Compilation, compiler, nvcc_found, nvcc_version, cached)
KETTLE_FIELDS(PhaseResult, phase, start, end, outcome, compilation, run, warm, cases, flat,
              checker_raised, cold_build_seconds, spent)
KETTLE_FIELDS(System, gpu, device_count, cpu, runtime, platform, torch, hostname)
KETTLE_FIELDS(SeedRisk::Case, tally, draws)
KETTLE_FIELDS(SeedRisk, cases, replay, is_partial)

KETTLE_FIELDS(Ratio, value, low, high, process_spread, error)
KETTLE_FIELDS(Variant::Case, line, bytes, time_ns, samples_ns, ratio, speed)
KETTLE_FIELDS(Variant, file, source_hash, outcome, speed, score_ns, ratio, cases, findings)
KETTLE_FIELDS(Comparison, variants, threshold, rounds)
KETTLE_FIELDS(Point, parameters, outcome, stage, score_ns, baseline_ns, device, speed, cases_ns,
              baseline_cases_ns, machine)
KETTLE_FIELDS(CaseFinals, case_line, points, winner, ratio)
KETTLE_FIELDS(CaseWinner, case_line, parameters, score_ns, ratio)
KETTLE_FIELDS(Sweep, points, axes, journal, winners, winners_score_ns, dispatch_table)

KETTLE_FIELDS(KernelProfile, name, time_ns, gap_ns, grid, block, registers, shared_bytes,
              spill_bytes, sass, launches)
KETTLE_FIELDS(CaseProfile, line, score_ns, bytes, memory_ns, costs, kernels)
KETTLE_FIELDS(KernelDigest, name, share, occupancy, possible_occupancy, occupancy_limit,
              spill_instructions, bytes_per_ns, memory_share, compute_share, stall, stall_share)
KETTLE_FIELDS(Profile, kernels, cases, ncu_report, digests)

KETTLE_FIELDS(Result, file, command, source_hash, board, device, machine, engine, secret_seed,
              ranking, has_board_cases, has_small_flush, budget_seconds, system, notices, phases,
              outcome, findings, unchecked, inputs, run_id, source, source_path, files_read,
              is_interpreted, standing, secret_phases, proof, times_a_test_case, seeds, breakdown,
              comparison, sweep, profile)

KETTLE_FIELDS(Request, file, alias, bytes, phases, board, problems, task, engine, device, machine,
              cases, all_cases, secret_seed, timeout_seconds, budget_seconds, cold, builds_quickly,
              small_flush, wants_floor, explains, is_check, only_static, gpu, seeds,
              system_includes)
KETTLE_FIELDS(ComparisonRules, threshold, budget_seconds)
KETTLE_FIELDS(CompareOptions, recalled, revisions, rules)
KETTLE_FIELDS(SweepStep, kind, points, case_line, had_baseline)
KETTLE_FIELDS(ProfileOptions, with_sass, with_ncu)
KETTLE_FIELDS(Work, kind, request, files, compare, step, profile, packed_name)
KETTLE_FIELDS(Answer, result, product, verification)
KETTLE_FIELDS(Layout, working_folder, files, links, folders)

namespace message {

KETTLE_FIELDS(Call, work, layout, contents, problems_variable)
KETTLE_FIELDS(Delivery, contents)
KETTLE_FIELDS(Missing, digests)
KETTLE_FIELDS(Started, result)
KETTLE_FIELDS(SecretRun, seed)
KETTLE_FIELDS(Notice, text)
KETTLE_FIELDS(Status, text)
KETTLE_FIELDS(CaseEnded, phase, result)
KETTLE_FIELDS(Explaining, outcome)
KETTLE_FIELDS(PointEnded, point, inputs)
KETTLE_FIELDS(FinalsEnded, finalists)
KETTLE_FIELDS(CaseFinalsEnded, finals)
KETTLE_FIELDS(Done, answer, source_digest)

}  // namespace message
}  // namespace kettle
