#include <algorithm>

#include "driver/machine/device_lock.h"
#include "driver/machine/installation.h"
#include "driver/plan/task_files.h"
#include "driver/workers/engine.h"
#include "driver/workers/follow.h"
#include "process/child.h"
#include "process/keeper.h"
#include "result/flat_result.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Bounds the memory that a script's result lines can take.
constexpr std::size_t max_result_bytes = 1 << 20;

bool shows_missing_gpu(const std::string& errors) {
  return std::ranges::any_of(
      std::array{"Found no NVIDIA driver", "not compiled with CUDA", "No CUDA GPUs are available",
                 "without ATen_cuda library", "CUDA driver version is insufficient"},
      [&](const char* sign) { return errors.find(sign) != std::string::npos; });
}

class OfficialEngine final : public Engine {
 public:
  OfficialEngine(const Plan& plan, Observer& observer) : plan_(plan), observer_(observer) {}

  PhaseResult run(Phase phase, std::optional<std::int64_t> seed) override {
    PhaseResult result = {.phase = phase};
    if (!plan_.shortfall.empty()) {
      result.outcome = {ExitCode::NotRun, plan_.shortfall};
      return result;
    }
    DeviceLock lock(plan_.gpu, observer_);
    write_files(phase);
    lock.share();
    pre_run(result);
    lock.hold_for(phase);
    run_script(result, seed);
    result.end = std::chrono::system_clock::now();
    return result;
  }

 private:
  fs::path work_folder() const { return scratch_.path() / "work"; }
  fs::path cases_file() const { return scratch_.path() / "cases.txt"; }

  const std::string& submission_name() const {
    return std::ranges::find(plan_.board.spec.files, fs::path(), &TaskFile::source)->name;
  }

  void write_files(Phase phase) const {
    write_task_files(plan_.board.spec, plan_.source.text, work_folder());
    std::string lines;
    for (const std::string& line : plan_.cases(phase)) lines += line + '\n';
    write_file(cases_file(), lines);
  }

  Command python(std::vector<std::string> arguments, std::optional<std::int64_t> seed) const {
    arguments.insert(arguments.begin(), installation().python);
    Command command = {std::move(arguments), plan_.environment(), work_folder()};
    Environment& variables = command.environment;
    variables["POPCORN_FD"] = std::to_string(child_channel_fd);
    variables.erase("POPCORN_SEED");
    if (seed) variables["POPCORN_SEED"] = std::to_string(*seed);
    if (plan_.board.spec.multi_gpu)
      variables["POPCORN_GPUS"] = std::to_string(plan_.survey.gpus.size());
    // The server starts each submission with no builds, and with no stale locks on them.
    variables.emplace("TORCH_EXTENSIONS_DIR", scratch_.path() / "extensions");
    return command;
  }

  std::string in_users_terms(const std::string& text) const {
    return replace_all(text, (work_folder() / submission_name()).native(),
                       plan_.source.path.native());
  }

  ProgramRun record(const Command& command, const Child& child, const ExitStatus& ending,
                    const Stopwatch& stopwatch) const {
    return {shell_line(command.arguments), in_users_terms(child.out().as_server_reports()),
            in_users_terms(child.err().as_server_reports()), recorded_exit_code(ending),
            stopwatch.seconds()};
  }

  void pre_run(PhaseResult& result) const {
    observer_.on_status(
        fmt::format("{}: running the submission as a script", name_of(result.phase)));
    const Command command = python({submission_name()}, 1);
    const Stopwatch stopwatch;
    const auto child = Child::spawn(command);
    const double limit = std::min(server_build_seconds,
                                  plan_.request.timeout_seconds.value_or(server_build_seconds));
    const ProgramRun run = record(command, *child, child->wait(Deadline(limit)), stopwatch);
    if (run.out.find("-DTORCH_EXTENSION_NAME") != std::string::npos) {
      result.compilation = {.compiler = run, .nvcc_found = true};
      result.cold_build_seconds = run.seconds;
    }
  }

  void run_script(PhaseResult& result, std::optional<std::int64_t> seed) const {
    const Phase phase = result.phase;
    observer_.on_status(fmt::format("{}: running {}", name_of(phase), plan_.board.spec.main));
    const Command command = python({plan_.board.spec.main, name_of(phase), cases_file()}, seed);
    const Stopwatch stopwatch;
    const Deadline deadline(plan_.timeout(phase));
    const auto child = Child::spawn(command);

    std::size_t bytes = 0;
    while (const auto line = child->read_line(deadline)) {
      bytes += line->size();
      if (bytes > max_result_bytes) continue;
      // A case's lines are complete only when the next case, or the verdict, begins.
      const std::string_view key = trim(std::string_view(*line).substr(0, line->find(':')));
      if (key.ends_with(".spec")) report_new_cases(result);
      add_flat_line(result.flat, *line);
    }
    const ExitStatus ending = child->wait(deadline);
    report_new_cases(result);
    result.run = record(command, *child, ending, stopwatch);
    result.outcome = outcome(result, ending, child->err());
    result.checker_raised =
        child->err().tail().find("in check_implementation") != std::string::npos ||
        child->err().tail().find("in match_reference") != std::string::npos;
  }

  void report_new_cases(PhaseResult& result) const {
    std::vector<CaseResult> cases = cases_in(result.flat);
    for (std::size_t i = result.cases.size(); i < cases.size(); ++i) {
      observer_.on_case(result.phase, cases[i]);
    }
    result.cases = std::move(cases);
  }

  Outcome outcome(const PhaseResult& result, const ExitStatus& ending,
                  const CapturedOutput& errors) const {
    const std::string place = fmt::format("in the {} phase", name_of(result.phase));
    if (ending.kind != ExitStatus::Kind::Exited)
      return unfinished(ending, place, plan_.timeout(result.phase));

    const auto check = find_value(result.flat, "check");
    const bool has_failed_case =
        std::ranges::any_of(result.cases, [](const CaseResult& c) { return !c.verdict.passed(); });
    if (ending.code == 0 || ending.code == static_cast<int>(ExitCode::WrongResult)) {
      if (check == "pass") return {};
      if (check || has_failed_case || ending.code != 0) return {ExitCode::WrongResult, ""};
    }
    if (!plan_.gpu && shows_missing_gpu(errors.tail())) {
      return {ExitCode::NotRun, "the official harness needs a GPU"};
    }
    const bool bad_case = ending.code == static_cast<int>(ExitCode::BadSpec);
    return {
        bad_case ? ExitCode::BadSpec : ExitCode::Error,
        std::string(trim(fmt::format("{}: {} {} and no verdict. {}", place, plan_.board.spec.main,
                                     ending.describe(), in_users_terms(errors.last_line()))))};
  }

  const Plan& plan_;
  Observer& observer_;
  TemporaryFolder scratch_;
};

}  // namespace

std::unique_ptr<Engine> make_official_engine(const Plan& plan, Observer& observer) {
  return std::make_unique<OfficialEngine>(plan, observer);
}

}  // namespace kettle
