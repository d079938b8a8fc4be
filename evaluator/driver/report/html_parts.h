#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "driver/report/html_fields.h"

// The parts of one result's section. Each is empty for a result that has nothing of its kind.

namespace kettle::html {

/// Throws `std::runtime_error` if this is not a result that this release can read.
Value parse_result(std::string_view json);

/// What to throw for any error in drawing a part.
std::runtime_error damaged(const std::exception& error);

/// Escapes both.
std::string heading(std::string_view verdict, std::string_view title);

/// Its command, board, score, error and notices.
std::string summary(const Value& result);

/// All of the parts below.
std::string details_of(const Value& result);

std::string findings(const Value& result);
std::string samples(const Value& result);
std::string phases(const Value& runs, const char* label);

/// Of `compare`, `sweep` and `profile`.
std::string variants(const Value& result);
std::string points(const Value& result);
std::string kernels(const Value& result);

}  // namespace kettle::html
