#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/evaluate/submission_run.h"

namespace kettle {

/// What its report shows or, if it has none, why not.
Finding explain_sanitizer_run(const ExitStatus& ending, std::string_view output,
                              const Source& source);

/// Runs a case that faulted on the GPU under compute-sanitizer, if that is installed.
Finding locate_illegal_access(SubmissionRun& run, const std::string& case_line);

/// The first fault in compute-sanitizer's output, with its line in `source` if it has one.
std::optional<Finding> read_sanitizer_report(std::string_view output, const Source& source);

}  // namespace kettle
