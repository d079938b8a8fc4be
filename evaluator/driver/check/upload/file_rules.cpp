#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "driver/check/upload/rules.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_upload_bytes = 1'000'000;
constexpr std::array accepted_endings = {".py", ".cu", ".cuh", ".cpp"};

Finding bad_file(std::string message, std::string fix, int line = 0) {
  return {.code = "bad-file", .message = std::move(message), .fix = std::move(fix), .line = line};
}

Finding too_large(std::uintmax_t bytes) {
  return bad_file(
      fmt::format("it has {} bytes, and the server takes at most {}", bytes, max_upload_bytes),
      "compute large tables when it loads, and include the headers that the board has "
      "instead of pasting them");
}

std::optional<Finding> check_name(const Upload& upload) {
  const std::string name = upload.path.filename();
  if (std::ranges::none_of(accepted_endings,
                           [&](const char* end) { return name.ends_with(end); })) {
    return bad_file("the server takes only names that end in .py, .cu, .cuh or .cpp, in lower case",
                    "upload one Python file, named so");
  }
  if (upload.is_python()) return check_name_for_rudeness(name);
  return Finding{.code = "bad-file",
                 .severity = Severity::Note,
                 .message = "the board runs every upload as Python, whatever its name",
                 .fix = "upload the file that `kettle pack` makes of this one"};
}

std::optional<Finding> check_encoding(std::string_view bytes) {
  const std::size_t bad = std::min(find_invalid_utf8(bytes).value_or(bytes.npos), bytes.find('\0'));
  if (bad == bytes.npos) return std::nullopt;
  const auto line = split_lines(bytes.substr(0, bad + 1)).size();
  return bad_file(
      fmt::format("byte 0x{:02x} is not UTF-8 text", static_cast<std::uint8_t>(bytes[bad])),
      "save the file as UTF-8", static_cast<int>(line));
}

}  // namespace

Findings check_file(const Upload& upload) {
  Findings findings;
  if (auto finding = check_name(upload)) findings.push_back(*finding);
  if (upload.bytes.empty()) findings.push_back(bad_file("the file is empty", "save it first"));
  if (upload.bytes.size() > max_upload_bytes) findings.push_back(too_large(upload.bytes.size()));
  if (auto finding = check_encoding(upload.bytes)) findings.push_back(*finding);
  return findings;
}

std::optional<Finding> check_size_unread(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  if (error || bytes <= max_source_bytes || file.extension() == ".so") return std::nullopt;
  return too_large(bytes);
}

std::optional<Finding> check_deadline(const Board& board) {
  if (!board.is_closed()) return std::nullopt;
  return Finding{.code = "board-closed",
                 .severity = Severity::Warning,
                 .message = fmt::format("{} takes no uploads since its deadline, {} UTC",
                                        board.name, board.deadline),
                 .fix = "update the checkout, in case that has been moved"};
}

Findings warn_of_refusal(const Upload& upload, const Board& board) {
  Findings all = check_file(upload);
  append(all, find_banned_word(upload.lines()));
  append(all, check_directives(upload, &board));
  Findings warnings;
  for (Finding& finding : all) {
    if (!finding.is_error() || std::ranges::count(warnings, finding.code, &Finding::code) > 0) {
      continue;
    }
    finding.severity = Severity::Warning;
    warnings.push_back(finding);
  }
  return warnings;
}

Findings check_headers(const LocalFiles& local) {
  Findings findings;
  for (const LocalFile& header : std::span(local.files).subspan(1)) {
    Findings own = find_banned_word(numbered_lines(header.text, /*is_python=*/false));
    append(own, check_encoding(header.text));
    for (Finding& finding : own) finding.file = fs::proximate(header.path);
    append(findings, own);
  }
  return findings;
}

}  // namespace kettle
