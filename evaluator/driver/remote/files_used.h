#pragma once

#include <vector>

#include "driver/plan/request.h"
#include "driver/remote/parcel.h"

namespace kettle {

/// Adds a submission, and each local file that it or they include, import or name in a string.
/// It reads them as text, so it may add one that no run opens. An absolute path in a source is
/// taken to name a file of the machine that runs it.
void add_submission(Parcel& parcel, const fs::path& file);

/// Adds what it takes to find and run the board of a request for these submissions.
void add_board(Parcel& parcel, const Request& request, const std::vector<fs::path>& submissions);

}  // namespace kettle
