//!POPCORN leaderboard sort_v2
// Looks at a sample of the data, and then picks the sort. A radix sort reads its input five times
// and writes it four, and each of these is bound by how much less it moves.
//
// - If few floats lie between the least and the greatest, values must repeat. counting.cuh then
//   needs one read and one write.
// - Otherwise bucketing.cuh needs two of each.
// - Either notices if the sample misled it. That input goes to CUB's radix sort, as do over 100
//   million keys that do not repeat, and GPUs with less shared memory than an H100.

#include <kettle/submission.h>

#include <cmath>
#include <cub/device/device_radix_sort.cuh>

#include "bucketing.cuh"
#include "counting.cuh"

__global__ void unify_nans(Job job, float* unified) {
  const int64_t i = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < job.count) unified[i] = value_of(key_of(job.values[i]));
}

void sort_by_radix(kettle::Call& call, const Job& job) {
  const auto sort = [&](const float* values) {
    run_cub(call, [&](void* memory, size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(memory, bytes, values, job.sorted, job.count);
    });
  };
  sort(job.values);
  // CUB puts a NaN with its sign bit set first.
  if (!std::isnan(read_back(job.sorted, [] {}))) return;
  auto* unified = call.scratch<float>(job.count, large_slot);
  unify_nans<<<tiles_of(job.count, 512), 512>>>(job, unified);
  sort(unified);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(1);
  const Job job = {call.tensor(0).data<float>(), output.data<float>(), output.numel()};
  if (job.count == 0) return output;

  Survey* survey = take_survey(call, job);
  const Range sampled = read_back(&survey->range, [] {});
  const bool is_sorted = counting::suits(job, sampled)
                             ? counting::sort(call, job, survey, sampled)
                             : bucketing::suits(job) && bucketing::sort(call, job, survey);
  if (!is_sorted) sort_by_radix(call, job);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
