#include "driver/report/html_parts.h"

namespace kettle::html {

std::string kernels(const Value& result) {
  std::string rows;
  for (const Value& kernel : field(result, "kernels")) {
    rows +=
        row({text(kernel, "name"), time(kernel, "gap_s"), time(kernel, "time_s"),
             text(kernel, "registers"), text(kernel, "shared_bytes"), text(kernel, "spill_bytes")});
  }
  return titled("Kernels",
                table({"kernel", "gap", "time", "registers", "shared B", "spills B"}, rows));
}

}  // namespace kettle::html
