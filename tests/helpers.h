#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "support/error.h"
#include "support/files.h"

namespace kettle {

inline fs::path task_specs_folder() {
  return fs::path(KETTLE_SOURCE_FOLDER) / "task_specs";
}

/// Matches a callable that throws a `UserError` with this code and these words.
inline auto fails_with(ExitCode code, const std::string& words) {
  return testing::Throws<UserError>(
      testing::AllOf(testing::Property(&UserError::code, code),
                     testing::Property(&UserError::what, testing::HasSubstr(words))));
}

/// Seeded choices for property tests.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution<std::int64_t>(low, high)(engine_);
  }

  std::string text(std::string_view alphabet, int shortest, int longest) {
    std::string text(between(shortest, longest), ' ');
    for (char& c : text) c = alphabet[between(0, std::ssize(alphabet) - 1)];
    return text;
  }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kettle
