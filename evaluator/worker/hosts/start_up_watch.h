#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "process/environment.h"

namespace kettle {

/// Notices a submission setting a variable that a warm worker has already read, and which would
/// have had its effect on the board.
class StartUpWatch {
 public:
  /// `source` must outlive this.
  StartUpWatch(std::string_view source, bool used_cublas)
      : source_(source), used_cublas_(used_cublas) {}

  /// From here on torch sets such variables for its own use, when it compiles. So only those that
  /// the source names still count.
  void note_submission_loaded() { loaded_ = true; }

  std::optional<std::string> changed_variable() const {
    const Environment now = start_up_variables(current_environment());
    for (const Environment* side : {&now, &before_}) {
      for (const auto& [name, value] : *side) {
        const bool same =
            now.contains(name) && before_.contains(name) && now.at(name) == before_.at(name);
        if (!same && counts(name, value)) return name;
      }
    }
    return std::nullopt;
  }

 private:
  bool counts(const std::string& name, const std::string& value) const {
    // These are read at cuBLAS's first use. Boards' own checkers leave one empty.
    if (name.starts_with("CUBLAS") && (!used_cublas_ || value.empty())) return false;
    return !loaded_ || source_.find(name) != std::string_view::npos;
  }

  std::string_view source_;
  bool used_cublas_;
  bool loaded_ = false;
  Environment before_ = start_up_variables(current_environment());
};

}  // namespace kettle
