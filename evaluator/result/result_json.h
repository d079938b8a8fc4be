#pragma once

#include <string>

#include "result/result.h"
#include "support/json.h"

namespace kettle {

/// The version of every JSON document that Kettle writes. Fields may be added within a version.
inline constexpr int json_schema_version = 1;

/// A superset of KernelBot's full result. See docs/results.md.
std::string result_json(const Result& result);

Json finding_json(const Finding& finding);

/// Empty text is null.
Json or_null(const std::string& text);

}  // namespace kettle
