#include "driver/tune/ranking.h"

#include <algorithm>
#include <set>

namespace kettle {
namespace {

constexpr std::size_t finalist_count = 4;
constexpr std::size_t challenger_count = 2;

std::vector<Point> screened_points(std::span<const Parameters> grid, const Journal& journal) {
  std::vector<Point> points;
  for (const Parameters& parameters : grid) {
    const auto found = journal.points().find(parameters);
    points.push_back(found == journal.points().end()
                         ? Point{parameters, {ExitCode::NotRun, "the sweep ended before it"}}
                         : found->second);
  }
  return points;
}

/// Puts every point on the scale of one baseline's time. Where some had none, none is scaled.
void rescale(std::vector<Point>& points, double baseline_ns) {
  const auto has_none = [](const Point& point) {
    return point.is_timed() && point.baseline_ns == 0;
  };
  if (baseline_ns > 0 && std::ranges::none_of(points, has_none)) {
    for (Point& point : points) {
      point.score_ns = point.relative_time() * baseline_ns;
      point.baseline_ns = baseline_ns;
    }
  }
  std::ranges::stable_sort(points, {}, [](const Point& point) {
    return std::pair(!point.outcome.passed(), point.score_ns);
  });
}

}  // namespace

bool has_baseline(const Journal& journal) {
  return std::ranges::any_of(journal.points(),
                             [](const auto& entry) { return entry.second.baseline_ns > 0; });
}

bool mixes_raw_times(const Journal& journal) {
  std::set<std::string> machines;
  bool lacks_a_baseline = false;
  for (const auto& [parameters, point] : journal.points()) {
    if (!point.is_timed()) continue;
    machines.insert(point.machine);
    lacks_a_baseline = lacks_a_baseline || point.baseline_ns == 0;
  }
  return lacks_a_baseline && machines.size() > 1;
}

std::vector<Parameters> choose_finalists(std::span<const Parameters> grid, const Journal& journal) {
  std::vector<Point> points = screened_points(grid, journal);
  rescale(points, 1);
  std::vector<Parameters> finalists;
  for (const Point& point : points) {
    if (finalists.size() == finalist_count) break;
    if (point.is_timed()) finalists.push_back(point.parameters);
  }
  return finalists;
}

bool has_finals(const Journal& journal, std::span<const Parameters> finalists) {
  return std::ranges::equal(journal.finals(), finalists, {}, &Point::parameters);
}

std::vector<Parameters> choose_challengers(std::span<const Parameters> grid, const Journal& journal,
                                           const Parameters& best, std::size_t case_index) {
  std::vector<Point> points = screened_points(grid, journal);
  std::erase_if(points, [&](const Point& point) { return point.cases_ns.size() <= case_index; });
  const bool all_had_a_baseline = std::ranges::all_of(
      points, [&](const Point& point) { return case_index < point.baseline_cases_ns.size(); });
  std::ranges::stable_sort(points, {}, [&](const Point& point) {
    return point.cases_ns[case_index] /
           (all_had_a_baseline ? point.baseline_cases_ns[case_index] : 1);
  });
  std::vector<Parameters> challengers;
  for (const Point& point : points) {
    if (point.parameters == best || challengers.size() == challenger_count) break;
    challengers.push_back(point.parameters);
  }
  return challengers;
}

std::vector<Point> rank_points(std::span<const Parameters> grid, const Journal& journal) {
  std::vector<Point> points = screened_points(grid, journal);
  const auto timed =
      std::ranges::find_if(points, [](const Point& point) { return point.outcome.passed(); });
  double baseline_ns = timed == points.end() ? 0 : timed->baseline_ns;
  if (has_finals(journal, choose_finalists(grid, journal))) {
    for (const Point& finalist : journal.finals()) {
      *std::ranges::find(points, finalist.parameters, &Point::parameters) = finalist;
      baseline_ns = finalist.baseline_ns;
    }
  }
  rescale(points, baseline_ns);
  // A screened time may be luck, so only a finalist can win.
  const auto winner = std::ranges::find(points, Point::Stage::Finalist, &Point::stage);
  if (winner != points.end() && winner->outcome.passed())
    std::rotate(points.begin(), winner, winner + 1);
  return points;
}

}  // namespace kettle
