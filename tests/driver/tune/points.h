#pragma once

#include "driver/tune/journal.h"

namespace kettle {

/// A timed point of a sweep whose one parameter is N.
inline Point point(const char* value, double score_ns, double baseline_ns) {
  return {.parameters = {{"N", value}}, .score_ns = score_ns, .baseline_ns = baseline_ns};
}

}  // namespace kettle
