#include "driver/tune/timed_variant.h"

#include <unistd.h>

#include <algorithm>

#include "process/interrupt.h"

namespace kettle {
namespace {

/// Long enough to be worth switching processes for, and short enough that drift is shared.
constexpr double turn_ns = 1e6;
constexpr int max_samples_per_turn = 8;

/// A worker's CUDA context and its flush.
constexpr double context_bytes = 1 << 30;

/// Fills the build cache. Each variant then finds its library there, or meets its error again.
void build_at_once(std::span<TimedVariant* const> variants) {
  BuildCache::standard().trim();
  std::vector<std::unique_ptr<Child>> builders;
  for (const TimedVariant* timed_variant : variants) {
    const Plan& plan = timed_variant->plan();
    if (variants.size() < 2 || !plan.source.is_compiled()) continue;
    builders.push_back(Child::fork([&] {
      build_submission(plan, plan.source, BuildCache::standard());
      return 0;
    }));
  }
  for (const auto& builder : builders) builder->wait(Deadline(server_build_seconds));
}

}  // namespace

TimedVariant::TimedVariant(Plan plan, std::size_t processes, Observer& observer)
    : plan_(std::move(plan)),
      process_count_(processes),
      observer_(observer),
      engine_(plan_, observer, processes) {
  if (plan_.gpu && plan_.gpu->is_exclusive) {
    throw UserError(ExitCode::Usage,
                    "this GPU's compute mode allows one process at a time, and taking turns needs "
                    "several. Use `kettle benchmark` on each file");
  }
  for (const std::string& line : plan_.cases(Phase::Benchmark)) {
    cases_.push_back({.line = line});
  }
}

void TimedVariant::start(const DeviceLock& lock) {
  outcome_ = engine_.get_built().outcome;
  inputs_ = engine_.inputs();
  stop_if_interrupted();  // That is no fault of the file's, and must not be recorded as one.
  workers_.clear();
  while (is_sound() && workers_.size() < process_count_) {
    workers_.push_back(engine_.enter(lock));
  }
}

void TimedVariant::finish_tests(const DeviceLock& lock) {
  for (TimingWorker& worker : workers_) {
    worker.finish_tests(plan_.timeout(Phase::Test));
    take_in(worker);
    if (const auto variable = worker.needs_cold_start()) {
      engine_.go_cold(*variable);
      start(lock);
      finish_tests(lock);
      return;
    }
    if (is_sound()) continue;
    workers_.clear();
    return;
  }
}

std::optional<record::CaseEnded> TimedVariant::take(TimingWorker& worker, const Turn& turn) {
  if (!is_sound()) return std::nullopt;
  auto ended = worker.take(turn, plan_.timeout(Phase::Benchmark));
  take_in(worker);
  return ended;
}

void TimedVariant::take_in(const TimingWorker& worker) {
  outcome_ = worker.outcome();
  inputs_.insert(worker.files_read().begin(), worker.files_read().end());
}

void TimedVariant::prepare(double memory_bytes) {
  for (std::size_t process = 0; process < workers_.size(); ++process) {
    for (Case& timed : cases_) {
      observer_.on_status(
          fmt::format("checking {} on '{}'", plan_.source.path.string(), timed.line));
      const auto ended = take(workers_[process], {timed.line, 1});
      if (!ended) return;
      timed.bytes = ended->bytes;
      timed.samples_per_turn = static_cast<int>(
          std::clamp<double>(turn_ns / ended->samples_ns.at(0), 1, max_samples_per_turn));
    }
    while (workers_.size() > 2 &&
           static_cast<double>(workers_.size()) * bytes_per_process() > memory_bytes) {
      workers_.pop_back();
    }
    process_count_ = workers_.size();
  }
  forget_turns();
}

double TimedVariant::bytes_per_process() const {
  double bytes = context_bytes;
  for (const Case& timed : cases_) {
    bytes += static_cast<double>(timed.bytes) * plan_.board.inputs_in_a_sample(timed.line);
  }
  return bytes;
}

void TimedVariant::take_turn(std::size_t process) {
  for (Case& timed : cases_) {
    const auto ended = take(workers_.at(process), {timed.line, timed.samples_per_turn});
    if (!ended) return;
    timed.turns[process].push_back(arithmetic_mean(ended->samples_ns));
    append(timed.samples_ns, ended->samples_ns);
  }
}

void TimedVariant::forget_turns() {
  for (Case& timed : cases_) {
    timed.turns = Turns(process_count_);
    timed.samples_ns.clear();
  }
}

Turns TimedVariant::turns() const {
  std::vector<Turns> of_cases;
  of_cases.reserve(cases_.size());
  for (const Case& timed : cases_) of_cases.push_back(timed.turns);
  return geometric_mean(of_cases);
}

double TimedVariant::score_ns() const {
  std::vector<double> times;
  times.reserve(cases_.size());
  for (const Case& timed : cases_) times.push_back(typical_time(timed.turns));
  return combine(plan_.board.ranking(), times);
}

double memory_for_processes(const Plan& plan) {
  const auto host_bytes =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  return static_cast<double>(plan.gpu ? plan.gpu->memory_bytes : host_bytes) / 2;
}

void get_ready(std::span<TimedVariant* const> variants, DeviceLock& lock, Observer& observer) {
  lock.release();  // The workers cannot warm up while it is held alone.
  observer.on_status("building");
  build_at_once(variants);
  lock.share();
  observer.on_status("testing");
  for (TimedVariant* timed_variant : variants) timed_variant->start(lock);
  for (TimedVariant* timed_variant : variants) timed_variant->finish_tests(lock);
  lock.hold_for(Phase::Benchmark);
  for (TimedVariant* timed_variant : variants) {
    timed_variant->prepare(memory_for_processes(timed_variant->plan()) /
                           static_cast<double>(variants.size()));
  }
}

void play_round(std::span<TimedVariant* const> variants, std::mt19937& random) {
  std::vector<std::pair<TimedVariant*, std::size_t>> order;
  for (TimedVariant* timed_variant : variants) {
    for (std::size_t i = 0; i < timed_variant->process_count(); ++i)
      order.emplace_back(timed_variant, i);
  }
  std::ranges::shuffle(order, random);
  for (const auto& [timed_variant, process] : order) {
    if (timed_variant->is_sound()) timed_variant->take_turn(process);
  }
}

}  // namespace kettle
