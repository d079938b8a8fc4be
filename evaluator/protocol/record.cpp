#include "protocol/record.h"

#include <array>

#include "support/fields.h"

namespace kettle {

static void to_json(nlohmann::json& json, const FindingCode& code) {
  json = code.name();
}

static void from_json(const nlohmann::json& json, FindingCode& code) {
  code = FindingCode(json.get<std::string>());
}

KETTLE_FIELDS(MismatchMap, rows, cell_height, cell_width, entry)
KETTLE_FIELDS(Finding, code, severity, message, fix, case_line, other_cases, line, file, replay,
              map, matrix_map, output, needs_probes, replay_cases)
KETTLE_FIELDS(SeedTally, case_line, tried, failed, worst_share, worst_secret_seed, seconds)
KETTLE_FIELDS(TimeBreakdown, floor_ns, queued_ns, launch_ns, flush_ns, copy_bytes_per_ns)
KETTLE_FIELDS(CaseCosts, host_ns, operations, compute_ns, tensor_core_ns)
KETTLE_FIELDS(Spent, compiling, on_inputs, in_kernel, checking)
KETTLE_FIELDS(DryRunTally, kernels, built_kernels, cases, followed_cases, extension_seconds,
              triton_seconds)
KETTLE_FIELDS(Verdict, error, remark)

namespace record {

KETTLE_FIELDS(Activity, text)
KETTLE_FIELDS(Progress, samples)
KETTLE_FIELDS(CaseEnded, verdict, samples_ns, seed_step, bytes, spent)
KETTLE_FIELDS(Found, finding, bytes, if_passes_alone)
KETTLE_FIELDS(Suspect, finding)
KETTLE_FIELDS(Unchecked, text)
KETTLE_FIELDS(Measured, breakdown)
KETTLE_FIELDS(Traced, costs)
KETTLE_FIELDS(SeedsTried, tally)
KETTLE_FIELDS(DryRan, tally)
KETTLE_FIELDS(Compiling, text, is_extra)
KETTLE_FIELDS(Notice, text)
KETTLE_FIELDS(FilesRead, files)
KETTLE_FIELDS(NeedsColdStart, variable)
KETTLE_FIELDS(Done, code, message, left_processes, checker_raised, cold_build_seconds)

}  // namespace record

namespace {

/// In the order of `Record`'s alternatives.
constexpr std::array<const char*, std::variant_size_v<Record>> type_names = {
    "ready",     "activity",  "case-started", "progress",         "case-ended",  "found",
    "suspect",   "unchecked", "measured",     "traced",           "seeds-tried", "dry-ran",
    "compiling", "notice",    "files-read",   "needs-cold-start", "done"};

template <std::size_t index = 0>
std::optional<Record> decode_as(const nlohmann::json& value) {
  if constexpr (index == type_names.size()) {
    return std::nullopt;
  } else {
    using Alternative = std::variant_alternative_t<index, Record>;
    if (value.at("type") != type_names[index]) return decode_as<index + 1>(value);
    if constexpr (std::is_empty_v<Alternative>) {
      return Alternative();
    } else {
      return value.get<Alternative>();
    }
  }
}

}  // namespace

std::string encode(const Record& record) {
  nlohmann::json value;
  std::visit(
      [&]<typename Alternative>(const Alternative& fields) {
        if constexpr (!std::is_empty_v<Alternative>) value = fields;
      },
      record);
  value["type"] = type_names.at(record.index());
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Record> decode_record(std::string_view line) {
  try {
    return decode_as(nlohmann::json::parse(line));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace kettle
