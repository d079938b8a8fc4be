#pragma once

#include <string>

#include "driver/tune/constants.h"

namespace kettle {

/// `value`, as typed after `--param`, spelt so that the constant keeps the type that it has.
/// `source` is the whole file's text. Throws `std::invalid_argument`, with the reason, if it
/// cannot.
std::string typed_like(const Definition& old, const std::string& value, std::string_view source);

}  // namespace kettle
