#include "result/flat_result.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "support/text.h"

namespace kettle {
namespace {

std::optional<Statistics> read_statistics(const FlatResult& flat, const std::string& prefix) {
  if (!find_value(flat, prefix + "mean")) return std::nullopt;
  const auto number = [&](const char* field) {
    return std::strtod(find_value(flat, prefix + field).value_or("0").c_str(), nullptr);
  };
  return Statistics{static_cast<int>(number("runs")),
                    number("mean"),
                    number("std"),
                    number("err"),
                    number("best"),
                    number("worst")};
}

std::optional<CaseResult> read_case(const FlatResult& flat, const std::string& prefix) {
  const auto status = find_value(flat, prefix + "status");
  CaseResult result = {.line = find_value(flat, prefix + "spec").value_or(""),
                       .statistics = read_statistics(flat, prefix)};
  if (!status && !result.statistics) return std::nullopt;
  if (status == "fail") {
    result.verdict = Verdict::failure(find_value(flat, prefix + "error").value_or(""));
  } else {
    result.verdict.remark = find_value(flat, prefix + "message").value_or("");
  }
  return result;
}

/// Nothing for a blank line.
std::optional<FlatResult::value_type> split_flat_line(std::string_view line) {
  const std::size_t colon = std::min(line.find(':'), line.size());
  const std::string_view key = line.substr(0, colon);
  const std::string_view value = line.substr(std::min(colon + 1, line.size()));
  if (key.empty() && value.empty()) return std::nullopt;
  return FlatResult::value_type(trim(key), trim(value));
}

/// Each key once, in its first place and with its last value.
FlatResult without_repeats(const FlatResult& lines) {
  FlatResult flat;
  std::map<std::string_view, std::size_t> places;
  for (const auto& [key, value] : lines) {
    const auto [place, is_new] = places.emplace(key, flat.size());
    if (is_new) flat.emplace_back(key, "");
    flat[place->second].second = value;
  }
  return flat;
}

/// A checker's text may have several lines, and the server reads each as a key of its own.
void add_text(FlatResult& flat, const std::string& key, const std::string& text) {
  const std::string printed = key + ": " + text;
  for (const std::string_view line : split_lines(printed)) append(flat, split_flat_line(line));
}

void add_case(FlatResult& flat, const std::string& prefix, const CaseResult& result) {
  flat.emplace_back(prefix + "spec", trim(result.line));
  if (const auto& statistics = result.statistics) {
    flat.emplace_back(prefix + "runs", std::to_string(statistics->runs));
    flat.emplace_back(prefix + "mean", python_float(statistics->mean));
    flat.emplace_back(prefix + "std", python_float(statistics->deviation));
    flat.emplace_back(prefix + "err", python_float(statistics->error));
    flat.emplace_back(prefix + "best", python_float(statistics->best));
    flat.emplace_back(prefix + "worst", python_float(statistics->worst));
    return;
  }
  flat.emplace_back(prefix + "status", result.verdict.passed() ? "pass" : "fail");
  if (!result.verdict.passed()) add_text(flat, prefix + "error", result.verdict.error);
  if (!result.verdict.remark.empty()) add_text(flat, prefix + "message", result.verdict.remark);
}

}  // namespace

void add_flat_line(FlatResult& flat, std::string_view line) {
  const auto entry = split_flat_line(line);
  if (!entry) return;
  const auto known = std::ranges::find(flat, entry->first, &FlatResult::value_type::first);
  if (known == flat.end()) {
    flat.push_back(*entry);
  } else {
    known->second = entry->second;
  }
}

std::optional<std::string> find_value(const FlatResult& flat, std::string_view key) {
  const auto entry = std::ranges::find(flat, key, &FlatResult::value_type::first);
  return entry == flat.end() ? std::nullopt : std::optional(entry->second);
}

std::vector<CaseResult> cases_in(const FlatResult& flat) {
  std::vector<CaseResult> cases;
  // Both kinds, since the oldest scripts report a ranked failure as a test.
  for (const char* kind : {"benchmark", "test"}) {
    for (int index = 0; auto result = read_case(flat, fmt::format("{}.{}.", kind, index));
         ++index) {
      cases.push_back(std::move(*result));
    }
  }
  return cases;
}

FlatResult flatten(const PhaseResult& phase, std::size_t case_count,
                   const std::optional<std::string>& open_case) {
  const std::string kind = is_timed(phase.phase) ? "benchmark" : "test";
  const auto prefix = [&](std::size_t index) { return fmt::format("{}.{}.", kind, index); };

  FlatResult flat = {{kind + "-count", std::to_string(case_count)}};
  for (std::size_t i = 0; i < phase.cases.size(); ++i) add_case(flat, prefix(i), phase.cases[i]);
  if (open_case) flat.emplace_back(prefix(phase.cases.size()) + "spec", trim(*open_case));
  if (phase.outcome.reached_verdict()) flat.emplace_back("check", phase.outcome.verdict());
  return without_repeats(flat);
}

FlatResult flatten_last_case(const PhaseResult& phase) {
  if (!phase.outcome.reached_verdict()) return {};
  if (phase.outcome.passed()) {
    FlatResult flat = flatten(phase, phase.cases.size(), std::nullopt);
    std::erase_if(flat, [](const auto& entry) {
      return entry.first.ends_with(".best") || entry.first.ends_with(".worst");
    });
    return flat;
  }
  FlatResult flat = {{"test-count", "1"}, {"test.0.status", "fail"}};
  add_text(flat, "test.0.error", phase.cases.back().verdict.error);
  return without_repeats(flat);
}

}  // namespace kettle
