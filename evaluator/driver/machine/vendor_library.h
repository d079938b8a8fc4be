#pragma once

#include <dlfcn.h>

#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "process/child.h"
#include "process/keeper.h"

namespace kettle {

/// One of the NVIDIA driver's libraries, loaded at run time because it may not be there.
class VendorLibrary {
 public:
  explicit VendorLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW)) {
    if (!handle_) throw std::runtime_error("no NVIDIA driver is installed");
  }

  /// Returns the function's status, which is zero for success.
  template <typename... Arguments>
  int try_call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(handle_, name));
    if (!function) throw std::runtime_error(fmt::format("the NVIDIA driver has no {}", name));
    return function(arguments...);
  }

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const int status = try_call(name, arguments...); status != 0) {
      throw std::runtime_error(fmt::format("{} gave error {}", name, status));
    }
  }

 private:
  void* handle_;
};

/// Returns what `ask` does, or an `Answer` whose `problem` says why not. It runs in a child, since
/// a process that has opened the driver should not fork workers.
template <typename Answer, typename Ask>
Answer ask_in_child(double timeout_seconds, const Ask& ask) {
  const auto child = Child::fork([&] {
    Answer answer;
    try {
      answer = ask();
    } catch (const std::runtime_error& error) {
      answer.problem = error.what();
    }
    return Channel(Fd(child_channel_fd)).send(nlohmann::json(answer).dump()) ? 0 : 1;
  });
  const auto line = child->read_line(Deadline(timeout_seconds));
  if (!line) return {.problem = "the NVIDIA driver did not answer"};
  return nlohmann::json::parse(*line).template get<Answer>();
}

}  // namespace kettle
