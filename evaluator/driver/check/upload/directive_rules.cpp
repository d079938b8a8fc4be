// The server reads directives only from the file's first comment block, and strictly. popcorn-cli
// reads them from the whole file, and leniently. An upload has to get past both.

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "boards/directives.h"
#include "driver/check/upload/rules.h"
#include "support/text.h"

namespace kettle {
namespace {

Finding bad_directive(int line, std::string message, std::string fix,
                      Severity severity = Severity::Error) {
  return {.code = "bad-directive",
          .severity = severity,
          .message = std::move(message),
          .fix = std::move(fix),
          .line = line};
}

bool is_comment(std::string_view text) {
  return text.starts_with('#') || text.starts_with("//");
}

/// `requested` is the board that popcorn-cli would put in the request.
Findings check_as_server(const std::vector<Line>& lines, const std::string& requested) {
  Findings findings;
  std::set<std::string> seen;
  for (const Line& line : lines) {
    if (!is_comment(line.text)) break;
    const auto words = directive_words(line.text);
    if (words.empty()) continue;
    const auto refuse = [&](const std::string& reason, std::string fix) {
      findings.push_back(
          bad_directive(line.number, "the server refuses " + reason, std::move(fix)));
    };
    std::string keyword = words.size() > 1 ? lower_case(words[1]) : "";
    if (keyword == "gpus") keyword = "gpu";
    if (words.size() < 3) {
      refuse("a directive with no value", "write 'leaderboard NAME' or 'gpu NAME' after it");
    } else if (keyword != "gpu" && keyword != "leaderboard") {
      refuse(fmt::format("the unknown directive '{}'", words[1]), "use 'leaderboard' or 'gpu'");
    } else if (!seen.insert(keyword).second) {
      refuse(fmt::format("a second '{}' directive", keyword), "keep one of them");
    } else if (keyword == "leaderboard" && words[2] != requested) {
      refuse(fmt::format("a header that names '{}' in an upload to '{}'", words[2], requested),
             lower_case(words[2]) == requested ? "write it in lower case, as popcorn-cli sends it"
                                               : "make the two agree");
    }
  }
  return findings;
}

Findings check_gpus(const Upload& upload, const Directives& directives, const Board* board) {
  if (directives.gpus.size() > 1) {
    return {bad_directive(directives.gpus_line,
                          "popcorn-cli refuses a directive with several GPUs, even given --gpu",
                          "name one, and upload once for each")};
  }
  if (!board || board->spec.gpus.empty() || (upload.gpu.empty() && directives.gpus.empty())) {
    return {};
  }
  const std::vector<std::string>& known = board->spec.gpus;
  const std::string& gpu = upload.gpu.empty() ? directives.gpus.front() : upload.gpu;
  if (std::ranges::find(known, gpu) != known.end()) return {};
  return {bad_directive(upload.gpu.empty() ? directives.gpus_line : 0,
                        fmt::format("{} does not run on '{}'", board->name, gpu),
                        fmt::format("name one of {}, spelt exactly so", fmt::join(known, ", ")))};
}

/// Comments that were meant as directives, and that neither reader takes for one.
Findings find_near_misses(const std::vector<Line>& lines) {
  Findings findings;
  for (const Line& line : lines) {
    const std::string_view unmarked = without_bom(line.text);
    const std::string text = lower_case(trim(unmarked));
    const std::size_t start = std::min(text.find_first_not_of("#/! \t"), text.size());
    const auto words = split_words(std::string_view(text).substr(start));
    const bool is_meant = is_comment(text) && words.size() > 2 && words[0] == "popcorn" &&
                          (words[1] == "leaderboard" || words[1].starts_with("gpu"));
    if (!is_meant || !directive_words(line.text).empty()) continue;
    const bool is_hidden = unmarked.size() < line.text.size();
    findings.push_back(bad_directive(
        line.number,
        is_hidden ? "a byte-order mark hides this directive from popcorn-cli and the server"
                  : "this is not read as a directive",
        is_hidden ? "save the file as UTF-8 without a BOM"
                  : "start the line with exactly '#!POPCORN' or '//!POPCORN'",
        Severity::Warning));
  }
  return findings;
}

}  // namespace

Findings check_directives(const Upload& upload, const Board* board) {
  const std::vector<Line> lines = upload.lines();
  const Directives directives = read_directives(upload.bytes);
  const std::string requested = upload.board.empty() ? directives.board.value_or("") : upload.board;

  Findings findings = check_as_server(lines, lower_case(requested));
  append(findings, check_gpus(upload, directives, board));
  append(findings, find_near_misses(lines));
  if (!directives.board) {
    findings.push_back(
        bad_directive(0, "no directive names the board, so popcorn-cli will need --leaderboard",
                      fmt::format("start the file with '{}!POPCORN leaderboard {}'",
                                  upload.is_python() ? "#" : "//", board ? board->name : "NAME"),
                      Severity::Note));
  }
  return findings;
}

}  // namespace kettle
