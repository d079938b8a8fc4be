#include "boards/quirks.h"

#include <set>

#include <fmt/ranges.h>

#include "support/text.h"

namespace kettle {
namespace {

using Quirks = std::vector<std::string>;

std::set<std::string> names_given_false_as_text(const TaskSpec& spec, const CaseRules& rules) {
  std::set<std::string> names;
  spec.for_each_case([&](const std::string& line) {
    for (const auto& [name, value] : parse_case(line, rules)) {
      const auto* word = std::get_if<std::string>(&value);
      if (word && lower_case(*word) == "false") names.insert(name);
    }
  });
  return names;
}

void add_input_quirks(const TaskSpec& spec, const Dialect& dialect, Quirks& quirks) {
  if (!dialect.cases.mixes_secret_seed) {
    quirks.emplace_back("The secret run has the same cases' seeds as the public one.");
  }
  if (!dialect.seeds_global_generators && !spec.built_in) {
    quirks.emplace_back("Any inputs drawn from torch's global generator differ from run to run.");
  }
  if (!dialect.clone.timed_parts.empty()) {
    quirks.emplace_back("The checker gets copies of only some inputs, and shares the rest.");
  } else if (dialect.clone.depth == Cloning::Depth::None) {
    quirks.emplace_back("The checker works on whatever the kernel leaves in its inputs.");
  }
  if (spec.built_in) {
    quirks.emplace_back(
        "The checker leaves CUBLAS_WORKSPACE_CONFIG empty, which slows torch's cuBLAS launches.");
  }
  if (!dialect.caught_errors.empty()) {
    quirks.push_back(fmt::format("{} in an untimed call fails the case, and the run goes on.",
                                 fmt::join(dialect.caught_errors, " or ")));
  }
}

void add_timing_quirks(const Dialect& dialect, Quirks& quirks) {
  if (dialect.clock == Dialect::Clock::Graph) {
    quirks.emplace_back("Calls are captured in a CUDA graph, which misses the default queue.");
    quirks.emplace_back("A sample is a graph of flushes and calls less one of flushes, or zero.");
    return;
  }
  if (dialect.clock == Dialect::Clock::Host) {
    quirks.emplace_back("The host's clock times it, so launching and synchronising count.");
  }
  quirks.push_back(
      dialect.flush.bytes == 0
          ? "Nothing flushes the L2 cache between samples."
          : fmt::format("The clock starts behind a flush of {}, which hides some launch time.",
                        binary_size(dialect.flush.bytes)));
  if (const Batch& batch = dialect.batch; batch.max_inputs > 1) {
    quirks.push_back(fmt::format(
        "A sample is the mean of {}{} calls on different inputs, whose outputs must not overlap.",
        batch.matrices_bytes > 0 ? "up to " : "", batch.max_inputs));
  }
  if (dialect.times_without_autograd) quirks.emplace_back("Timed calls run without autograd.");
}

void add_ranking_quirks(const TaskSpec& spec, const TimedProtocol& ranked, Quirks& quirks) {
  if (ranked.recheck != Recheck::NewInputs || ranked.seed_step == 0) {
    quirks.emplace_back("Every ranked sample has the same inputs.");
  }
  if (ranked.recheck == Recheck::LastOutput) {
    quirks.emplace_back("Of a ranked sample's outputs, only the last can fail it.");
  }
  if (ranked.only_last_case && spec.ranking != Ranking::Last) {
    quirks.push_back(fmt::format("Only the last benchmark is ranked, despite 'ranking_by: {}'.",
                                 name_of(spec.ranking)));
  }
  if (ranked.failure_exit_code == 0) {
    quirks.emplace_back("The script exits with 0 after a wrong result in the ranked phase.");
  }
}

}  // namespace

std::vector<std::string> list_quirks(const Board& board) {
  Quirks quirks;
  if (!board.dialect) return quirks;
  for (const std::string& name : names_given_false_as_text(board.spec, board.dialect->cases)) {
    quirks.push_back(
        fmt::format("'{}: False' arrives as the string \"False\", which is true.", name));
  }
  if (!board.runs_natively()) return quirks;
  add_input_quirks(board.spec, *board.dialect, quirks);
  add_timing_quirks(*board.dialect, quirks);
  add_ranking_quirks(board.spec, board.dialect->leaderboard, quirks);
  return quirks;
}

}  // namespace kettle
