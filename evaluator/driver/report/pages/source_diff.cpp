#include <fmt/core.h>

#include "driver/report/html_markup.h"
#include "driver/report/pages/history_parts.h"
#include "driver/report/pages/source_lines.h"
#include "driver/report/pages/wording.h"
#include "process/child.h"
#include "support/temporary_folder.h"
#include "support/text.h"

// diff_picker.js draws the same elements, for any two runs.

namespace kettle {
namespace {

/// Of the diff that shows with script off, in each section.
constexpr std::size_t max_diff_bytes = 100'000;
constexpr double diff_seconds = 10;

/// An empty hash is a file that the run did not have.
void write_visible(const fs::path& path, const History& history, const std::string& hash) {
  const auto text = hash.empty() ? std::optional<std::string>("") : text_with(history, hash);
  if (!text) throw std::runtime_error("the history has lost a file");
  std::string shown;
  for (const std::string_view line : lines_of(*text)) shown += visible(line) + '\n';
  write_file(path, shown);
}

/// The hunks of a unified diff. Throws `std::runtime_error` if there is none to be had.
std::string hunks_between(const History& history, const std::string& old_hash,
                          const std::string& new_hash) {
  const auto program = find_program("diff");
  if (!program) throw std::runtime_error("there was no `diff` on PATH");
  const TemporaryFolder folder;
  const fs::path old_file = folder.path() / "old";
  const fs::path new_file = folder.path() / "new";
  const fs::path output = folder.path() / "diff";
  write_visible(old_file, history, old_hash);
  write_visible(new_file, history, new_hash);
  write_file(output, "");
  const ExitStatus status =
      Child::spawn({.arguments = {*program, "-u", old_file, new_file}, .output = output})
          ->wait(Deadline(diff_seconds));
  const bool differs = status.kind == ExitStatus::Kind::Exited && status.code == 1;
  if (!differs && !status.succeeded()) throw std::runtime_error("`diff` " + status.describe());
  const std::string printed = read_file(output);
  const std::size_t first = printed.find("\n@@");
  return first == std::string::npos ? "" : printed.substr(first + 1);
}

std::string coloured_hunks(std::string_view hunks) {
  if (hunks.empty()) return "<p class=\"dim\">No line differs, but for line endings.</p>";
  std::string html;
  for (const std::string_view line : lines_of(hunks)) {
    const char* tag = line.starts_with('+') ? "ins" : line.starts_with('-') ? "del" : "span";
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, line.starts_with('@') ? R"( class="hunk")" : "",
                        html::escaped(line));
  }
  return "<pre>" + html + "</pre>\n";
}

std::string changed_files(const History& history, const PastRun& from, const PastRun& to) {
  std::map<std::string, std::pair<std::string, std::string>> hashes;
  for (const auto& [name, hash] : files_by_name(history, from)) hashes[name].first = hash;
  for (const auto& [name, hash] : files_by_name(history, to)) hashes[name].second = hash;
  const std::string submission = from.file == to.file ? to.file : from.file + " → " + to.file;
  std::string html;
  std::size_t room = max_diff_bytes;
  for (const auto& [name, pair] : hashes) {
    if (pair.first == pair.second) continue;
    const std::string hunks = hunks_between(history, pair.first, pair.second);
    html += "<h3>" + html::escaped(name.empty() ? submission : visible(name)) + "</h3>" +
            coloured_hunks(shortened(hunks, room));
    if (hunks.size() > room) {
      return html + fmt::format(
                        "<p class=\"warning\">Left out: all past {} kB of this diff, "
                        "which needs script.</p>\n",
                        max_diff_bytes / 1000);
    }
    room -= hunks.size();
  }
  return html.empty() ? "<p class=\"dim\">Their files are the same.</p>" : html;
}

}  // namespace

std::string source_diff(const History& history, const LeagueRuns& league) {
  const auto [from, to] = league.first_diff();
  if (from == to) return {};
  std::string changes;
  try {
    changes = changed_files(history, *from, *to);
  } catch (const std::runtime_error& error) {  // The rest of the page is still worth having.
    changes = fmt::format("<p class=\"warning\">Left out: this diff, since {}.</p>\n",
                          html::escaped(error.what()));
  }
  return fmt::format(
      R"(<div class="picker" hidden><label>From <select name="from" data-first="{0}"></select></label>)"
      R"(<label>to <select name="to" data-first="{1}"></select></label></div>)"
      R"(<noscript><p class="dim">With script on, you can pick any two runs.</p></noscript>)"
      "\n<div class=\"diff\"><p>From run {0} to run {1}</p>{2}</div>\n",
      from->id, to->id, changes);
}

}  // namespace kettle
