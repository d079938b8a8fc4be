#include "driver/tune/finals.h"

#include <algorithm>

#include "driver/tune/comparison.h"
#include "driver/tune/screening.h"

namespace kettle {
namespace {

/// For each case.
constexpr double finals_seconds = 2;

/// One of a comparison's variants against another, when neither need be its baseline.
Speed speed_of(const Variant& variant, const Variant& other, double threshold) {
  if (!variant.ratio || !other.ratio) return Speed::Unclear;
  const Speed speed = judge(quotient(*variant.ratio, *other.ratio), threshold);
  // Ratios are geomeans of the cases, which a score by their mean can contradict.
  const Speed opposite = variant.score_ns < other.score_ns ? Speed::Slower : Speed::Faster;
  return speed == opposite ? Speed::Unclear : speed;
}

/// The first is the baseline, so that sampling goes on until the others are told from it.
Comparison compare_points(const Plan& plan, std::span<const Parameters> points,
                          Observer& observer) {
  std::vector<Plan> plans;
  for (const Parameters& parameters : points) plans.push_back(plan_for(plan, parameters));
  Comparison comparison = {.variants = std::vector<Variant>(plans.size())};
  const auto cases = static_cast<double>(plan.cases(plan.request.phases.back()).size());
  hold_comparison(std::move(plans), {.budget_seconds = finals_seconds * cases}, observer,
                  comparison);
  return comparison;
}

std::vector<double> case_times(const Variant& variant) {
  std::vector<double> times(variant.cases.size());
  std::ranges::transform(variant.cases, times.begin(), &Variant::Case::time_ns);
  return times;
}

}  // namespace

void hold_finals(const Plan& plan, std::span<const Parameters> finalists, bool had_baseline,
                 PointKeeper& keeper, Observer& observer) {
  std::vector<Parameters> entered(finalists.begin(), finalists.end());
  entered.emplace_back();  // The unchanged file.
  Comparison comparison = compare_points(plan, entered, observer);
  // One chance more, since without it no win can be shown.
  if (!comparison.variants.back().outcome.passed() && had_baseline) {
    comparison = compare_points(plan, entered, observer);
  }
  const Variant& unchanged = comparison.variants.back();
  std::vector<Point> points;
  for (const Parameters& parameters : finalists) {
    const Variant& variant = comparison.variants.at(points.size());
    points.push_back({parameters, variant.outcome, Point::Stage::Finalist,
                      variant.score_ns.value_or(0), unchanged.score_ns.value_or(0), device_of(plan),
                      speed_of(variant, unchanged, comparison.threshold), case_times(variant),
                      case_times(unchanged), plan.request.machine});
  }
  // A failure may have cut the rounds short, so the finals wait for the point that takes its place.
  bool is_whole = true;
  for (const Point& point : points) {
    if (point.outcome.passed()) continue;
    keeper.add(point, {});
    is_whole = false;
  }
  if (is_whole) keeper.add_finals(points);
}

void hold_case_finals(const Plan& plan, const CaseFinals& entrants, PointKeeper& keeper,
                      Observer& observer) {
  Plan on_one_case = plan;
  on_one_case.request.cases = {entrants.case_line};
  const Comparison comparison = compare_points(on_one_case, entrants.points, observer);
  CaseFinals finals = entrants;
  for (std::size_t i = 1; i < comparison.variants.size(); ++i) {
    const Variant& variant = comparison.variants[i];
    const double ratio = variant.ratio.value_or(Ratio()).value;
    if (variant.speed != Speed::Faster || ratio >= finals.ratio) continue;
    finals.winner = i;
    finals.ratio = ratio;
  }
  keeper.add_case_finals(finals);
}

}  // namespace kettle
