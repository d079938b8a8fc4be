#include "driver/workers/native_engine.h"

#include <array>

#include "driver/build/toolchain.h"
#include "driver/machine/device_lock.h"
#include "driver/machine/installation.h"
#include "driver/machine/system.h"
#include "driver/plan/task_files.h"
#include "process/interrupt.h"
#include "support/digest.h"
#include "support/text.h"

namespace kettle {
namespace {

std::string architecture(const Plan& plan) {
  if (plan.source.language == Language::Cpp) return cpu_model();
  const bool runs_here = plan.gpu && plan.shortfall.empty();
  return cuda_architecture(runs_here ? Capability{plan.gpu->major, plan.gpu->minor}
                                     : plan.stand_in().capability);
}

template <typename Product>
Product never_started(const Job& job, Child& worker) {
  const ExitStatus ending = worker.wait(Deadline(0));
  if (ending.kind == ExitStatus::Kind::Interrupted) {
    throw UserError(ExitCode::Interrupted, "interrupted while starting");
  }
  const std::string why = fmt::format("Kettle's worker did not start: it {}. {}", ending.describe(),
                                      worker.err().last_line());
  if constexpr (std::is_same_v<Product, ProbeResults>) {
    return {.unchecked = {"the probes, since " + why}};
  } else {
    return {.phase = job.phase,
            .outcome = {ExitCode::Error, why},
            .run = ProgramRun{.err = worker.err().as_server_reports(), .exit_code = ending.code}};
  }
}

}  // namespace

Build build_submission(const Plan& plan, const Source& source, const BuildCache& cache) {
  const BuildOptions options = {
      .architecture = architecture(plan),
      .include_folder = installation().include_folder,
      .tracer = installation().build_tracer,
      .timeout_seconds = std::max(server_build_seconds, plan.request.timeout_seconds.value_or(0))};
  return build_library(source, options, cache);
}

NativeEngine::NativeEngine(const Plan& plan, Observer& observer, std::size_t expected_jobs)
    : plan_(plan), observer_(observer) {
  if (plan.source.language == Language::Library) library_copy_.emplace(plan.source);
  if ((!plan.gpu && plan.needs_gpu) || !plan.shortfall.empty()) return;
  workers_.emplace(plan, observer, expected_jobs);
  if (plan.board.has_python_task()) {
    const bool is_python = plan.source.language == Language::Python;
    write_task_files(plan.board.spec, is_python ? plan.source.text : "",
                     task_folder_.emplace().path());
  }
}

template <typename Product, typename Supervise>
Product NativeEngine::run_in_worker(const Job& job, double timeout_seconds,
                                    const Supervise& supervise) {
  // Shared first: a warm worker cannot get ready while another run is timing.
  observer_.on_status("starting a worker");
  DeviceLock lock(plan_.gpu, observer_);
  lock.share();
  const Worker worker = workers().next(job.phase);
  if (!worker.is_ready) return never_started<Product>(job, *worker.process);
  lock.hold_for(job.phase);

  worker.process->send(encode(job), std::array{lock.fd()});
  const bool may_leave_early = workers().expects_no_more() && worker.is_warm && plan_.gpu;
  auto [product, late_variable, files_read] = supervise(
      worker, WaitLimits{timeout_seconds, may_leave_early, job.budget_seconds.has_value()});
  inputs_.merge(files_read);
  if (!late_variable || !worker.is_warm) return std::move(product);

  lock.release();
  go_cold(*late_variable);
  return run_in_worker<Product>(job, timeout_seconds, supervise);
}

void NativeEngine::go_cold(const std::string& variable) {
  observer_.on_notice(
      fmt::format("running cold: the submission sets {}, which is read at start-up.", variable));
  workers().start_over_cold();
}

PhaseResult NativeEngine::get_built() {
  PhaseResult result;
  if (!build_ && plan_.source.is_compiled()) {
    observer_.on_status("compiling");
    if (const std::string lack = find_missing_compiler(plan_.source); !lack.empty()) {
      result.outcome = {ExitCode::NotRun, lack};
      return result;
    }
    build_ = build_submission(plan_, plan_.source, cache_);
    inputs_ = build_->inputs;
    result.compilation = build_->compilation;
    result.outcome = build_->outcome;
  }
  if (result.outcome.passed() && !workers_) {
    const std::string lack = plan_.shortfall.empty() ? "it needs a GPU to run" : plan_.shortfall;
    result.outcome = {ExitCode::NotRun, build_ ? "it compiled, but " + lack : lack};
  }
  return result;
}

std::optional<fs::path> NativeEngine::library() const {
  if (build_ && build_->outcome.passed()) return build_->library.path();
  return library_copy_ ? std::optional(library_copy_->path()) : std::nullopt;
}

PhaseResult NativeEngine::run(Phase phase, std::optional<std::int64_t> seed) {
  const Stopwatch building;
  PhaseResult result = get_built();
  const double compile_seconds = building.seconds();
  result.phase = phase;
  if (result.outcome.passed()) {
    Job job = make_job(plan_.cases(phase));
    job.phase = phase;
    job.secret_seed = seed;
    job.warm_up_case = plan_.warm_up_case(phase);
    job.budget_seconds = is_timed(phase) ? plan_.budget_seconds() : std::nullopt;
    // The card idles while the CPU draws, and that is part of a score.
    if (is_timed(phase) && !plan_.request.is_check) job.shortcuts.draws_on_gpu = false;
    compile_ahead_for(job);
    // Letting the card cool is worth the wait only for a score that is ranked.
    if (phase != Phase::Leaderboard || plan_.request.is_check || !plan_.gpu)
      job.dialect.rest_seconds = 0;
    auto ran = run_in_worker<PhaseResult>(
        job, plan_.timeout(phase), [&](const Worker& worker, const WaitLimits& limits) {
          auto supervised = supervise_phase(*worker.process, job, limits, observer_);
          supervised.result.warm = worker.is_warm;
          return supervised;
        });
    if (ran.run) ran.run->command = shell_line(workers().command().arguments);
    if (ran.spent) ran.spent->compiling += compile_seconds;
    ran.start = result.start;
    ran.compilation = std::move(result.compilation);
    result = std::move(ran);
  }
  if (build_) result.cold_build_seconds = build_->cold_seconds;
  if (file_stamp(cache_.folder()) != cache_stamp_) cache_.trim();
  cache_stamp_ = file_stamp(cache_.folder());
  result.end = std::chrono::system_clock::now();
  return result;
}

void NativeEngine::compile_ahead_for(Job& job) {
  const auto has = [&](const char* text) { return job.source.find(text) != std::string::npos; };
  if (!job.shortcuts.reuses_work || !has("triton")) return;
  Fingerprint key;
  key.add(variants_file_name).add(job.file).add(plan_.board.name).add(plan_.device_name());
  for (const std::string& line : job.cases) key.add(line);
  job.shortcuts.variants_key = key.hex();

  // The built-in boards have too few cases to gain by it, and other builds would be waited for
  // twice.
  const bool is_worth_listing = job.phase == Phase::Test && plan_.gpu &&
                                plan_.board.has_python_task() && !has("cpp_extension") &&
                                !has("torch.compile");
  if (!is_worth_listing || fs::exists(cache_.folder() / key.hex() / variants_file_name)) return;
  Job listing = job;
  listing.purpose = Purpose::ListVariants;
  probe(listing, plan_.timeout(job.phase));  // Whatever goes wrong there, the verdict run will say.
}

ProbeResults NativeEngine::probe_cases(std::vector<std::string> cases, double timeout_seconds) {
  Job job = make_job(std::move(cases));
  job.purpose = Purpose::Probe;
  return probe(job, timeout_seconds);
}

ProbeResults NativeEngine::measure(std::string timed_case, std::vector<std::string> seeded_cases,
                                   const SeedSearch& search, double timeout_seconds) {
  Job job = make_job(std::move(seeded_cases));
  job.purpose = Purpose::Measure;
  if (!timed_case.empty()) job.phase = Phase::Benchmark;  // So that it has the GPU to itself.
  job.timed_case = std::move(timed_case);
  job.seeds = search;
  return probe(job, timeout_seconds);
}

ProbeResults NativeEngine::try_other_inputs(std::vector<std::string> stricter_cases,
                                            OtherInputs others, double timeout_seconds) {
  Job job = make_job(std::move(stricter_cases));
  job.purpose = Purpose::TryOtherInputs;
  job.other_inputs = std::move(others);
  return probe(job, timeout_seconds);
}

ProbeResults NativeEngine::trace(std::vector<std::string> cases, const fs::path& folder,
                                 double timeout_seconds) {
  Job job = make_job(std::move(cases));
  job.purpose = Purpose::Trace;
  job.phase = Phase::Benchmark;
  job.output_folder = folder;
  return probe(job, timeout_seconds);
}

ProbeResults NativeEngine::dry_run(std::vector<std::string> cases, double timeout_seconds) {
  Job job = make_job(std::move(cases));
  job.purpose = Purpose::DryRun;
  job.shortcuts.reuses_work = false;
  ProbeResults found = probe(job, timeout_seconds);
  if (found.raised) found.unchecked.clear();
  if (file_stamp(cache_.folder()) != cache_stamp_) cache_.trim();
  return found;
}

TimingWorker NativeEngine::enter(std::vector<std::string> tests, const DeviceLock& lock) {
  Job job = make_job(std::move(tests));
  job.purpose = Purpose::TakeTurns;
  job.secret_seed = plan_.seed();
  Worker worker = workers().next(Phase::Test);
  if (!worker.is_ready) {
    throw UserError(ExitCode::Error, "{}",
                    never_started<PhaseResult>(job, *worker.process).outcome.message);
  }
  worker.process->send(encode(job), std::array{lock.fd()});
  return {std::move(worker), job.cases};
}

ProbeResults NativeEngine::probe(const Job& job, double timeout_seconds) {
  return run_in_worker<ProbeResults>(job, timeout_seconds,
                                     [&](const Worker& worker, const WaitLimits& limits) {
                                       return supervise_probes(*worker.process, limits, observer_);
                                     });
}

NativeEngine::ToolRun NativeEngine::run_under(std::vector<std::string> tool, Purpose purpose,
                                              const std::string& case_line, double timeout_seconds,
                                              bool needs_lines) {
  Job job = make_job({case_line});
  job.purpose = purpose;
  job.timed_case = case_line;
  job.shortcuts = {.shares_objects = !needs_lines && job.shortcuts.shares_objects};
  Command command = workers().command();
  std::optional<Build> with_lines;
  if (needs_lines && plan_.source.language == Language::Cuda) {
    Source source = plan_.source;
    source.flags.emplace_back("-lineinfo");
    if (with_lines.emplace(build_submission(plan_, source, cache_)).outcome.passed())
      job.file = with_lines->library.path();
  }
  if (needs_lines) command.environment["NVCC_APPEND_FLAGS"] += " -lineinfo";
  // Each tensor gets an allocation of its own, whose end a sanitizer then knows.
  if (purpose == Purpose::Verdict) command.environment["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1";
  job.environment = command.environment;

  const TemporaryFolder scratch;
  const fs::path job_file = scratch.path() / "job";
  write_file(job_file, encode(job));
  command.arguments.insert(command.arguments.begin(), tool.begin(), tool.end());
  command.arguments.insert(command.arguments.end(), {"alone", job_file});
  DeviceLock lock(plan_.gpu, observer_);
  lock.hold_for(purpose == Purpose::Verdict ? Phase::Test : Phase::Benchmark);
  const auto child = Child::spawn(command);
  const ExitStatus ending = child->wait(Deadline(timeout_seconds));
  stop_if_interrupted();
  return {ending, child->out().tail()};
}

Job NativeEngine::make_job(std::vector<std::string> cases) const {
  const Board& board = plan_.board;
  const Request& request = plan_.request;
  if (!board.dialect || !workers_) {
    throw std::logic_error("the native engine needs a dialect, and a device");
  }
  return {
      .cases = std::move(cases),
      .dialect = *board.dialect,
      .reference = board.spec.built_in ? board.spec.built_in->reference : "",
      .task_folder = task_folder_ ? task_folder_->path() : "",
      .on_gpu = plan_.gpu.has_value(),
      .is_library = plan_.source.language != Language::Python,
      .file = library().value_or(plan_.source.absolute_path()),
      .source = plan_.source.language == Language::Python ? plan_.source.text : "",
      .environment = workers_->command().environment,
      .folder = fs::current_path(),
      .shortcuts = {.shares_objects = request.builds_quickly,
                    .reuses_work = !request.cold && !request.is_check && !plan_.needs_true_lines,
                    .draws_on_gpu = !request.cold},
      .target = plan_.stand_in(),
      .is_for_amd = is_amd_gpu(plan_.target)};
}

Workers& NativeEngine::workers() {
  if (!workers_) throw std::logic_error("there is no device to run on");
  return *workers_;
}

}  // namespace kettle
