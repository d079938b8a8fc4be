#pragma once

#include <pybind11/pybind11.h>

#include "support/file_digests.h"

namespace kettle {

/// Gives the Python host the build cache, and a list of the files that its job reads.
void define_file_functions(pybind11::module_& module);

/// Empties that list. Needs the GIL.
FileDigests take_noted_files();

}  // namespace kettle
