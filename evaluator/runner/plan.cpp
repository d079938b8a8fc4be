#include "runner/plan.h"

#include "runner/device_choice.h"
#include "runner/installation.h"
#include "spec/case.h"
#include "support/error.h"

namespace kettle {
namespace {

void choose_engine(Plan& plan, const Catalog& catalog) {
  const Board& board = plan.board;
  plan.is_official = plan.request.engine == "official" || !board.runs_natively();
  if (!board.runs_natively()) {
    const std::string reason =
        catalog.is_built_in(board.name)
            ? fmt::format("the files of {} differ from the ones built into Kettle", board.name)
            : fmt::format("{} is not built into Kettle", board.name);
    if (plan.request.engine == "native" || plan.source.language != Language::Python) {
      throw UserError(ExitCode::Usage,
                      "{}, so it runs only on the official engine, with a Python submission",
                      reason);
    }
    if (plan.request.engine.empty())
      plan.notices.push_back(reason + ": using the official engine.");
  }
  if (!plan.is_official) return;
  if (plan.source.language != Language::Python) {
    throw UserError(ExitCode::Usage, "the official engine, like the board, takes only .py files");
  }
  if (board.spec.files.empty()) {
    throw UserError(ExitCode::Usage,
                    "the official engine needs a checkout of gpu-mode/reference-kernels: pass "
                    "--problems DIR, or set KETTLE_PROBLEMS");
  }
}

void require_valid_cases(const Plan& plan) {
  for (const Phase phase : plan.request.phases) {
    for (const std::string& line : plan.cases(phase)) {
      if (plan.board.dialect) case_arguments(line, plan.seed());
    }
  }
}

}  // namespace

std::vector<std::string> Plan::cases(Phase phase) const {
  if (!request.cases.empty()) return request.cases;
  if (request.is_check && !gpu && is_timed(phase) && !request.all_cases) {
    return {is_interpreted ? board.spec.tests.front().text : board.spec.benchmarks.front().text};
  }
  return board.spec.cases(phase, request.all_cases);
}

double Plan::timeout(Phase phase) const {
  return request.timeout_seconds.value_or(board.spec.timeout(phase));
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

Plan make_plan(const Request& request) {
  Plan plan = {.request = request, .source = read_source(request.file)};
  const Catalog catalog(installation().task_specs, request.problems);
  plan.board = choose_board(request, plan.source, catalog);
  choose_engine(plan, catalog);
  require_valid_cases(plan);
  choose_device(plan);
  return plan;
}

}  // namespace kettle
