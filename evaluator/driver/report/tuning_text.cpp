#include "driver/report/tuning_text.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "result/time_format.h"
#include "support/text.h"

namespace kettle {
namespace {

using Lines = std::vector<std::string>;
using Row = std::vector<std::string>;

constexpr std::size_t max_listed_points = 20;
constexpr std::size_t max_name_length = 48;
constexpr std::size_t max_reason_length = 200;

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string shortened(std::string_view text, std::size_t length) {
  const std::string_view start = text.substr(0, std::min(length, text.find('\n')));
  return fmt::format("{}{}", start, start.size() < text.size() ? "..." : "");
}

/// The first row is the heading. A row's last cell sets no column's width.
void add_table(Lines& lines, const std::vector<Row>& rows, const Console& console) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i]));
  }
  lines.emplace_back();
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line +=
          "  " + row[i] + std::string(i + 1 < row.size() ? widths[i] - width_of(row[i]) : 0, ' ');
    }
    line = printable(line.substr(0, line.find_last_not_of(' ') + 1));
    lines.push_back(&row == &rows.front() ? console.styled(Style::Bold, line) : line);
  }
}

std::string ratio_text(const std::optional<Ratio>& ratio) {
  if (!ratio || ratio->low == ratio->high) return "";
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", ratio->value, ratio->low, ratio->high);
}

/// "3.1% faster", "4.50× slower".
std::string change_text(double ratio) {
  const double factor = std::max(ratio, 1 / ratio);
  const std::string amount = factor < 1.5 ? percent(factor - 1) : fmt::format("{:.2f}×", factor);
  return amount + (ratio < 1 ? " faster" : " slower");
}

std::string sentence(const Variant& variant, const Comparison& comparison) {
  const std::string& baseline = comparison.variants.front().file;
  if (variant.speed == Speed::Failed) {
    return fmt::format("{} failed: {}", variant.file,
                       shortened(variant.outcome.message, max_reason_length));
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
  return fmt::format(
      "Cannot tell {} from {}: {}.", variant.file, baseline,
      variant.ratio->is_limited_by_processes
          ? fmt::format("processes of one file differ by {} here, which no budget helps",
                        percent(variant.ratio->process_spread))
          : "a larger --budget may decide it");
}

std::string sentence(const Point& winner) {
  const std::string best = "The best is " + to_text(winner.parameters);
  if (winner.baseline_ns == 0) return best + ".";
  if (winner.speed == Speed::Same) return best + ", the same as the unchanged file.";
  if (winner.speed == Speed::Unclear) {
    return best + ", but it cannot be told from the unchanged file.";
  }
  return fmt::format("{}, {} than the unchanged file.", best, change_text(winner.relative_time()));
}

void add_comparison(Lines& lines, const Comparison& comparison, const Console& console) {
  if (comparison.rounds == 0) return;
  std::vector<Row> rows = {{"file", "time", "over the baseline's (95%)", "outcome"}};
  for (const Variant& variant : comparison.variants) {
    const bool has_several = variant.cases.size() > 1;
    const std::string time = has_several        ? "geomean"
                             : variant.score_ns ? format_time(*variant.score_ns)
                                                : "";
    rows.push_back({variant.file, time, ratio_text(variant.ratio), name_of(variant.speed)});
    for (const Variant::Case& timed : variant.cases) {
      if (has_several)
        rows.push_back(
            {"  " + timed.line, format_time(timed.time_ns), ratio_text(timed.ratio), ""});
    }
  }
  add_table(lines, rows, console);
  lines.emplace_back();
  for (const Variant& variant : comparison.variants) {
    if (variant.speed != Speed::Baseline) lines.push_back(printable(sentence(variant, comparison)));
  }
}

void add_sweep(Lines& lines, const Sweep& sweep, const Console& console) {
  std::vector<Row> passed = {{"point", "time", "over the file's", "stage"}};
  std::vector<Row> failed = {{"failed", "verdict", "reason"}};
  std::size_t left = 0;
  for (const Point& point : sweep.points) {
    if (point.outcome.code == ExitCode::NotRun) {
      ++left;
    } else if (point.outcome.passed()) {
      const std::string ratio =
          point.baseline_ns > 0 ? fmt::format("{:.3f}", point.relative_time()) : "";
      passed.push_back(
          {to_text(point.parameters), format_time(point.score_ns), ratio, name_of(point.stage)});
    } else {
      failed.push_back({to_text(point.parameters), point.outcome.verdict(),
                        shortened(point.outcome.message, max_reason_length)});
    }
  }
  for (std::vector<Row>* rows : {&passed, &failed}) {
    if (const std::size_t count = rows->size() - 1; count > max_listed_points) {
      rows->resize(1 + max_listed_points);
      rows->push_back(
          {fmt::format("... and {} more, which --json lists", count - max_listed_points)});
    }
    if (rows->size() > 1) add_table(lines, *rows, console);
  }
  if (left > 0 && left < sweep.points.size()) {
    lines.insert(lines.end(),
                 {"", fmt::format("{} of {} points are left: the same command resumes.", left,
                                  sweep.points.size())});
  }
  if (passed.size() == 1 || sweep.points.front().stage != Point::Stage::Finalist) return;
  lines.insert(lines.end(), {"", printable(sentence(sweep.points.front()))});
}

void add_kernels(Lines& lines, const Profile& profile, const Console& console) {
  const auto time = [](const std::optional<double>& ns) { return ns ? format_time(*ns) : ""; };
  const auto count = [](const std::optional<std::int64_t>& n) {
    return n ? std::to_string(*n) : "";
  };
  std::vector<Row> rows = {
      {"kernel", "gap", "time", "grid", "block", "registers", "shared B", "spills B"}};
  for (const KernelProfile& kernel : profile.kernels) {
    if (!kernel.sass.empty())
      lines.insert(lines.end(), {"", console.styled(Style::Bold, printable(kernel.name))});
    for (const std::string_view line : split_lines(kernel.sass))
      lines.push_back("  " + printable(line));
    rows.push_back({shortened(kernel.name, max_name_length), time(kernel.gap_ns),
                    time(kernel.time_ns), fmt::format("{}", fmt::join(kernel.grid, "x")),
                    fmt::format("{}", fmt::join(kernel.block, "x")), count(kernel.registers),
                    count(kernel.shared_bytes), count(kernel.spill_bytes)});
  }
  if (rows.size() > 1) add_table(lines, rows, console);
  if (!profile.ncu_report.empty()) {
    lines.insert(lines.end(),
                 {"", printable("Nsight Compute's report is in " + profile.ncu_report)});
  }
}

void add_budget(Lines& lines, const Profile& profile, const CaseResult& timed,
                const TimeBreakdown& card, const Console& console) {
  if (!timed.statistics) return;
  double kernels_ns = 0;
  double gaps_ns = 0;
  for (const KernelProfile& kernel : profile.kernels) {
    kernels_ns += kernel.time_ns.value_or(0);
    gaps_ns += kernel.gap_ns.value_or(0);
  }
  const double score_ns = timed.statistics->mean;
  const auto bytes = static_cast<double>(timed.bytes);
  const double floor_ns = bytes / card.copy_bytes_per_ns;
  std::vector<Row> rows = {{"part", "time", ""},
                           {"kernels", format_time(kernels_ns), ""},
                           {"gaps", format_time(gaps_ns), "with tracing on, which slows launches"}};
  if (card.launch_ns > 0) {
    rows.push_back({"host", format_time(card.launch_ns),
                    "the flush hides up to " + format_time(card.flush_ns)});
  }
  rows.push_back({"score", format_time(score_ns), fmt::format("{:.0f} GB/s", bytes / score_ns)});
  rows.push_back({"floor", format_time(floor_ns),
                  fmt::format("{:.0f} GB/s, as a copy on this card; {} of the score",
                              card.copy_bytes_per_ns, percent(floor_ns / score_ns))});
  add_table(lines, rows, console);
}

}  // namespace

Lines tuning_text(const Result& result, const Console& console) {
  Lines lines;
  if (result.comparison) add_comparison(lines, *result.comparison, console);
  if (result.sweep) add_sweep(lines, *result.sweep, console);
  if (result.profile) add_kernels(lines, *result.profile, console);
  if (result.profile && result.breakdown) {
    add_budget(lines, *result.profile, result.phases.back().cases.back(), *result.breakdown,
               console);
  }
  return lines;
}

}  // namespace kettle
