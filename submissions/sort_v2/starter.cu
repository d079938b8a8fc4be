//!POPCORN leaderboard sort_v2
// CUB's radix sort, with its working memory kept between calls.

#include <kettle/submission.h>

#include <cub/device/device_radix_sort.cuh>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  size_t bytes = 0;
  const auto sort = [&](void* working_memory) {
    kettle::check(cub::DeviceRadixSort::SortKeys(working_memory, bytes, input.data<float>(),
                                                 output.data<float>(), input.numel()));
  };
  sort(nullptr);  // Only works out `bytes`.
  sort(call.scratch<char>(bytes));
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
