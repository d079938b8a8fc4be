#pragma once

#include "driver/plan/plan.h"

namespace kettle {

/// Settles where a plan runs, and adds the notices that running on the CPU calls for.
void choose_device(Plan& plan);

}  // namespace kettle
