#pragma once

#include "result/profile.h"
#include "result/tuning.h"
#include "support/json.h"

namespace kettle {

// The fields that `compare`, `sweep` and `profile` add to a result.
void add_json(Json& document, const Comparison& comparison);
void add_json(Json& document, const Sweep& sweep);
void add_json(Json& document, const Profile& profile);

}  // namespace kettle
