#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/tune/comparison.h"

namespace kettle {

struct CompareOptions {
  /// Where the source is, for each name that stands for a past run.
  std::map<std::string, fs::path> recalled;
  /// The same for each FILE@REVISION that has been taken from git already.
  std::map<std::string, fs::path> revisions;
  ComparisonRules rules;
};

/// `kettle compare`. Each file may be FILE@REVISION. Whatever goes wrong, the result says so.
Result compare(const Request& request, const std::vector<std::string>& files,
               const CompareOptions& options, Observer& observer);

}  // namespace kettle
