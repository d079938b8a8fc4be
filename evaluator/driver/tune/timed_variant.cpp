#include "driver/tune/timed_variant.h"

#include <algorithm>

#include "driver/evaluate/out_of_memory.h"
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
      wanted_processes_(processes),
      observer_(observer),
      engine_(plan_, observer, processes) {
  if (plan_.gpu && plan_.gpu->is_exclusive) {
    throw UserError(ExitCode::Usage,
                    "this GPU's compute mode allows one process at a time, and taking turns needs "
                    "several. Use `kettle benchmark` on each file");
  }
  for (const std::string& line : plan_.cases(plan_.request.phases.back())) {
    cases_.push_back({.line = line});
  }
}

void TimedVariant::start(const DeviceLock& lock) {
  if (generation_ == 0) {
    failure_ = {engine_.get_built().outcome};
    inputs_ = engine_.inputs();
  }
  stop_if_interrupted();  // That is no fault of the file's, and must not be recorded as one.
  workers_.clear();
  while (is_sound() && workers_.size() < wanted_processes_) {
    const bool is_tester = generation_ == 0 && workers_.empty();
    workers_.push_back(
        engine_.enter(is_tester ? plan_.cases(Phase::Test) : std::vector<std::string>(), lock));
  }
}

void TimedVariant::finish_tests(const DeviceLock& lock) {
  for (TimingWorker& worker : workers_) {
    worker.finish_tests(plan_.timeout(Phase::Test));
    if (const auto variable = worker.needs_cold_start()) {
      engine_.go_cold(*variable);
      start(lock);
      finish_tests(lock);
      return;
    }
    take_in(worker);
    if (is_sound()) continue;
    workers_.clear();
    return;
  }
}

void TimedVariant::replace_processes() {
  workers_.clear();
  ++generation_;
  if (is_sound()) engine_.expect(wanted_processes_);
}

void TimedVariant::end_processes_beyond(std::size_t count) {
  while (workers_.size() > count) workers_.pop_back();
}

std::optional<record::CaseEnded> TimedVariant::take(std::size_t process, Turn turn) {
  if (!is_sound()) return std::nullopt;
  turn.phase = plan_.request.phases.back();
  TimingWorker& worker = workers_.at(process);
  auto ended = worker.take(turn, plan_.timeout(turn.phase));
  take_in(worker);
  if (!is_sound()) workers_.clear();
  return ended;
}

void TimedVariant::take_in(const TimingWorker& worker) {
  failure_ = worker.failure();
  inputs_.insert(worker.files_read().begin(), worker.files_read().end());
}

void TimedVariant::prepare(std::size_t case_index, std::size_t process) {
  Case& timed = cases_[case_index];
  if (!timed.is_checked && is_sound()) {
    observer_.on_status(fmt::format("checking {} on '{}'", plan_.source.path.string(), timed.line));
  }
  const auto ended = take(process, {.case_line = timed.line, .checks_first = !timed.is_checked});
  if (!ended) return;
  timed.is_checked = true;
  timed.bytes = ended->bytes;
  Turns& turns = timed.turns[generation_];
  turns.resize(std::max(turns.size(), process + 1));
}

double TimedVariant::bytes_per_process(std::size_t case_index) const {
  const Case& timed = cases_[case_index];
  return context_bytes +
         (static_cast<double>(timed.bytes) * plan_.board.inputs_in_a_sample(timed.line));
}

void TimedVariant::take_turn(std::size_t case_index, std::size_t process, double room_bytes) {
  Case& timed = cases_[case_index];
  const auto ended = take(process, {.case_line = timed.line,
                                    .samples = timed.samples_per_turn,
                                    .room_bytes = static_cast<std::int64_t>(room_bytes)});
  if (!ended) return;
  const double mean = arithmetic_mean(ended->samples_ns);
  if (timed.samples_ns.empty()) {
    timed.samples_per_turn =
        static_cast<int>(std::clamp<double>(turn_ns / mean, 1, max_samples_per_turn));
  }
  timed.turns[generation_][process].push_back(mean);
  append(timed.samples_ns, ended->samples_ns);
}

void TimedVariant::leave_case() {
  for (std::size_t process = 0; process < workers_.size(); ++process) take(process, {});
}

void TimedVariant::forget_turns() {
  for (Case& timed : cases_) {
    timed.turns.clear();
    timed.samples_ns.clear();
  }
}

std::vector<CaseTurns> TimedVariant::turns() const {
  std::vector<CaseTurns> turns(cases_.size());
  std::ranges::transform(cases_, turns.begin(), &Case::turns);
  return turns;
}

std::vector<double> TimedVariant::times_ns() const {
  std::vector<double> times(cases_.size());
  std::ranges::transform(cases_, times.begin(), typical_time, &Case::turns);
  return times;
}

void get_ready(std::span<TimedVariant* const> variants, DeviceLock& lock, Observer& observer) {
  lock.release();  // The workers cannot warm up while it is held alone.
  observer.on_status("building");
  build_at_once(variants);
  lock.share();
  observer.on_status("testing");
  for (TimedVariant* timed_variant : variants) timed_variant->start(lock);
  for (TimedVariant* timed_variant : variants) timed_variant->finish_tests(lock);
  // The memory that one lacked may have been held by the others' tests.
  for (TimedVariant* timed_variant : variants) {
    if (variants.size() < 2 || !is_out_of_memory(timed_variant->outcome().message)) continue;
    timed_variant->start(lock);
    timed_variant->finish_tests(lock);
  }
  lock.hold_for(Phase::Benchmark);
}

void start_next_generation(std::span<TimedVariant* const> variants, DeviceLock& lock) {
  lock.release();
  lock.share();
  for (TimedVariant* timed_variant : variants) timed_variant->replace_processes();
  for (TimedVariant* timed_variant : variants) timed_variant->start(lock);
  for (TimedVariant* timed_variant : variants) timed_variant->finish_tests(lock);
  lock.hold_for(Phase::Benchmark);
}

}  // namespace kettle
