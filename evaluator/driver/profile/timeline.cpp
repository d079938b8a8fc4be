#include "driver/profile/timeline.h"

#include <algorithm>
#include <map>

#include "support/json.h"

namespace kettle {
namespace {

struct Activity {
  double start_ns = 0;
  KernelProfile kernel;
};

using Call = std::vector<KernelProfile>;

std::vector<Activity> read_activities(std::string_view trace) {
  std::vector<Activity> activities;
  const Json document = Json::parse(trace);
  for (const Json& event : document.at("traceEvents")) {
    const std::string category = event.value("cat", "");
    if (category != "kernel" && category != "gpu_memcpy" && category != "gpu_memset") continue;
    const Json details = event.value("args", Json::object());
    const auto detail = [&](const char* name) {
      return details.value(name, std::optional<std::int64_t>());
    };
    activities.push_back({1e3 * event.at("ts").get<double>(),
                          {.name = event.at("name"),
                           .time_ns = 1e3 * event.at("dur").get<double>(),
                           .grid = details.value("grid", std::vector<std::int64_t>()),
                           .block = details.value("block", std::vector<std::int64_t>()),
                           .registers = detail("registers per thread"),
                           .shared_bytes = detail("shared memory")}});
  }
  std::ranges::sort(activities, {}, &Activity::start_ns);
  return activities;
}

/// The flush fills 64-bit words, and has the widest grid of any kernel that does.
std::vector<Call> split_at_flushes(const std::vector<Activity>& activities) {
  const auto fill_width = [](const Activity& activity) {
    const KernelProfile& kernel = activity.kernel;
    const bool is_fill = kernel.name.find("FillFunctor<long>") != std::string::npos;
    return is_fill && !kernel.grid.empty() ? kernel.grid.front() : 0;
  };
  std::int64_t flush_width = 1;
  for (const Activity& activity : activities)
    flush_width = std::max(flush_width, fill_width(activity));

  std::vector<Call> calls;
  double busy_until = 0;
  for (const Activity& activity : activities) {
    if (fill_width(activity) == flush_width) {
      calls.emplace_back();
    } else if (!calls.empty()) {
      KernelProfile& kernel = calls.back().emplace_back(activity.kernel);
      if (calls.back().size() > 1) kernel.gap_ns = std::max(0.0, activity.start_ns - busy_until);
    }
    busy_until = std::max(busy_until, activity.start_ns + activity.kernel.time_ns.value_or(0));
  }
  return calls;
}

}  // namespace

std::vector<KernelProfile> read_timeline(std::string_view trace) {
  std::map<std::vector<std::string>, std::vector<Call>> by_sequence;
  for (const Call& call : split_at_flushes(read_activities(trace))) {
    std::vector<std::string> names;
    for (const KernelProfile& kernel : call) names.push_back(kernel.name);
    by_sequence[names].push_back(call);
  }
  if (by_sequence.empty()) return {};
  const std::vector<Call>& alike = std::ranges::max_element(by_sequence, {}, [](const auto& entry) {
                                     return entry.second.size();
                                   })->second;

  Call typical = alike.front();
  for (std::size_t i = 0; i < typical.size(); ++i) {
    for (const auto field : {&KernelProfile::time_ns, &KernelProfile::gap_ns}) {
      std::vector<std::optional<double>> values;
      values.reserve(alike.size());
      for (const Call& call : alike) values.push_back(call[i].*field);
      std::ranges::sort(values);
      typical[i].*field = values[values.size() / 2];
    }
  }
  return typical;
}

std::vector<KernelProfile> group_by_kernel(std::vector<KernelProfile> launches) {
  std::ranges::stable_sort(launches, std::greater(), &KernelProfile::time_ns);
  std::vector<KernelProfile> kernels;
  std::map<std::string, std::size_t> places;
  for (const KernelProfile& launch : launches) {
    const auto [place, is_new] = places.try_emplace(launch.name, kernels.size());
    if (is_new) {
      kernels.push_back(launch);
      continue;
    }
    KernelProfile& kernel = kernels[place->second];
    ++kernel.launches;
    for (const auto field : {&KernelProfile::time_ns, &KernelProfile::gap_ns}) {
      kernel.*field = (kernel.*field).value_or(0) + (launch.*field).value_or(0);
    }
  }
  std::ranges::stable_sort(kernels, std::greater(), &KernelProfile::time_ns);
  return kernels;
}

}  // namespace kettle
