#include "driver/plan/plan.h"

#include <algorithm>

#include "boards/needs.h"
#include "driver/machine/installation.h"
#include "driver/plan/device_choice.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/shortfall.h"
#include "driver/plan/target.h"
#include "driver/plan/task_files.h"
#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

/// A time from the CPU is no board score, so it is not worth a long wait.
constexpr double cpu_budget_seconds = 3;

/// Some boards' tests would take a CPU hours. `check` runs what fits, and then goes on.
constexpr double cpu_check_seconds = 60;

bool builds_extensions(const Source& source) {
  return source.text.find("cpp_extension") != std::string::npos;
}

void choose_engine(Plan& plan) {
  const Board& board = plan.board;
  if (!board.changed_parts.empty()) {
    plan.notices.push_back(fmt::format(
        "the checkout's {} differs from the built-in one in its {}: using the checkout's.",
        board.name, board.changed_parts));
  }
  plan.is_official = plan.request.engine == "official" || !board.runs_natively();
  if (!board.runs_natively()) {
    if (plan.request.engine == "native" || plan.source.language != Language::Python) {
      throw UserError(ExitCode::Usage,
                      "{} runs only on the official engine, with a Python submission: {}",
                      board.name, board.why_official());
    }
    if (plan.request.engine.empty()) {
      plan.notices.push_back(
          fmt::format("using the official engine for {}: {}.", board.name, board.why_official()));
    }
  }
  if (!plan.is_official) return;
  if (plan.request.budget_seconds) {
    throw UserError(ExitCode::Usage,
                    "the official engine times as the board does, with no --budget");
  }
  if (plan.source.language != Language::Python) {
    throw UserError(ExitCode::Usage, "the official engine, like the board, takes only .py files");
  }
  if (!board.spec.files.empty() && board.spec.main.empty()) {
    throw UserError(ExitCode::Usage, "the official engine needs an eval script, and {} names none",
                    board.spec.path.string());
  }
  if (board.spec.files.empty()) {
    throw UserError(ExitCode::Usage,
                    "the official engine needs a checkout of gpu-mode/reference-kernels: pass "
                    "--problems DIR, or set KETTLE_PROBLEMS");
  }
}

void require_valid_cases(const Plan& plan, const TaskOutline& outline) {
  if (!plan.board.dialect) return;
  for (const Phase phase : plan.request.phases) {
    for (const std::string& line : plan.cases(phase)) {
      case_arguments(line, plan.board.case_rules(), plan.seed());
      outline.require_fitting(line, plan.board.case_rules());
    }
  }
}

/// The built-in boards' `utils` flushes as Kettle does, and on the CPU nothing is flushed.
void choose_flush(Plan& plan) {
  if (plan.is_official || !plan.board.dialect) return;
  Dialect& dialect = *plan.board.dialect;
  plan.has_small_flush =
      plan.gpu && plan.request.small_flush && needs_of(plan.board).flush_bytes > own_flush_bytes;
  if (plan.has_small_flush) {
    plan.notices.push_back(
        fmt::format("flushing {} many times over, where the board writes {} once.",
                    binary_size(own_flush_bytes), binary_size(dialect.flush.bytes)));
  }
  if (plan.has_small_flush || plan.board.spec.built_in || !plan.gpu) dialect.flush.function.clear();
}

void add_board_notices(Plan& plan) {
  const Board& board = plan.board;
  append(plan.notices, board.spec.warnings);
  if (plan.gpu && is_ranked_on_amd(board.spec) && plan.shortfall.empty()) {
    plan.notices.push_back(fmt::format("{} is ranked on {}: times here say little of that GPU's.",
                                       board.name, board.spec.gpus.front()));
  }
  if (board.uses_graphs() && !plan.gpu && !plan.request.is_check) {
    plan.notices.emplace_back(
        "the CPU captures no CUDA graph, as the board does: `kettle check` says whether it could.");
  }
  if (board.uses_graphs() && plan.source.language == Language::Cuda &&
      plan.source.text.find("queue") == std::string::npos) {
    plan.notices.emplace_back(
        "this board captures a CUDA graph, which misses the default queue: launch on "
        "call.queue().");
  }
}

}  // namespace

bool Plan::runs_on_target() const {
  const auto known = find_board_gpu(target);
  return gpu && (!known || known->capability == Capability{gpu->major, gpu->minor});
}

bool Plan::times_what_fits() const {
  return request.is_check && !gpu && request.cases.empty() && !request.all_cases;
}

std::vector<std::string> Plan::benchmarks_that_fit() const {
  const TaskSpec& spec = board.spec;
  if (!board.dialect) return {};
  const auto size_of = [&](const CaseLine& line) {
    return rough_size(line.text, board.case_rules());
  };
  const double largest_test = size_of(std::ranges::max(spec.tests, {}, size_of));
  std::vector<std::string> lines;
  for (const CaseLine& line : spec.benchmarks) {
    const bool is_quick = spec.built_in && !is_interpreted && &line == &spec.benchmarks.front();
    if (is_quick || size_of(line) <= largest_test) lines.push_back(line.text);
  }
  return lines;
}

std::vector<std::string> Plan::cases(Phase phase) const {
  if (!request.cases.empty()) return request.cases;
  if (is_timed(phase) && times_what_fits()) {
    std::vector<std::string> lines = benchmarks_that_fit();
    if (lines.empty()) lines.push_back(board.spec.tests.front().text);
    return lines;
  }
  const bool skips_lines = !is_official && board.dialect && is_timed(phase) &&
                           board.dialect->protocol(phase).only_last_case;
  if (skips_lines && !request.all_cases) return {board.spec.benchmarks.back().text};
  return board.spec.cases(phase, request.all_cases);
}

std::string Plan::warm_up_case(Phase phase) const {
  const bool has_boards_cases = request.cases.empty() && (gpu || !request.is_check);
  return (has_boards_cases ? board.spec.cases(phase, request.all_cases) : cases(phase)).front();
}

double Plan::timeout(Phase phase) const {
  if (request.timeout_seconds) return *request.timeout_seconds;
  const double boards = board.spec.timeout(phase);
  if (!request.is_check || !is_slowed_by_cpu()) return boards;
  // A build that is cut short would have to start again.
  return builds_extensions(source) ? std::max(boards, patient_build_seconds)
                                   : std::min(boards, cpu_check_seconds);
}

bool Plan::is_slowed_by_cpu() const {
  if (gpu || is_official || source.language != Language::Python) return false;
  return is_interpreted || builds_extensions(source) ||
         (request.is_check && board.has_python_task());
}

std::optional<double> Plan::budget_seconds() const {
  if (request.budget_seconds || gpu || is_official) return request.budget_seconds;
  const bool times = std::ranges::any_of(request.phases, is_timed);
  return times ? std::optional(cpu_budget_seconds) : std::nullopt;
}

std::optional<std::int64_t> Plan::seed() const {
  return request.secret_seed ? request.secret_seed : board.spec.seed;
}

std::string Plan::device_name() const {
  if (is_remote) return "slurm";
  return gpu ? fmt::format("cuda:{}", gpu->index) : "cpu";
}

Environment Plan::environment() const {
  Environment environment = current_environment();
  if (!board.spec.multi_gpu) environment["CUDA_VISIBLE_DEVICES"] = gpu ? gpu->visible_alone() : "";
  if (board.dialect) {
    for (const auto& [name, value] : board.dialect->environment) environment[name] = value;
  }
  // Last, so that it only fills gaps: load_inline needs ninja, which may be only beside Python.
  environment["PATH"] += ":" + installation().python.parent_path().string();
  // The board's image names no architectures, so torch builds there for the one card it sees.
  environment.erase("TORCH_CUDA_ARCH_LIST");
  for (const fs::path& folder : request.system_includes) {
    std::string& folders = environment["CPLUS_INCLUDE_PATH"];
    folders += (folders.empty() ? "" : ":") + folder.string();
  }
  return environment;
}

Board choose_board(const Request& request, const Source& source, const Catalog& catalog) {
  if (!request.task.empty()) {
    Board board = catalog.load(request.task);
    if (!request.board.empty()) board.name = request.board;
    return board;
  }
  if (!request.board.empty()) return catalog.find(request.board);
  if (source.language == Language::Library) {
    throw UserError(ExitCode::Usage, "a library names no board: pass --board NAME");
  }
  if (!source.directives.board) {
    throw UserError(ExitCode::Usage,
                    "{} names no board: pass --board NAME, or start it with '{}!POPCORN "
                    "leaderboard NAME'. `kettle boards` lists the names",
                    source.path.string(), source.language == Language::Python ? "#" : "//");
  }
  try {
    return catalog.find(*source.directives.board);
  } catch (const UserError& error) {
    if (error.code() != ExitCode::Usage) throw;
    throw UserError(ExitCode::Usage, "{}:{}: {}", source.path.string(),
                    source.directives.board_line, error.what());
  }
}

Plan make_plan(const Request& request, Source source) {
  Plan plan = {.request = request, .source = std::move(source)};
  plan.board = choose_board(request, plan.source, open_catalog(request.problems));
  choose_engine(plan);
  const TaskOutline outline = plan.is_official || plan.board.has_python_task()
                                  ? outline_task(plan.board, plan.is_official)
                                  : TaskOutline();
  require_valid_cases(plan, outline);
  choose_device(plan);
  plan.target =
      choose_target(request, plan.source.directives, plan.board, plan.gpu ? &*plan.gpu : nullptr);
  choose_flush(plan);
  plan.shortfall = find_shortfall(plan, outline.missing_packages);
  add_board_notices(plan);
  return plan;
}

void require_native(const Plan& plan, const char* command) {
  if (!plan.is_official) return;
  throw UserError(ExitCode::Usage, "{} needs Kettle's own harness, which cannot run {}: {}",
                  command, plan.board.name, plan.board.why_official());
}

}  // namespace kettle
