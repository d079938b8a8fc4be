#pragma once

#include <memory>
#include <string>

#include "harness/submission.h"

namespace kettle {

/// A shared library that implements `submission.h`. Its `load` opens the library.
std::unique_ptr<Submission> make_native_submission(std::string library, at::Device device);

}  // namespace kettle
