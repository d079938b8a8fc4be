#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kettle {

/// What a process printed, in bounded memory: its start, its end and a count of its lines.
class CapturedOutput {
 public:
  void append(std::string_view bytes);

  /// The start, cut as the server cuts it: at a line near 16,384 bytes, then a count of the rest.
  std::string as_server_reports() const;

  /// The last few kilobytes, which is where a crash explains itself.
  const std::string& tail() const { return tail_; }
  std::string last_line() const;

 private:
  std::string head_;
  std::string tail_;
  std::size_t line_count_ = 1;
};

}  // namespace kettle
