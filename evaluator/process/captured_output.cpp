#include "process/captured_output.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t kept_bytes = 16384;
constexpr std::size_t room_for_notice = 100;

}  // namespace

void CapturedOutput::append(std::string_view bytes) {
  head_ += bytes.substr(0, kept_bytes - head_.size());
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), kept_bytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kept_bytes));
  line_count_ += std::ranges::count(bytes, '\n');
}

std::string CapturedOutput::as_server_reports() const {
  std::size_t size = 0;
  std::size_t lines_left = line_count_;
  for (const std::string_view line : split(head_, '\n')) {
    if (size + line.size() + 1 + room_for_notice > kept_bytes) {
      return fmt::format("{}[...] {} lines omitted", head_.substr(0, size), lines_left);
    }
    size += line.size() + 1;
    --lines_left;
  }
  return head_;
}

std::string CapturedOutput::last_line() const {
  const std::string_view text = trim(tail_);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace kettle
