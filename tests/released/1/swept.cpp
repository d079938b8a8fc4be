// clang-format off
#include <kettle/submission.h>

#define SLIP 0

void custom_kernel(kettle::Call& call) {
  const kettle::Tensor x = call.tensor(0);
  const kettle::Tensor scaled = call.allocate<float>({x.size(0)});
  const kettle::Tensor shifted = call.allocate(x.dtype(), {x.numel()});
  for (int64_t i = 0; i < x.numel(); ++i) {
    scaled.data<float>()[i] = x.data<float>()[i] * call.real(1);
    shifted.data<float>()[i] = x.data<float>()[i] + call.integer(2) + SLIP;
  }
  call.return_list(scaled, shifted);
}
KETTLE_SUBMISSION(custom_kernel)
