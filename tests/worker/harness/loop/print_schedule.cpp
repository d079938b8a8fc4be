// Prints what the loop does on a fake board, for tools/benchmarks/schedules.py. Its one argument is
// a scenario, as JSON.

#include <cstdio>

#include "result/flat_result.h"
#include "support/json.h"
#include "worker/harness/loop/fake_board.h"

namespace kettle {
namespace {

Json play(const Json& scenario) {
  FakeBoard board;
  scenario.at("call_ns").get_to(board.call_ns);
  scenario.at("check_seconds").get_to(board.check_seconds);
  scenario.at("failing_seed").get_to(board.failing_seed);
  scenario.at("right_calls").get_to(board.right_calls);

  const std::string name = scenario.at("dialect");
  const Dialect dialect =
      load_dialect(fs::path(KETTLE_SOURCE_FOLDER) / "task_specs/dialects" / (name + ".yml"));
  Phase phase = Phase::Test;
  for (const Phase timed : {Phase::Benchmark, Phase::Leaderboard}) {
    if (scenario.at("phase") == name_of(timed)) phase = timed;
  }
  board.run(dialect, phase, scenario.at("cases"),
            scenario.at("secret_seed").get<std::optional<std::int64_t>>());

  Json means = Json::array();
  bool has_failed = false;
  for (const record::CaseEnded& ended : board.ended) {
    if (!ended.samples_ns.empty()) means.push_back(arithmetic_mean(ended.samples_ns));
    has_failed |= !ended.verdict.passed();
  }
  const int failure_code = is_timed(phase) ? dialect.protocol(phase).failure_exit_code
                                           : static_cast<int>(ExitCode::WrongResult);
  return {{"steps", board.steps}, {"means", means}, {"exit_code", has_failed ? failure_code : 0}};
}

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("expected one argument");
  std::puts(kettle::to_text(kettle::play(kettle::Json::parse(argv[1]))).c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
