#pragma once

#include <string>

#include "result/result.h"

namespace kettle {

/// The result's times in Google Benchmark's JSON, with each sample as one repetition.
///
/// A benchmark is named BOARD/CASE, so that two files' results pair up. In a comparison the file's
/// name comes first, and in a sweep the point takes the case's place.
std::string benchmark_json(const Result& result);

}  // namespace kettle
