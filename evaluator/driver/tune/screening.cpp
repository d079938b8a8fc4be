#include "driver/tune/screening.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "driver/machine/system.h"
#include "driver/tune/compare.h"
#include "driver/tune/parameters.h"
#include "driver/tune/timed_variant.h"

namespace kettle {
namespace {

constexpr std::size_t finalist_count = 4;
constexpr double finals_seconds = 2;
constexpr std::size_t largest_batch = 16;

/// After so many rounds, a point is dropped if it takes this many times the best one's time.
struct Cut {
  std::size_t rounds;
  double factor;
};
constexpr std::array cuts = {Cut{2, 1.5}, Cut{5, 1.1}, Cut{12, HUGE_VAL}};

Plan plan_for(Plan plan, const Parameters& parameters) {
  plan.source = with_parameters(plan.source, parameters);
  return plan;
}

std::string device_of(const Plan& plan) {
  return plan.gpu ? fmt::format("{} {}", plan.gpu->name, plan.gpu->uuid.substr(0, 8)) : cpu_model();
}

class Screening {
 public:
  Screening(const Plan& plan, Journal& journal, Observer& observer)
      : plan_(plan),
        journal_(journal),
        observer_(observer),
        lock_(plan.gpu, observer),
        baseline_(plan, 1, observer) {
    get_ready(std::array{&baseline_}, lock_, observer);
    if (baseline_.is_sound() || baseline_.outcome().code == ExitCode::NotRun) return;
    observer.on_notice("the unchanged file fails, so points are ranked by their own times alone.");
  }

  std::size_t batch_size() const {
    cpu_set_t cores = {};
    sched_getaffinity(0, sizeof cores, &cores);
    const double fitting = std::min<double>(
        CPU_COUNT(&cores), memory_for_processes(plan_) / baseline_.bytes_per_process());
    return std::clamp<std::size_t>(static_cast<std::size_t>(fitting), 1, largest_batch);
  }

  void run_batch(std::span<const Parameters> batch) {
    lock_.release();
    std::list<TimedVariant> owned;
    std::vector<TimedVariant*> variants;
    std::map<TimedVariant*, Parameters> running;
    for (const Parameters& parameters : batch) {
      variants.push_back(&owned.emplace_back(plan_for(plan_, parameters), 1, observer_));
      running[variants.back()] = parameters;
    }
    get_ready(variants, lock_, observer_);

    const bool had_baseline = baseline_.is_sound();
    baseline_.forget_turns();
    std::size_t rounds = 0;
    for (const Cut& cut : cuts) {
      variants = {&baseline_};
      for (const auto& [timed_variant, parameters] : running) variants.push_back(timed_variant);
      for (; rounds < cut.rounds && !running.empty(); ++rounds) play_round(variants, random_);
      retire(running, cut);
    }
    if (had_baseline && !baseline_.is_sound()) {
      observer_.on_notice(fmt::format(
          "the unchanged file failed ({}), so points are ranked by their own times alone.",
          baseline_.outcome().message));
    }
  }

 private:
  Point point_of(const TimedVariant& timed_variant, const Parameters& parameters) const {
    Point point = {
        .parameters = parameters, .outcome = timed_variant.outcome(), .device = device_of(plan_)};
    if (timed_variant.is_sound()) point.score_ns = timed_variant.score_ns();
    if (timed_variant.is_sound() && baseline_.is_sound()) point.baseline_ns = baseline_.score_ns();
    return point;
  }

  /// Journals the points that have failed, have lost, or at the last cut have had all their rounds.
  void retire(std::map<TimedVariant*, Parameters>& running, const Cut& cut) {
    const bool is_last = &cut == &cuts.back();
    // Ratios and times cannot be mixed, so when the baseline dies the points go on by their times.
    double& best_so_far = baseline_.is_sound() ? best_ratio_ : best_ns_;
    double best = best_so_far;
    for (const auto& [timed_variant, parameters] : running) {
      if (!timed_variant->is_sound()) continue;
      best = std::min(best, point_of(*timed_variant, parameters).relative_time());
      if (is_last) best_ns_ = std::min(best_ns_, timed_variant->score_ns());
    }
    if (is_last) best_so_far = best;
    std::erase_if(running, [&](const auto& entry) {
      Point point = point_of(*entry.first, entry.second);
      if (point.outcome.code == ExitCode::NotRun) {
        throw UserError(ExitCode::NotRun, "{}", point.outcome.message);
      }
      const bool has_lost = point.relative_time() > cut.factor * best;
      if (point.outcome.passed() && !has_lost && !is_last) return false;
      if (has_lost) point.stage = Point::Stage::Dropped;
      journal_.add(point, entry.first->inputs());
      return true;
    });
  }

  const Plan& plan_;
  Journal& journal_;
  Observer& observer_;
  DeviceLock lock_;
  TimedVariant baseline_;
  std::mt19937 random_ = std::mt19937(std::random_device{}());
  double best_ratio_ = HUGE_VAL;
  double best_ns_ = HUGE_VAL;
};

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
    return point.outcome.passed() && point.baseline_ns == 0;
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

/// One of a comparison's variants against another, when neither need be its baseline.
Speed speed_of(const Variant& variant, const Variant& other, double threshold) {
  if (!variant.ratio || !other.ratio) return Speed::Unclear;
  const Speed speed = judge(quotient(*variant.ratio, *other.ratio), threshold);
  // Ratios are geomeans of the cases, which a score by their mean can contradict.
  const Speed opposite = variant.score_ns < other.score_ns ? Speed::Slower : Speed::Faster;
  return speed == opposite ? Speed::Unclear : speed;
}

/// The unchanged file comes last.
Comparison compare_finalists(const Plan& plan, std::span<const Parameters> finalists,
                             Observer& observer) {
  // The leader is the baseline, so that sampling goes on until the others are told from it.
  std::vector<Plan> plans;
  for (const Parameters& parameters : finalists) plans.push_back(plan_for(plan, parameters));
  plans.push_back(plan);
  Comparison comparison = {.variants = std::vector<Variant>(plans.size())};
  hold_comparison(std::move(plans), {.budget_seconds = finals_seconds}, observer, comparison);
  return comparison;
}

}  // namespace

bool has_baseline(const Journal& journal) {
  return std::ranges::any_of(journal.points(),
                             [](const auto& entry) { return entry.second.baseline_ns > 0; });
}

void screen(const Plan& plan, std::span<const Parameters> grid, Journal& journal,
            Observer& observer) {
  std::vector<Parameters> left(grid.begin(), grid.end());
  std::erase_if(left, [&](const Parameters& point) { return journal.points().contains(point); });
  if (left.empty()) return;
  Screening screening(plan, journal, observer);
  for (std::span<const Parameters> rest = left; !rest.empty();) {
    const std::size_t size = std::min(screening.batch_size(), rest.size());
    screening.run_batch(rest.first(size));
    rest = rest.subspan(size);
    observer.on_points(grid.size() - rest.size(), grid.size());
  }
}

std::vector<Parameters> choose_finalists(std::span<const Parameters> grid, const Journal& journal) {
  std::vector<Point> points = screened_points(grid, journal);
  rescale(points, 1);
  std::vector<Parameters> finalists;
  for (const Point& point : points) {
    if (finalists.size() == finalist_count) break;
    if (point.outcome.passed()) finalists.push_back(point.parameters);
  }
  return finalists;
}

bool has_finals(const Journal& journal, std::span<const Parameters> finalists) {
  return std::ranges::equal(journal.finals(), finalists, {}, &Point::parameters);
}

void hold_finals(const Plan& plan, std::span<const Parameters> finalists, Journal& journal,
                 Observer& observer) {
  Comparison comparison = compare_finalists(plan, finalists, observer);
  // One chance more, since without it no win can be shown.
  if (!comparison.variants.back().outcome.passed() && has_baseline(journal)) {
    comparison = compare_finalists(plan, finalists, observer);
  }
  const Variant& unchanged = comparison.variants.back();
  std::vector<Point> points;
  for (const Parameters& parameters : finalists) {
    const Variant& variant = comparison.variants.at(points.size());
    points.push_back({parameters, variant.outcome, Point::Stage::Finalist,
                      variant.score_ns.value_or(0), unchanged.score_ns.value_or(0), device_of(plan),
                      speed_of(variant, unchanged, comparison.threshold)});
  }
  // A failure may have cut the rounds short, so the finals wait for the point that takes its place.
  bool is_whole = true;
  for (const Point& point : points) {
    if (point.outcome.passed()) continue;
    journal.add(point);
    is_whole = false;
  }
  if (is_whole) journal.add_finals(points);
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
