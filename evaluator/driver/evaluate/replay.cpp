#include "driver/evaluate/replay.h"

#include "support/folders.h"
#include "support/text.h"

namespace kettle {

std::string replay_command(const Request& request, const std::string& command,
                           const std::string& case_line, std::optional<std::int64_t> secret_seed) {
  std::vector<std::string> words = {"kettle", command, request.file};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  add("--board", request.board);
  if (request.problems != environment_variable("KETTLE_PROBLEMS").value_or("")) {
    add("--problems", request.problems);
  }
  add("--task", request.task);
  add("--device", request.device);
  add("--case", case_line);
  if (secret_seed) add("--secret-seed", std::to_string(*secret_seed));
  if (request.small_flush) words.emplace_back("--small-flush");
  return shell_line(words);
}

std::string replay_of(const Finding& finding, const Request& request) {
  if (finding.case_line.empty()) return {};
  if (finding.code.kind().shown_by != ShownBy::Probes) {
    return replay_command(request, "test", finding.case_line);
  }
  return replay_command(request, "check", finding.case_line) + " --seeds 0";
}

}  // namespace kettle
