#include "protocol/record.h"

#include <array>

#include "protocol/result_fields.h"

namespace kettle {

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
