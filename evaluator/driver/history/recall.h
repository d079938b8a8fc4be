#pragma once

#include <string>

#include "driver/history/history.h"
#include "driver/plan/request.h"

namespace kettle {

/// Whether it is `run:` and something, and no file has that very name.
bool names_a_run(const std::string& name);

/// By "run:12", "run:best", "12" or "best". The best is for the request's board, cases and device,
/// as far as it names them. Throws a usage error if there is none.
PastRun find_run(const History& history, const std::string& name, const Request& request);

/// If the request's file names a run, puts that run's files into the cache as they lay, and points
/// the request there. It also gets that run's board or task, unless it has its own.
void recall_run(Request& request);

}  // namespace kettle
