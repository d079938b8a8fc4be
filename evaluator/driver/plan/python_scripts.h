#pragma once

#include <vector>

#include "boards/catalog.h"
#include "support/json.h"

// Python's own parser reads Python for the driver, in scripts that import no torch.

namespace kettle {

/// What one of the Python host's scripts prints. Throws a `UserError` if it fails.
Json run_script(const char* name, const std::vector<fs::path>& arguments);

/// Of Kettle's boards and a checkout's, whose eval scripts may be laid out anew.
Catalog open_catalog(const fs::path& problems);

}  // namespace kettle
