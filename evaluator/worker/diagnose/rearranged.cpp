#include <fmt/core.h>

#include "worker/diagnose/patterns.h"

namespace kettle {

std::optional<Finding> find_transposition(const Mismatch& mismatch) {
  const at::Tensor& received = mismatch.received;
  for (std::int64_t first = 0; first < received.dim(); ++first) {
    for (std::int64_t second = first + 1; second < received.dim(); ++second) {
      if (received.size(first) == 1 || received.size(second) == 1) continue;
      // It may have been read transposed, or stored so.
      const at::Tensor swapped = received.transpose(first, second);
      const bool is_square = received.size(first) == received.size(second);
      if (!mismatch.is_right(swapped.reshape_as(received)) &&
          (is_square ||
           !mismatch.is_right(received.view(swapped.sizes()).transpose(first, second)))) {
        continue;
      }
      return Finding{
          .code = "transposed",
          .message =
              fmt::format("the values are right, with dimensions {} and {} swapped", first, second),
          .fix = "swap the two indices, or their strides: the board's tensors are row-major"};
    }
  }
  return std::nullopt;
}

std::optional<Finding> find_reversal(const Mismatch& mismatch) {
  const at::Tensor& received = mismatch.received;
  const auto reversed = [](const std::string& how) {
    return Finding{.code = "reversed",
                   .message = "the values are right, in reverse order" + how,
                   .fix = "turn the index or the comparison around"};
  };
  if (mismatch.is_right(received.flatten().flip(0).view_as(received))) return reversed("");
  for (std::int64_t dim = 0; received.dim() > 1 && dim < received.dim(); ++dim) {
    if (mismatch.is_right(received.flip(dim)))
      return reversed(fmt::format(" along dimension {}", dim));
  }
  return std::nullopt;
}

}  // namespace kettle
