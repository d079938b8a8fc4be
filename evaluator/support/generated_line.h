#pragma once

#include <string_view>

namespace kettle {

/// `load_inline`, or a packed file, compiles a copy of a string in the submission. Finds line
/// `number` of that copy in `source` by its text and, among equals, by how many of its neighbours
/// agree too. Lines count from 1, and the answer is 0 if it is not there.
int find_generated_line(std::string_view generated, int number, std::string_view source);

}  // namespace kettle
