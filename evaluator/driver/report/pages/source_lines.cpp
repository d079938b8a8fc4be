#include "driver/report/pages/source_lines.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

/// Finds a line in a part of the base.
class LineIndex {
 public:
  LineIndex(const SourceLines& base, std::size_t first, std::size_t end) : base_(base) {
    for (std::size_t i = first; i < end; ++i) places_.emplace_back(hash_(base[i]), i);
    std::ranges::sort(places_);
  }

  /// Its first place at or after `from`, or else its last before.
  std::optional<std::size_t> find(std::string_view line, std::size_t from) const {
    const auto next = std::ranges::lower_bound(places_, std::pair(hash_(line), from));
    if (next != places_.end() && base_[next->second] == line) return next->second;
    if (next != places_.begin() && base_[next[-1].second] == line) return next[-1].second;
    return std::nullopt;
  }

 private:
  const SourceLines& base_;
  std::hash<std::string_view> hash_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;
};

std::string with_control_pictures(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    if (c == '\x7f') {
      shown += "␡";
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\t') {
      shown += {'\xE2', '\x90', static_cast<char>(0x80 + c)};  // U+2400 and on, in UTF-8.
    } else {
      shown += c;
    }
  }
  return shown;
}

}  // namespace

std::map<std::string, std::string> files_by_name(const History& history, const PastRun& run) {
  const fs::path submission = run.path;
  std::map<std::string, std::string> files = {{"", run.source_hash}};
  for (const auto& [path, hash] : history.hashes_of(run.id)) {
    if (path != submission) files.emplace(path.lexically_proximate(submission.parent_path()), hash);
  }
  return files;
}

std::optional<std::string> text_with(const History& history, const std::string& hash) {
  auto bytes = history.source_with(hash);
  if (!bytes || bytes->find('\0') == std::string::npos) return bytes;
  return fmt::format("(a binary file of {}, {})", counted(std::ssize(*bytes), "byte"), hash);
}

SourceLines lines_of(std::string_view text) {
  SourceLines lines = split(text, '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  for (std::string_view& line : lines) {
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

std::string visible(std::string_view line) {
  std::string valid;
  while (const auto invalid = find_invalid_utf8(line)) {
    valid += fmt::format("{}\\x{:02x}", line.substr(0, *invalid),
                         static_cast<unsigned char>(line[*invalid]));
    line.remove_prefix(*invalid + 1);
  }
  return with_control_pictures(valid.append(line));
}

std::vector<DeltaStep> line_delta(const SourceLines& base, const SourceLines& lines) {
  // Most edits are in one place, and only that part then needs an index.
  const std::size_t head = std::ranges::mismatch(base, lines).in1 - base.begin();
  std::size_t tail = 0;
  while (head + tail < std::min(base.size(), lines.size()) &&
         base[base.size() - 1 - tail] == lines[lines.size() - 1 - tail])
    ++tail;
  const LineIndex index(base, head, base.size() - tail);

  std::vector<DeltaStep> steps;
  if (head > 0) steps.emplace_back(CopiedLines{0, head});
  const std::size_t end = lines.size() - tail;
  for (std::size_t at = head, in_base = head; at < end;) {
    const auto first = index.find(lines[at], in_base);
    if (!first) {
      steps.emplace_back(lines[at++]);
      continue;
    }
    for (in_base = *first; at < end && in_base < base.size() && base[in_base] == lines[at]; ++at)
      ++in_base;
    steps.emplace_back(CopiedLines{*first, in_base - *first});
  }
  if (tail > 0) steps.emplace_back(CopiedLines{base.size() - tail, tail});
  return steps;
}

}  // namespace kettle
