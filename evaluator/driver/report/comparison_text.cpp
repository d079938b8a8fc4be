#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/ranges.h>

#include "driver/report/tuning_text.h"
#include "result/statistics.h"
#include "result/time_format.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t most_named_cases = 3;

/// What a case stands to gain, as the factor by which its time could fall, and in words.
using Gains = std::vector<std::pair<double, std::string>>;

std::string ratio_text(const std::optional<Ratio>& ratio) {
  if (!ratio || ratio->low == ratio->high) return "";
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", ratio->value, ratio->low, ratio->high);
}

std::string sentence(const Variant& variant, const Comparison& comparison) {
  const std::string& baseline = comparison.variants.front().file;
  if (variant.speed == Speed::Failed) {
    return fmt::format("{} failed: {}", variant.file, in_one_line(variant.outcome.message));
  }
  if (!variant.ratio) return fmt::format("{} has no baseline to be compared with.", variant.file);
  if (variant.speed == Speed::Same) {
    return fmt::format("{} is the same as {}, within {}.", variant.file, baseline,
                       percent(comparison.threshold));
  }
  if (variant.speed != Speed::Unclear) {
    return fmt::format("{} is {} than {}.", variant.file, change_text(variant.ratio->value),
                       baseline);
  }
  return fmt::format("Cannot tell {} from {}: a larger --budget may decide it.", variant.file,
                     baseline);
}

std::string largest_of(Gains gains) {
  std::ranges::sort(gains, std::greater());
  gains.resize(std::min(gains.size(), most_named_cases));
  return fmt::format("{}", fmt::join(std::views::values(gains), "; "));
}

/// The cases on which some other file was shown to beat `best`.
Gains gains_from_other_files(const Comparison& comparison, const Variant& best) {
  Gains gains;
  for (std::size_t i = 0; i < best.cases.size(); ++i) {
    Gains found;
    for (const Variant& other : comparison.variants) {
      if (!other.ratio) continue;
      const Ratio ratio =
          quotient(other.cases[i].ratio.value_or(Ratio()), best.cases[i].ratio.value_or(Ratio()));
      if (judge(ratio, comparison.threshold) != Speed::Faster) continue;
      found.emplace_back(1 / ratio.value, fmt::format("'{}', {} in {}", best.cases[i].line,
                                                      change_text(ratio.value), other.file));
    }
    if (!found.empty()) gains.push_back(std::ranges::max(found));
  }
  return gains;
}

void add_gains(Lines& lines, const Comparison& comparison) {
  const Variant& best = *std::ranges::min_element(
      comparison.variants, {},
      [](const Variant& variant) { return variant.ratio ? variant.ratio->value : HUGE_VAL; });
  if (!best.ratio || best.cases.size() < 2) return;
  if (const Gains gains = gains_from_other_files(comparison, best); !gains.empty()) {
    double factor = 1;
    for (const double gain : std::views::keys(gains)) factor *= gain;
    lines.push_back(printable(fmt::format(
        "Most to gain in {}: {}. With each case from its fastest file, the geomean would be {}.",
        best.file, largest_of(gains),
        change_text(std::pow(factor, -1 / static_cast<double>(best.cases.size()))))));
    return;
  }
  const auto rate_of = [](const Variant::Case& timed) {
    return static_cast<double>(timed.bytes) / timed.time_ns;
  };
  const double best_rate = rate_of(*std::ranges::max_element(best.cases, {}, rate_of));
  Gains gains;
  for (const Variant::Case& timed : best.cases) {
    if (rate_of(timed) == best_rate) continue;
    gains.emplace_back(best_rate / rate_of(timed),
                       fmt::format("'{}', {:.4g} GB/s", timed.line, rate_of(timed)));
  }
  if (gains.empty()) return;
  lines.push_back(
      printable(fmt::format("Most to gain in {}, against the {:.4g} GB/s of its best case: {}. "
                            "`kettle profile` gives their bounds.",
                            best.file, best_rate, largest_of(gains))));
}

void add_rows(std::vector<Row>& rows, const Variant& variant) {
  std::vector<double> times(variant.cases.size());
  std::ranges::transform(variant.cases, times.begin(), &Variant::Case::time_ns);
  const bool has_several = times.size() > 1;
  rows.push_back({variant.file + (has_several ? " (geomean)" : ""),
                  times.empty() ? "" : format_time(geometric_mean(times)),
                  ratio_text(variant.ratio), name_of(variant.speed)});
  if (!has_several) return;
  for (const Variant::Case& timed : variant.cases) {
    rows.push_back({"  " + timed.line, format_time(timed.time_ns), ratio_text(timed.ratio),
                    timed.speed == Speed::Baseline ? "" : name_of(timed.speed)});
  }
}

}  // namespace

void add_comparison_text(Lines& lines, const Comparison& comparison, const Console& console) {
  if (comparison.rounds == 0) return;
  std::vector<Row> rows = {{"file", "time", "over the baseline's (95%)", "outcome"}};
  for (const Variant& variant : comparison.variants) add_rows(rows, variant);
  add_table(lines, rows, console);
  lines.emplace_back();
  for (const Variant& variant : comparison.variants) {
    if (variant.speed != Speed::Baseline) lines.push_back(printable(sentence(variant, comparison)));
    for (const Variant::Case& timed : variant.cases) {
      if (timed.speed == variant.speed ||
          (timed.speed != Speed::Faster && timed.speed != Speed::Slower))
        continue;
      lines.push_back(
          printable(fmt::format("  But it is {} on '{}'.",
                                change_text(timed.ratio.value_or(Ratio()).value), timed.line)));
    }
  }
  add_gains(lines, comparison);
}

}  // namespace kettle
