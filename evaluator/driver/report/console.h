#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "driver/report/long_wait.h"

namespace kettle {

enum class Style : std::uint8_t { Bold, Dim, Good, Bad, Caution };

/// Text output that suits where it goes: colour and a status line on a terminal, plain lines
/// anywhere else. NO_COLOR turns off the colour alone.
class Console {
 public:
  explicit Console(std::FILE* file);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_status(); }

  std::string styled(Style style, std::string_view text) const;

  void print_line(std::string_view text = {});
  /// With "note: " or "error: " before it, and made `printable`.
  void print_note(std::string_view text);
  void print_error(std::string_view text);

  /// Shows `text` until the next status or line. Elsewhere than on a terminal, it is printed
  /// only if it lasts two seconds.
  void show_status(std::string_view text);
  void clear_status();

 private:
  void write(std::string_view text);

  std::FILE* file_;
  bool is_terminal_;
  bool has_colour_;
  bool shows_status_ = false;
  std::optional<LongWait> long_wait_;
};

/// Throws `std::system_error` if anything printed to stdout was lost, except to a closed pipe.
void require_stdout_written();

/// Replaces control characters, so that what a submission printed cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace kettle
