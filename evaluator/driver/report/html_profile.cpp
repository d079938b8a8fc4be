#include "driver/report/html_parts.h"
#include "support/text.h"

namespace kettle::html {
namespace {

std::string share(const Value& object, const char* name) {
  return field(object, name).is_null() ? "" : percent(object[name].get<double>());
}

std::string kernel_table(const Value& kernels) {
  std::string rows;
  for (const Value& kernel : kernels) {
    rows += row({text(kernel, "name"), text(kernel, "count"), time(kernel, "time_s"),
                 share(kernel, "share"), time(kernel, "gap_s"), text(kernel, "registers"),
                 text(kernel, "shared_bytes"), text(kernel, "spill_bytes")});
  }
  return table(
      {"kernel", "count", "time", "share", "idle before", "registers", "shared B", "spills B"},
      rows);
}

std::string digests(const Value& result) {
  std::string rows;
  for (const Value& kernel : field(result, "ncu_kernels")) {
    rows += row({text(kernel, "name"), share(kernel, "occupancy"), text(kernel, "occupancy_limit"),
                 text(kernel, "spill_instructions"), share(kernel, "memory_share"),
                 share(kernel, "compute_share"), text(kernel, "stall")});
  }
  return table(
      {"kernel", "occupancy", "limited by", "spills", "bandwidth", "compute", "main stall"}, rows);
}

}  // namespace

std::string kernels(const Value& result) {
  std::string rows;
  std::string cases;
  for (const Value& timed : field(result, "cases")) {
    rows +=
        row({text(timed, "case"), time(timed, "score_s"), time(timed, "idle_s"),
             time(timed, "memory_bound_s"), time(timed, "compute_bound_s"), text(timed, "limit")});
    cases += titled("Kernels on " + text(timed, "case"), kernel_table(field(timed, "kernels")));
  }
  if (rows.empty()) return titled("Kernels", kernel_table(field(result, "kernels")));
  return titled(
             "Bounds",
             table({"case", "time", "idle", "memory bound", "compute bound", "limited by"}, rows)) +
         cases + titled("Nsight Compute", digests(result));
}

}  // namespace kettle::html
