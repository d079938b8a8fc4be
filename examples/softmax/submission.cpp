#include <algorithm>
#include <cmath>

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor x = call.tensor(0);
  const double temperature = call.real(1);
  const int64_t columns = x.size(1);
  const kettle::Tensor result = call.allocate<float>({x.size(0), columns});

  for (int64_t row = 0; row < x.size(0); ++row) {
    const float* in = x.data<float>() + (row * columns);
    float* out = result.data<float>() + (row * columns);
    const float largest = *std::max_element(in, in + columns);
    double total = 0;
    for (int64_t i = 0; i < columns; ++i) {
      out[i] = static_cast<float>(std::exp((in[i] - largest) / temperature));
      total += out[i];
    }
    for (int64_t i = 0; i < columns; ++i) out[i] = static_cast<float>(out[i] / total);
  }
  return result;
}

KETTLE_SUBMISSION(custom_kernel)
