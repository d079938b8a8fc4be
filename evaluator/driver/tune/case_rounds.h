#pragma once

#include <random>

#include "driver/tune/timed_variant.h"

namespace kettle {

/// One case, timed in rounds on several variants. In a round each process takes a turn.
class CaseRounds {
 public:
  /// Prepares the case, in one process after another. Processes beyond each variant's second are
  /// left out where memory is short, or once they would cost more than `spare_seconds`.
  CaseRounds(std::span<TimedVariant* const> variants, std::size_t case_index, double spare_seconds);

  /// Has every process prepare the case anew, if that takes less time than the rounds since they
  /// last did. Where their tensors lie in memory is most of what makes processes differ.
  void reseat_if_cheap();

  /// In a random order.
  void play();
  std::size_t played() const { return played_; }

  /// Takes a variant out of the rounds that follow.
  void drop(TimedVariant& variant);
  /// Frees the case everywhere, for the next.
  void finish();

  /// What it would take to prepare it again, and to play `least_rounds`.
  double least_seconds() const;
  static constexpr std::size_t least_rounds = 3;

 private:
  /// Returns how many processes each variant has left, once those that do not fit are ended.
  std::size_t add_first_processes();
  /// Returns the seconds that it took.
  double add_process();
  /// Each variant's, by their numbers.
  std::vector<std::pair<TimedVariant*, std::size_t>> shuffle_processes();
  double seconds_to_prepare() const { return seconds_to_add_ * static_cast<double>(processes_); }
  std::size_t processes_that_fit(const TimedVariant& prepared) const;

  std::vector<TimedVariant*> variants_;
  std::size_t case_;
  /// For each variant.
  std::size_t processes_ = 0;
  std::size_t played_ = 0;
  double seconds_to_add_ = 0;
  double seconds_played_ = 0;
  double seconds_played_when_seated_ = 0;
  std::mt19937 random_ = std::mt19937(std::random_device{}());
};

/// What all of a plan's waiting processes may hold. The rest is for the one that runs a reference.
double memory_for_processes(const Plan& plan);

/// The indices of its cases, smallest first, so that processes are ended as late as can be.
std::vector<std::size_t> cases_by_size(const TimedVariant& variant);

}  // namespace kettle
