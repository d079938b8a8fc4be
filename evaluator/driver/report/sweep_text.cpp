#include <algorithm>
#include <map>

#include "driver/report/tuning_text.h"
#include "result/time_format.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_listed_points = 20;

std::string sentence(const Point& winner) {
  const std::string best = "The best is " + to_text(winner.parameters);
  if (winner.baseline_ns == 0) return best + ".";
  if (winner.speed == Speed::Same) return best + ", the same as the unchanged file.";
  if (winner.speed == Speed::Unclear) {
    return best + ", but it cannot be told from the unchanged file.";
  }
  return fmt::format("{}, {} than the unchanged file.", best, change_text(winner.relative_time()));
}

/// Each verdict, with the last parameter across and the others down.
void add_grid(Lines& lines, const Sweep& sweep, const Console& console) {
  const auto& [across, values] = sweep.axes.back();
  std::vector<Row> rows = {{across}};
  append(rows.front(), values);
  std::map<Parameters, std::size_t> row_of;
  for (const Point& point : sweep.points) {
    Parameters others = point.parameters;
    others.erase(across);
    const auto [row, is_new] = row_of.try_emplace(others, rows.size());
    if (is_new) rows.emplace_back(rows.front().size()).front() = to_text(others);
    const auto column = std::ranges::find(values, point.parameters.at(across)) - values.begin();
    rows[row->second][1 + column] = point.outcome.verdict();
  }
  add_table(lines, rows, console);
}

void add_winners(Lines& lines, const Sweep& sweep, const Console& console) {
  const Point& best = sweep.points.front();
  std::vector<Row> rows = {{"case", "winner", "time", "over the best point's"}};
  for (const CaseWinner& winner : sweep.winners) {
    rows.push_back({winner.case_line, to_text(winner.parameters), format_time(winner.score_ns),
                    winner.ratio < 1 ? fmt::format("{:.3f}", winner.ratio) : ""});
  }
  add_table(lines, rows, console);
  const double ratio = sweep.winners_score_ns / best.score_ns;
  add_sentence(
      lines,
      fmt::format("With each case's winner it would score {} (geomean {}), {}.",
                  format_time(sweep.winners_score_ns), format_time(sweep.winners_geomean_ns()),
                  ratio < 1 - 1e-9 ? change_text(ratio) + " than with that one point"
                                   : "as that one point does"));
  lines.emplace_back();
  for (const std::string_view line : split_lines(sweep.dispatch_table))
    lines.push_back(printable(line));
}

}  // namespace

void add_sweep_text(Lines& lines, const Sweep& sweep, const Console& console) {
  std::vector<Row> passed = {{"point", "time", "over the file's", "stage"}};
  std::vector<Row> failed = {{"failed", "verdict", "reason"}};
  std::size_t left = 0;
  for (const Point& point : sweep.points) {
    if (point.outcome.code == ExitCode::NotRun) {
      ++left;
    } else if (point.is_timed()) {
      const std::string ratio =
          point.baseline_ns > 0 ? fmt::format("{:.3f}", point.relative_time()) : "";
      passed.push_back(
          {to_text(point.parameters), format_time(point.score_ns), ratio, name_of(point.stage)});
    } else if (!point.outcome.passed()) {
      failed.push_back(
          {to_text(point.parameters), point.outcome.verdict(), in_one_line(point.outcome.message)});
    }
  }
  const bool is_interpreted =
      std::ranges::count(sweep.points, Point::Stage::Tested, &Point::stage) > 0;
  if (is_interpreted) add_grid(lines, sweep, console);
  for (std::vector<Row>* rows : {&passed, &failed}) {
    if (const std::size_t count = rows->size() - 1; count > max_listed_points) {
      rows->resize(1 + max_listed_points);
      rows->push_back(
          {fmt::format("... and {} more, which --json lists", count - max_listed_points)});
    }
    if (rows->size() > 1) add_table(lines, *rows, console);
  }
  if (left > 0 && left < sweep.points.size()) {
    add_sentence(lines, fmt::format("{} of {} points are left: the same command resumes.", left,
                                    sweep.points.size()));
  }
  if (is_interpreted) {
    add_sentence(lines,
                 "There is no winner: Triton's interpreter shows which points are right, and not "
                 "how fast they are on a GPU.");
  }
  if (passed.size() == 1 || sweep.points.front().stage != Point::Stage::Finalist) return;
  add_sentence(lines, sentence(sweep.points.front()));
  if (!sweep.winners.empty()) add_winners(lines, sweep, console);
}

}  // namespace kettle
