#include <array>
#include <map>

#include "compile/build.h"
#include "compile/toolchain.h"
#include "runner/device_lock.h"
#include "runner/engine.h"
#include "runner/installation.h"
#include "runner/supervise.h"
#include "runner/system.h"
#include "runner/workers.h"
#include "support/text.h"

namespace kettle {
namespace {

/// The server's limit on a build. A longer --timeout raises it.
constexpr double compile_seconds = 120;

/// With no card at hand, the one that the submission asks for, or an H100.
std::string architecture(const Plan& plan) {
  if (plan.source.language == Language::Cpp) return cpu_model();
  if (plan.gpu) return cuda_architecture(plan.gpu->major, plan.gpu->minor);
  static const std::map<std::string, std::string> of_board_gpu = {
      {"t4", "75"}, {"a100", "80"}, {"l4", "89"}, {"b200", "100a"}};
  for (const std::string& name : plan.source.directives.gpus) {
    if (const auto known = of_board_gpu.find(lower_case(name)); known != of_board_gpu.end()) {
      return known->second;
    }
  }
  return "90a";
}

class NativeEngine final : public Engine {
 public:
  NativeEngine(const Plan& plan, Observer& observer) : plan_(plan), observer_(observer) {
    if (plan.gpu || !plan.needs_gpu) workers_.emplace(plan, observer);
  }

  PhaseResult run(Phase phase) override {
    PhaseResult result = {.phase = phase};
    const Language language = plan_.source.language;
    if (!build_ && (language == Language::Cuda || language == Language::Cpp)) compile(result);
    if (result.outcome.passed() && !workers_) {
      result.outcome = {ExitCode::NotRun,
                        build_ ? "it compiled, but needs a GPU to run" : "it needs a GPU to run"};
    }
    if (workers_ && result.outcome.passed()) {
      PhaseResult ran = run_in_worker(phase, *workers_);
      ran.start = result.start;
      ran.compilation = std::move(result.compilation);
      result = std::move(ran);
    }
    if (file_stamp(cache_.folder()) != cache_stamp_) cache_.trim();
    cache_stamp_ = file_stamp(cache_.folder());
    result.end = std::chrono::system_clock::now();
    return result;
  }

  std::vector<fs::path> dependencies() const override {
    return build_ ? build_->dependencies : std::vector<fs::path>();
  }

 private:
  void compile(PhaseResult& result) {
    observer_.on_status("compiling");
    const BuildOptions options = {
        .architecture = architecture(plan_),
        .include_folder = installation().include_folder,
        .timeout_seconds = std::max(compile_seconds, plan_.request.timeout_seconds.value_or(0))};
    const Build& build = build_.emplace(build_library(plan_.source, options, cache_));
    result.compilation = build.compilation;
    result.outcome = build.outcome;
  }

  Job make_job(Phase phase, const Command& host) const {
    const Board& board = plan_.board;
    if (!board.runs_natively()) throw std::logic_error("the native engine needs a built-in task");
    // NOLINTBEGIN(bugprone-unchecked-optional-access): checked above.
    return {.phase = phase,
            .cases = plan_.cases(phase),
            .secret_seed = plan_.seed(),
            .dialect = *board.dialect,
            .reference = board.spec.built_in->reference,
            .on_gpu = plan_.gpu.has_value(),
            .file = build_ ? build_->library_path() : plan_.source.absolute_path().string(),
            .source = plan_.source.language == Language::Python ? plan_.source.text : "",
            .environment = host.environment,
            .folder = fs::current_path()};
    // NOLINTEND(bugprone-unchecked-optional-access)
  }

  PhaseResult run_in_worker(Phase phase, Workers& workers) {
    // Shared first: a warm worker cannot get ready while another run is timing.
    observer_.on_status("starting a worker");
    DeviceLock lock(plan_.gpu, observer_);
    lock.share();
    const Worker worker = workers.next(phase);
    if (!worker.is_ready) return never_started(phase, *worker.process);
    lock.hold_for(phase);

    const Job job = make_job(phase, workers.command());
    worker.process->send(encode(job), std::array{lock.fd()});
    const bool is_last = phase == plan_.request.phases.back();
    auto [result, late_variable] = supervise(*worker.process, job, plan_.timeout(phase),
                                             is_last && worker.is_warm && plan_.gpu, observer_);
    if (late_variable && worker.is_warm) {
      observer_.on_notice(fmt::format(
          "running cold: the submission sets {}, which is read at start-up.", *late_variable));
      lock.release();
      workers.go_cold(phase);
      return run_in_worker(phase, workers);
    }
    result.warm = worker.is_warm;
    if (result.run) result.run->command = shell_line(workers.command().arguments);
    return std::move(result);
  }

  static PhaseResult never_started(Phase phase, Child& worker) {
    const Ending ending = worker.wait(Deadline(0));
    if (ending.kind == Ending::Kind::Interrupted) {
      throw UserError(ExitCode::Interrupted, "interrupted while starting");
    }
    return {.phase = phase,
            .outcome = {ExitCode::Error, fmt::format("Kettle's worker did not start: it {}. {}",
                                                     ending.describe(), worker.err().last_line())},
            .run = ProgramRun{.err = worker.err().as_server_reports(), .exit_code = ending.code}};
  }

  const Plan& plan_;
  Observer& observer_;
  BuildCache cache_ = BuildCache::standard();
  /// Changes when this run, or another, adds an entry.
  std::string cache_stamp_ = file_stamp(cache_.folder());
  std::optional<Build> build_;
  /// Unset where there is no device to run on.
  std::optional<Workers> workers_;
};

}  // namespace

std::unique_ptr<Engine> make_native_engine(const Plan& plan, Observer& observer) {
  return std::make_unique<NativeEngine>(plan, observer);
}

}  // namespace kettle
