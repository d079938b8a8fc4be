#include "result/record.h"

#include <array>

#include "support/json.h"

namespace kettle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MismatchMap, rows, cell_height, cell_width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, code, severity, message, fix, case_line, map)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeedTally, case_line, tried, failed, worst_share,
                                   worst_secret_seed, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Yardsticks, floor_ns, queued_ns, launch_ns, flush_ns,
                                   copy_bytes_per_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, error, remark)

namespace record {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Activity, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseEnded, verdict, samples_ns, seed_step, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Found, finding, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Suspect, finding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unchecked, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measured, yardsticks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeedsTried, tally)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NeedsColdStart, variable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Done, code, message, left_processes, checker_raised,
                                   cold_build_seconds)

}  // namespace record

namespace {

/// In the order of `Record`'s alternatives.
constexpr std::array<const char*, std::variant_size_v<Record>> type_names = {
    "ready",   "activity",  "case-started", "progress",    "case-ended",       "found",
    "suspect", "unchecked", "measured",     "seeds-tried", "needs-cold-start", "done"};

template <std::size_t index = 0>
std::optional<Record> from_json(const nlohmann::json& value) {
  if constexpr (index == type_names.size()) {
    return std::nullopt;
  } else {
    using Alternative = std::variant_alternative_t<index, Record>;
    if (value.at("type") != type_names[index]) return from_json<index + 1>(value);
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
    return from_json(nlohmann::json::parse(line));
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace kettle
