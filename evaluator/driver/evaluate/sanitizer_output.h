#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/build/source.h"

// What all of compute-sanitizer's tools share.

namespace kettle {

/// Allows for a new build, for importing torch, and for the tool's own slowness.
inline constexpr double sanitizer_seconds = 300;

/// Its options, but for the choice of tool.
std::vector<std::string> sanitizer_command(const fs::path& program);

/// The lines that it printed itself, without their margin. An empty one ends a report.
std::vector<std::string_view> sanitizer_lines(std::string_view output);

/// A frame reads "at KERNEL+0x10 in PATH:LINE". Zero if that line is not in the submission.
int line_of_frame(std::string_view frame, const Source& source);
std::string kernel_in(std::string_view frame);

}  // namespace kettle
