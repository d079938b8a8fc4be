#include "result/profile.h"

#include <array>

namespace kettle {
namespace {

double sum_of(const std::vector<KernelProfile>& kernels,
              std::optional<double> KernelProfile::* field) {
  double sum = 0;
  for (const KernelProfile& kernel : kernels) sum += (kernel.*field).value_or(0);
  return sum;
}

}  // namespace

double CaseProfile::busy_ns() const {
  return sum_of(kernels, &KernelProfile::time_ns);
}

double CaseProfile::idle_ns() const {
  return sum_of(kernels, &KernelProfile::gap_ns);
}

CaseProfile::Limit CaseProfile::limit() const {
  if (!kernels.empty() && busy_ns() < score_ns / 2) return Limit::Launches;
  if (score_ns >= costs.compute_ns * 0.9) {
    return costs.compute_ns > memory_ns ? Limit::Compute : Limit::Memory;
  }
  return costs.tensor_core_ns > memory_ns ? Limit::TensorCores : Limit::Memory;
}

const char* name_of(CaseProfile::Limit limit) {
  constexpr std::array names = {"memory", "compute", "tensor-cores", "launches"};
  return names.at(static_cast<std::size_t>(limit));
}

}  // namespace kettle
