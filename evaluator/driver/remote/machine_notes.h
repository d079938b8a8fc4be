#pragma once

#include <optional>
#include <set>
#include <string>

#include "driver/remote/machines.h"

// What this side remembers between commands. Any of it may be out of date.

namespace kettle {

/// The digests of the files that were sent there lately. Knowing them saves a round trip.
std::set<std::string> digests_sent_to(const Machine& machine);
void note_digests_sent(const Machine& machine, const std::set<std::string>& digests);

/// The files that a submission has opened by a name that is not in its text.
std::set<fs::path> files_opened_by(const fs::path& submission);
void note_files_opened(const fs::path& submission, const std::set<fs::path>& files);

/// Where `kettle install` put this version there.
std::optional<std::string> installed_program(const Machine& machine);
void note_installed_program(const Machine& machine, const std::string& program);
void forget_installed_program(const Machine& machine);

}  // namespace kettle
