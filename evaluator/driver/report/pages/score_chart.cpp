#include <algorithm>

#include <fmt/core.h>

#include "driver/report/html_markup.h"
#include "driver/report/pages/history_parts.h"
#include "driver/report/pages/trend_plot.h"
#include "driver/report/pages/wording.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr TrendPlot::Size score_chart_size = {
    .width = 1040, .height = 400, .top = 40, .bottom = 46, .ticks = 5};

/// A run with no score has no height, so failures have a row of their own above the rest.
constexpr double failures_y = 18;

std::string on_one_line(std::string_view note, std::size_t longest) {
  return shortened(replace_all(with_lf_endings(note), "\n", " "), longest);
}

std::string tooltip(const LeagueRun& run) {
  return fmt::format("<title>run {}: {}</title>", run.id,
                     html::escaped((run.score ? format_score(*run.score) : run.verdict) +
                                   (run.note.empty() ? "" : '\n' + on_one_line(run.note, 100))));
}

std::string run_marks(const std::vector<LeagueRun>& runs, const TrendPlot& plot) {
  const double radius = runs.size() > 2000 ? 1.2 : runs.size() > 150 ? 2.2 : 3.5;
  std::string errors;
  std::string dots;
  std::string records;
  std::string failures;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const LeagueRun& run = runs[i];
    if (!run.score) {
      if (run.verdict == "pass") continue;
      failures +=
          fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle" class="{}">×{}</text>)",
                      plot.x(i), failures_y, html::escaped(run.verdict), tooltip(run));
      continue;
    }
    const auto [value, error] = *run.score;
    const double low = plot.y(std::max(value - error, value / 2));
    if (const double high = plot.y(value + error); low - high > 2 * radius)
      errors += fmt::format("M{:.1f} {:.1f}V{:.1f}", plot.x(i), low, high);
    (run.is_record ? records : dots) +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" class="{}">{}</circle>)", plot.x(i),
                    plot.y(value), radius + (run.is_record ? 0.8 : 0),
                    run.is_record     ? "faster"
                    : run.may_be_best ? "s0"
                                      : "never",
                    tooltip(run));
  }
  if (!failures.empty())
    failures += svg::text_at(TrendPlot::left - 8, failures_y, "end", "failed", "dim");
  return path_of(errors, "errors s0") + dots + records + failures;
}

/// The index of each best so far that has a note: the best of all, and then by how much they
/// gained.
std::vector<std::size_t> records_by_gain(const Trend& scores, const std::vector<LeagueRun>& runs) {
  std::vector<std::pair<double, std::size_t>> ratios;
  double before = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::optional<Score>& score = scores[i];
    if (!runs[i].is_record || !score) continue;
    ratios.emplace_back(before > 0 ? score->value / before : 1, i);
    before = score->value;
  }
  if (!ratios.empty()) ratios.back().first = 0;
  std::ranges::sort(ratios);
  std::vector<std::size_t> indices;
  for (const auto& [ratio, index] : ratios) {
    if (!runs[index].note.empty()) indices.push_back(index);
  }
  return indices;
}

/// As many as fit. Below and before a best so far, the chart is empty.
std::string note_labels(const Trend& scores, const std::vector<LeagueRun>& runs,
                        const TrendPlot& plot) {
  constexpr double letter_width = 7;
  constexpr double line_height = 16;
  struct Label {
    double left, right, y;
  };
  std::vector<Label> placed;
  std::string picture;
  for (const std::size_t i : records_by_gain(scores, runs)) {
    const double right = plot.x(i) - 6;
    const double letters = std::min((right - TrendPlot::left) / letter_width, 40.0);
    if (letters < 8) continue;
    const std::string note = on_one_line(runs[i].note, static_cast<std::size_t>(letters) - 1);
    const Label label = {right - (letter_width * static_cast<double>(note.size())), right,
                         plot.y(scores[i].value_or(Score()).value) + line_height};
    if (std::ranges::any_of(placed, [&](const Label& other) {
          return label.left < other.right && other.left < label.right &&
                 std::abs(label.y - other.y) < line_height;
        }))
      continue;
    placed.push_back(label);
    picture += svg::text_at(label.right, label.y, "end", note);
  }
  return picture;
}

}  // namespace

std::string score_chart(const LeagueRuns& league) {
  Trend scores;
  for (const LeagueRun& run : league.runs) scores.push_back(run.score);
  if (std::ranges::none_of(scores, &std::optional<Score>::has_value)) return {};
  const TimeAxis axis(league.runs);
  const TrendPlot plot(league.runs, axis, scores, score_chart_size);
  return plot.draw(run_marks(league.runs, plot) + note_labels(scores, league.runs, plot)) +
         R"(<p class="legend dim"><span><span class="faster">●━</span> the best so far</span> )"
         R"(<span><span class="s0">●</span> a score, ± its standard error</span> )"
         R"(<span>○ never the best</span> <span><span class="fail">×</span> failed</span><br>)"
         "Point at a run for its note. Times are in UTC" +
         (axis.pauses().empty() ? "" : ", and a pause of over an hour is drawn as one hour") +
         ".</p>\n";
}

}  // namespace kettle
