#include "driver/tune/case_rounds.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>

namespace kettle {
namespace {

/// With fewer, nothing shows how far processes differ.
constexpr std::size_t least_twins = 2;

}  // namespace

CaseRounds::CaseRounds(std::span<TimedVariant* const> variants, std::size_t case_index,
                       double spare_seconds)
    : variants_(variants.begin(), variants.end()), case_(case_index) {
  const std::size_t fitting = add_first_processes();
  while (processes_ < fitting) {
    // Preparing calls the kernel, so a turn takes no longer than that.
    spare_seconds -= (1 + least_rounds) * seconds_to_add_;
    if (processes_ >= least_twins && spare_seconds < 0) break;
    seconds_to_add_ = add_process();
  }
}

std::size_t CaseRounds::add_first_processes() {
  std::size_t fitting = 0;
  for (TimedVariant* variant : variants_) {
    variant->prepare(case_, 0);
    if (!variant->is_sound()) continue;
    // Now, since the next variant's check needs the memory that idle processes hold.
    fitting = processes_that_fit(*variant);
    for (TimedVariant* each : variants_) each->end_processes_beyond(fitting);
  }
  std::erase_if(variants_, std::not_fn(&TimedVariant::is_sound));
  processes_ = 1;
  return fitting;
}

double CaseRounds::add_process() {
  const Stopwatch stopwatch;
  for (TimedVariant* variant : variants_) variant->prepare(case_, processes_);
  std::erase_if(variants_, std::not_fn(&TimedVariant::is_sound));
  ++processes_;
  return stopwatch.seconds();
}

std::size_t CaseRounds::processes_that_fit(const TimedVariant& prepared) const {
  const double bytes = prepared.bytes_per_process(case_) * static_cast<double>(variants_.size());
  const auto fitting = static_cast<std::size_t>(memory_for_processes(prepared.plan()) / bytes);
  return std::min(prepared.process_count(), std::max(fitting, least_twins));
}

std::vector<std::pair<TimedVariant*, std::size_t>> CaseRounds::shuffle_processes() {
  std::vector<std::pair<TimedVariant*, std::size_t>> order;
  for (TimedVariant* variant : variants_) {
    for (std::size_t process = 0; process < processes_; ++process)
      order.emplace_back(variant, process);
  }
  std::ranges::shuffle(order, random_);
  return order;
}

void CaseRounds::reseat_if_cheap() {
  if (seconds_played_ - seconds_played_when_seated_ <= seconds_to_prepare()) return;
  seconds_played_when_seated_ = seconds_played_;
  // All let go first, or each would get its own pages back.
  for (TimedVariant* variant : variants_) variant->leave_case();
  for (const auto& [variant, process] : shuffle_processes()) variant->prepare(case_, process);
}

void CaseRounds::play() {
  const Stopwatch stopwatch;
  const auto order = shuffle_processes();
  for (const auto& [variant, process] : order) {
    variant->take_turn(case_, process,
                       memory_for_processes(variant->plan()) / static_cast<double>(order.size()));
  }
  ++played_;
  seconds_played_ += stopwatch.seconds();
}

void CaseRounds::drop(TimedVariant& variant) {
  if (std::erase(variants_, &variant) > 0) variant.leave_case();
}

void CaseRounds::finish() {
  for (TimedVariant* variant : std::exchange(variants_, {})) variant->leave_case();
}

double CaseRounds::least_seconds() const {
  return seconds_to_prepare() + (seconds_played_ * least_rounds / static_cast<double>(played_));
}

double memory_for_processes(const Plan& plan) {
  const auto host_bytes =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  return static_cast<double>(plan.gpu ? plan.gpu->memory_bytes : host_bytes) / 3;
}

std::vector<std::size_t> cases_by_size(const TimedVariant& variant) {
  std::vector<std::size_t> order(variant.cases().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const TimedVariant::Case& timed = variant.cases()[i];
    return std::pair(timed.bytes, rough_size(timed.line, variant.plan().board.case_rules()));
  });
  return order;
}

}  // namespace kettle
