#include "driver/report/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

int stdout_errno = 0;

}  // namespace

Console::Console(std::FILE* file)
    : file_(file),
      is_terminal_(isatty(fileno(file)) != 0 && environment_variable("TERM") != "dumb"),
      has_colour_(is_terminal_ && !environment_variable("NO_COLOR")) {}

std::string Console::styled(Style style, std::string_view text) const {
  constexpr std::array codes = {"1", "2", "1;32", "1;31", "33"};
  if (!has_colour_) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), text);
}

void Console::print_line(std::string_view text) {
  clear_status();
  write(fmt::format("{}\n", text));
}

void Console::print_note(std::string_view text) {
  print_line(styled(Style::Caution, "note: ") + printable(text));
}

void Console::print_error(std::string_view text) {
  print_line(styled(Style::Bad, "error: ") + printable(text));
}

void Console::show_status(std::string_view text) {
  if (!is_terminal_) {
    if (!long_wait_) long_wait_.emplace(fileno(file_));
    return long_wait_->waiting_for(printable(text));
  }
  // A line that wrapped could not be rewritten.
  winsize size = {};
  const bool knows_width = ioctl(fileno(file_), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  const std::string line = printable(text.substr(0, knows_width ? size.ws_col - 1 : 79));
  write(fmt::format("\r{}\x1b[K", styled(Style::Dim, line)));
  shows_status_ = true;
}

void Console::clear_status() {
  if (long_wait_) long_wait_->waiting_for("");
  if (std::exchange(shows_status_, false)) write("\r\x1b[K");
}

void Console::write(std::string_view text) {
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), file_) == text.size() && std::fflush(file_) == 0;
  if (!is_written && file_ == stdout) stdout_errno = errno;
}

void require_stdout_written() {
  if (stdout_errno == 0 || stdout_errno == EPIPE) return;
  throw std::system_error(stdout_errno, std::generic_category(), "cannot write to stdout");
}

std::string printable(std::string_view text) {
  std::string shown;
  while (const auto invalid = find_invalid_utf8(text)) {
    shown.append(text.substr(0, *invalid)).append("?");
    text.remove_prefix(*invalid + 1);
  }
  shown.append(text);
  for (char& c : shown) {
    if ((static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') || c == '\x7f') c = '?';
  }
  return shown;
}

}  // namespace kettle
