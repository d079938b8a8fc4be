#include <sys/mman.h>

#include "driver/report/html.h"
#include "driver/report/tuning_text.h"
#include "driver/tune/ranking.h"
#include "fuzzer.h"
#include "result/result_json.h"
#include "support/fd.h"

namespace kettle {

/// What follows a journal's first line, read and then ranked and shown as a resumed sweep would.
void fuzz(std::string_view input) {
  const Fd file(memfd_create("journal", 0));
  write_file(file.path(), "{\"kettle_sweep\":1,\"subject\":\"s\"}\n" + std::string(input));
  const Journal journal(file.path(), "s");
  std::vector<Parameters> grid;
  for (const auto& [parameters, point] : journal.points()) grid.push_back(parameters);
  Result result;
  result.sweep = {.points = rank_points(grid, journal)};
  require(result.sweep->points.size() == grid.size());
  tuning_text(result, Console(stdout));
  html_section(result_json(result));
}

}  // namespace kettle
