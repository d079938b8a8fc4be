#include "driver/cli/old_results.h"

#include <algorithm>
#include <array>

#include "driver/cli/reporting.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr auto commands_with_a_verdict = std::to_array<std::string_view>(
    {"test", "benchmark", "leaderboard", "check", "pack", "compare", "sweep", "profile"});

/// With `--name=value` as two.
std::vector<std::string> words_of(std::span<const std::string> arguments) {
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.starts_with("--") ? argument.find('=') : argument.npos;
    words.push_back(argument.substr(0, equals));
    if (equals != argument.npos) words.push_back(argument.substr(equals + 1));
  }
  return words;
}

bool holds_old_result(const Output& output) {
  const std::string text = try_read_file(output.path).value_or("");
  if (output.kind != Output::Kind::Json) return recognise_output(text) == output.kind;
  return trim(without_bom(text)).starts_with('{') && text.find("\"verdict\"") != text.npos;
}

}  // namespace

OldResults::OldResults(std::span<const std::string> arguments)
    : result_{.command = "test", .outcome = {ExitCode::Interrupted, "the run has not finished"}} {
  const std::vector<std::string> words = words_of(arguments);
  const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  // `report` gives no verdict, and a shard's outputs are its parent's to write.
  if (words.empty() || words.front() == "report" || has("--shard") || has("--help") || has("-h"))
    return;
  if (std::ranges::count(commands_with_a_verdict, words.front()) > 0)
    result_.command = words.front();
  if (result_.command == "compare") result_.comparison.emplace();

  for (Output output : result_outputs({})) {
    std::set<fs::path> other_words;
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] == output.option) {
        output.path = words[i];
      } else {
        other_words.insert(words[i]);
      }
    }
    const auto is_output = [&](const fs::path& path) { return is_same_file(output.path, path); };
    if (output.path == "-" || !holds_old_result(output) ||
        std::ranges::any_of(other_words, is_output))
      continue;
    replace(files_.emplace_back(File{output}));
  }
}

void OldResults::explain(const Outcome& outcome) {
  result_.outcome = outcome;
  for (File& file : files_) {
    if (file_stamp(file.output.path) == file.stamp) replace(file);
  }
}

void OldResults::replace(File& file) const {
  try {
    write_result(Outputs({file.output}, {}), result_);
    file.stamp = file_stamp(file.output.path);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the command will meet it too.
  }
}

}  // namespace kettle
