#include "driver/tune/comparison.h"

#include <algorithm>
#include <list>

#include "driver/tune/case_rounds.h"
#include "driver/tune/sampling_plan.h"

namespace kettle {
namespace {

/// What one generation's rounds may take of the budget. The rest is for other processes.
constexpr double share_for_a_generation = 0.3;
/// What the processes beyond the fewest may cost on one case.
constexpr double share_for_more_twins = 0.5;

/// Before this, the rounds' noise is too little known to stop on.
constexpr std::size_t rounds_to_know_the_noise = 10;

/// Twins show how far processes differ by chance. Each takes time to start, so a long list gets
/// fewer.
std::size_t processes_for(std::size_t variants) {
  return std::max<std::size_t>(10 / variants, 2);
}

class Sampling {
 public:
  Sampling(std::vector<Plan> plans, const ComparisonRules& rules, Observer& observer,
           Comparison& comparison)
      : rules_(rules),
        observer_(observer),
        comparison_(comparison),
        lock_(plans.front().gpu, observer) {
    for (Plan& plan : plans) {
      variants_.push_back(
          &owned_.emplace_back(std::move(plan), processes_for(plans.size()), observer));
    }
    least_seconds_.resize(baseline().cases().size());
    rounds_.resize(baseline().cases().size());
  }

  ComparisonEnd run() {
    comparison_.threshold = rules_.threshold;
    get_ready(variants_, lock_, observer_);
    double seconds_left = rules_.budget_seconds - time_every_case();
    Look look = {.variants = variants_.size() - 1};
    record(look);
    while (!look.is_last) {
      const Stopwatch stopwatch;
      if (!time_what_is_in_doubt(seconds_left)) break;
      seconds_left -= stopwatch.seconds();
      ++look.number;
      look.is_last = seconds_left < seconds_to_start_ + std::ranges::min(least_seconds_);
      record(look);
    }
    ComparisonEnd end;
    for (const TimedVariant* variant : variants_) {
      end.inputs.insert(variant->inputs().begin(), variant->inputs().end());
      end.failures.push_back(variant->failure());
    }
    return end;
  }

 private:
  const TimedVariant& baseline() const { return *variants_.front(); }
  double generation_seconds() const { return share_for_a_generation * rules_.budget_seconds; }

  /// Returns what the budget is charged. A slow case's least rounds are free, or it would leave
  /// nothing for the others.
  double time_every_case() {
    const double each = generation_seconds() / static_cast<double>(rounds_.size());
    double charged = 0;
    for (const std::size_t index : cases_by_size(baseline())) {
      charged += std::min(time_case(index, each), each);
    }
    return charged;
  }

  /// In fresh processes. Returns false if that would decide nothing, or there is no time for it.
  bool time_what_is_in_doubt(double seconds_left) {
    const std::vector<CaseDoubt> doubts = list_doubts(comparison_);
    if (doubts.empty()) return false;
    const auto shares = share_out(doubts, least_seconds_, seconds_left - seconds_to_start_);
    double all = 0;
    for (const std::optional<double>& share : shares) all += share.value_or(0);
    if (all == 0) return false;

    const Stopwatch stopwatch;
    observer_.on_status("starting other processes");
    start_next_generation(variants_, lock_);
    seconds_to_start_ = stopwatch.seconds();
    for (const std::size_t index : cases_by_size(baseline())) {
      if (const auto& share = shares[index]) {
        time_case(index, *share * std::min(1.0, generation_seconds() / all));
      }
    }
    return true;
  }

  /// Returns the seconds that its rounds took.
  double time_case(std::size_t index, double seconds) {
    CaseRounds rounds(variants_, index, share_for_more_twins * rules_.budget_seconds);
    observer_.on_status(fmt::format("timing '{}'", baseline().cases()[index].line));
    const Stopwatch stopwatch;
    for (std::size_t due = rounds_to_know_the_noise;
         rounds.played() < CaseRounds::least_rounds || stopwatch.seconds() < seconds;) {
      rounds.reseat_if_cheap();
      rounds.play();
      if (rounds.played() < due) continue;
      if (has_enough_rounds_of(index)) break;
      due += due / 4;
    }
    const double taken = stopwatch.seconds();
    rounds.finish();
    least_seconds_[index] = rounds.least_seconds();
    rounds_[index] += rounds.played();
    return taken;
  }

  bool has_enough_rounds_of(std::size_t index) const {
    const auto latest = [&](const TimedVariant& variant) -> const Turns& {
      return variant.cases()[index].turns.rbegin()->second;
    };
    return !baseline().is_sound() ||
           std::ranges::all_of(std::span(variants_).subspan(1), [&](const TimedVariant* variant) {
             return !variant->is_sound() ||
                    has_enough_rounds(latest(*variant), latest(baseline()), rules_.threshold);
           });
  }

  void record(const Look& look) {
    comparison_.rounds = std::ranges::max(rounds_);
    for (std::size_t i = 0; i < variants_.size(); ++i) {
      Variant& variant = comparison_.variants.at(i);
      variant = {.file = variant.file,
                 .source_hash = variant.source_hash,
                 .outcome = variants_[i]->outcome(),
                 .speed = Speed::Failed};
      if (!variants_[i]->is_sound()) continue;
      record_times(*variants_[i], variant);
      if (!baseline().is_sound()) continue;
      if (i == 0) {
        record_ratios({.cases = std::vector<Ratio>(rounds_.size())}, variant);
      } else {
        record_ratios(estimate_ratios(variants_[i]->turns(), baseline().turns(), look), variant);
      }
    }
  }

  static void record_times(const TimedVariant& timed_variant, Variant& variant) {
    const std::vector<double> times = timed_variant.times_ns();
    variant.speed = Speed::Unclear;
    variant.score_ns = combine(timed_variant.plan().board.ranking(), times);
    for (const TimedVariant::Case& timed : timed_variant.cases()) {
      variant.cases.push_back(
          {timed.line, timed.bytes, times[variant.cases.size()], timed.samples_ns});
    }
  }

  void record_ratios(const Ratios& ratios, Variant& variant) const {
    const auto speed_of = [&](const Ratio& ratio) {
      return &variant == &comparison_.variants.front() ? Speed::Baseline
                                                       : judge(ratio, rules_.threshold);
    };
    variant.ratio = ratios.geomean;
    variant.speed = speed_of(ratios.geomean);
    for (std::size_t i = 0; i < ratios.cases.size(); ++i) {
      variant.cases[i].ratio = ratios.cases[i];
      variant.cases[i].speed = speed_of(ratios.cases[i]);
    }
  }

  const ComparisonRules& rules_;
  Observer& observer_;
  Comparison& comparison_;
  DeviceLock lock_;
  std::list<TimedVariant> owned_;
  std::vector<TimedVariant*> variants_;
  /// For each case.
  std::vector<double> least_seconds_;
  std::vector<std::size_t> rounds_;
  double seconds_to_start_ = 0;
};

}  // namespace

ComparisonEnd hold_comparison(std::vector<Plan> plans, const ComparisonRules& rules,
                              Observer& observer, Comparison& comparison) {
  return Sampling(std::move(plans), rules, observer, comparison).run();
}

}  // namespace kettle
