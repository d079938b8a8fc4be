#include "driver/evaluate/replay.h"

#include "support/folders.h"
#include "support/text.h"

namespace kettle {

std::string command_for_files(const std::vector<std::string>& files, const Request& request,
                              const std::string& command, const std::vector<std::string>& cases,
                              std::optional<std::int64_t> secret_seed) {
  std::vector<std::string> words = {"kettle", command};
  words.insert(words.end(), files.begin(), files.end());
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  add("--board", request.board);
  if (request.problems != environment_variable("KETTLE_PROBLEMS").value_or("")) {
    add("--problems", request.problems);
  }
  add("--task", request.task);
  add("--on", request.machine);
  add("--device", request.device);
  if (command == "check") add("--gpu", request.gpu);
  for (const std::string& line : cases) add("--case", line);
  if (secret_seed) add("--secret-seed", std::to_string(*secret_seed));
  if (request.small_flush) words.emplace_back("--small-flush");
  return shell_line(words);
}

std::string replay_command(const Request& request, const std::string& command,
                           const std::vector<std::string>& cases,
                           std::optional<std::int64_t> secret_seed) {
  return command_for_files({request.name()}, request, command, cases, secret_seed);
}

std::string replay_of(const Finding& finding, const Request& request) {
  if (finding.case_line.empty()) return {};
  const std::vector<std::string> cases =
      finding.replay_cases.empty() ? std::vector{finding.case_line} : finding.replay_cases;
  if (finding.needs_probes || finding.code.kind().shown_by == ShownBy::Probes) {
    return replay_command(request, "check", cases) + " --seeds 0";
  }
  return replay_command(request, "test", cases);
}

}  // namespace kettle
