#pragma once

#include <cerrno>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <system_error>

#include <fmt/core.h>

namespace kettle {

/// The command's exit codes. Scripts depend on these values.
enum class ExitCode : std::uint8_t {
  Pass = 0,
  Error = 1,
  Usage = 2,
  Refused = 3,
  NotRun = 4,
  Risky = 5,
  Slower = 6,
  CudaError = 110,
  WrongResult = 112,
  BadSpec = 113,
  Timeout = 114,
  Interrupted = 130,
};

/// A problem that the user can fix. The message is printed as it is.
class UserError : public std::runtime_error {
 public:
  template <typename... Args>
  UserError(ExitCode code, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), code_(code) {}

  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// Passes a system call's result through, or throws with `errno` if it is negative.
template <typename Result>
Result checked(Result result, const std::string& action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

}  // namespace kettle
