#pragma once

#include <string>

#include "driver/evaluate/submission_run.h"

namespace kettle {

/// Runs one call on the case under Nsight Compute, and adds the digests to `profile`, which must
/// have that case's launches. Returns the bytes of the report.
std::string run_ncu(SubmissionRun& run, const fs::path& ncu, const std::string& case_line,
                    Profile& profile);

}  // namespace kettle
