#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/plan/request.h"
#include "result/finding.h"

namespace kettle {

/// The command that runs `request`'s file on these cases, as `command`.
std::string replay_command(const Request& request, const std::string& command,
                           const std::vector<std::string>& cases,
                           std::optional<std::int64_t> secret_seed = std::nullopt);

/// The same, with these in place of its file.
std::string command_for_files(const std::vector<std::string>& files, const Request& request,
                              const std::string& command, const std::vector<std::string>& cases,
                              std::optional<std::int64_t> secret_seed = std::nullopt);

/// The quickest command that shows `finding` again. Empty if it has no case.
std::string replay_of(const Finding& finding, const Request& request);

}  // namespace kettle
