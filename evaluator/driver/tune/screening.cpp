#include "driver/tune/screening.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "driver/machine/system.h"
#include "driver/tune/case_rounds.h"
#include "driver/tune/parameters.h"

namespace kettle {
namespace {

constexpr std::size_t largest_batch = 16;

/// After so many rounds, a point is dropped from a case if it takes this many times the best one's
/// time there.
struct Cut {
  std::size_t rounds;
  double factor;
};
constexpr std::array cuts = {Cut{2, 1.5}, Cut{5, 1.1}, Cut{12, HUGE_VAL}};

struct RunningPoint {
  RunningPoint(const Plan& plan, const Parameters& values, Observer& observer)
      : parameters(values), variant(plan_for(plan, values), 1, observer) {}

  Parameters parameters;
  TimedVariant variant;
  std::size_t cases_dropped = 0;
};

/// The best that any point has done on one case. Ratios and times cannot be mixed, so when the
/// baseline dies the points go on by their times.
struct Best {
  double ratio = HUGE_VAL;
  double time_ns = HUGE_VAL;
};

class Screening {
 public:
  Screening(const Plan& plan, PointKeeper& keeper, Observer& observer)
      : plan_(plan),
        keeper_(keeper),
        observer_(observer),
        lock_(plan.gpu, observer),
        baseline_(plan, 1, observer),
        best_(baseline_.cases().size()) {
    if (plan.is_interpreted) return;
    const std::array alone = {&baseline_};
    get_ready(alone, lock_, observer);
    for (std::size_t i = 0; i < best_.size(); ++i) CaseRounds(alone, i, 0).finish();
    if (baseline_.is_sound() || baseline_.outcome().code == ExitCode::NotRun) return;
    observer.on_notice("the unchanged file fails, so points are ranked by their own times alone.");
  }

  std::size_t batch_size() const {
    cpu_set_t cores = {};
    sched_getaffinity(0, sizeof cores, &cores);
    const double bytes = baseline_.bytes_per_process(cases_by_size(baseline_).back());
    const double fitting = std::min<double>(CPU_COUNT(&cores), memory_for_processes(plan_) / bytes);
    return std::clamp<std::size_t>(static_cast<std::size_t>(fitting), 1, largest_batch);
  }

  void run_batch(std::span<const Parameters> batch) {
    lock_.release();
    for (const Parameters& parameters : batch) running_.emplace_back(plan_, parameters, observer_);
    get_ready(running_variants(), lock_, observer_);
    retire_failed();
    if (!plan_.is_interpreted) time_each_case();
    for (const RunningPoint& running : running_) record(running);
    running_.clear();
  }

 private:
  std::vector<TimedVariant*> running_variants() {
    std::vector<TimedVariant*> variants;
    for (RunningPoint& running : running_) variants.push_back(&running.variant);
    return variants;
  }

  void time_each_case() {
    const bool had_baseline = baseline_.is_sound();
    baseline_.forget_turns();
    for (const std::size_t index : cases_by_size(baseline_)) {
      if (!running_.empty()) time_case(index);
      retire_failed();
    }
    if (had_baseline && !baseline_.is_sound()) {
      observer_.on_notice(fmt::format(
          "the unchanged file failed ({}), so points are ranked by their own times alone.",
          baseline_.outcome().message));
    }
  }

  void time_case(std::size_t index) {
    std::vector<TimedVariant*> variants = running_variants();
    variants.push_back(&baseline_);
    CaseRounds rounds(variants, index, 0);
    std::vector<RunningPoint*> left;
    for (RunningPoint& running : running_) left.push_back(&running);
    const auto time_of = [&](const TimedVariant& variant) {
      return typical_time(variant.cases()[index].turns);
    };
    for (const Cut& cut : cuts) {
      while (rounds.played() < cut.rounds && !left.empty()) rounds.play();
      std::erase_if(left, [](const RunningPoint* point) { return !point->variant.is_sound(); });
      const double unit_ns = baseline_.is_sound() ? time_of(baseline_) : 1;
      const auto [best_ratio, best_ns] = best_[index];
      double limit_ns = baseline_.is_sound() ? best_ratio * unit_ns : best_ns;
      for (const RunningPoint* point : left) limit_ns = std::min(limit_ns, time_of(point->variant));
      if (&cut == &cuts.back()) best_[index] = {limit_ns / unit_ns, std::min(best_ns, limit_ns)};
      std::erase_if(left, [&](RunningPoint* point) {
        if (time_of(point->variant) <= cut.factor * limit_ns) return false;
        rounds.drop(point->variant);
        ++point->cases_dropped;
        return true;
      });
    }
    rounds.finish();
  }

  void retire_failed() {
    for (const RunningPoint& running : running_) {
      const Outcome& outcome = running.variant.outcome();
      if (outcome.code == ExitCode::NotRun) throw UserError(outcome.code, "{}", outcome.message);
      if (!outcome.passed()) record(running);
    }
    running_.remove_if([](const RunningPoint& running) { return !running.variant.is_sound(); });
  }

  void record(const RunningPoint& running) {
    Point point = {.parameters = running.parameters,
                   .outcome = running.variant.outcome(),
                   .device = device_of(plan_),
                   .machine = plan_.request.machine};
    if (running.cases_dropped == best_.size()) point.stage = Point::Stage::Dropped;
    if (plan_.is_interpreted) point.stage = Point::Stage::Tested;
    if (point.is_timed()) {
      point.cases_ns = running.variant.times_ns();
      point.score_ns = combine(plan_.board.ranking(), point.cases_ns);
    }
    if (point.is_timed() && baseline_.is_sound()) {
      point.baseline_cases_ns = baseline_.times_ns();
      point.baseline_ns = combine(plan_.board.ranking(), point.baseline_cases_ns);
    }
    keeper_.add(point, running.variant.inputs());
  }

  const Plan& plan_;
  PointKeeper& keeper_;
  Observer& observer_;
  DeviceLock lock_;
  TimedVariant baseline_;
  std::vector<Best> best_;
  std::list<RunningPoint> running_;
};

}  // namespace

void screen(const Plan& plan, std::span<const Parameters> points, std::size_t total,
            PointKeeper& keeper, Observer& observer) {
  if (points.empty()) return;
  Screening screening(plan, keeper, observer);
  for (std::span<const Parameters> rest = points; !rest.empty();) {
    const std::size_t size = std::min(screening.batch_size(), rest.size());
    screening.run_batch(rest.first(size));
    rest = rest.subspan(size);
    observer.on_points(total - rest.size(), total);
  }
}

Plan plan_for(Plan plan, const Parameters& parameters) {
  plan.source = with_parameters(plan.source, parameters);
  return plan;
}

std::string device_of(const Plan& plan) {
  return plan.gpu ? fmt::format("{} {}", plan.gpu->name, plan.gpu->uuid.substr(0, 8)) : cpu_model();
}

}  // namespace kettle
