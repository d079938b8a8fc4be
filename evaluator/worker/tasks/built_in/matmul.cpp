#include <ATen/ops/empty.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace matmul {

static Inputs generate(const Values& values, at::Device device) {
  const at::Generator generator = seeded_generator(values, device);
  const auto matrix = [&](const char* rows, const char* columns) {
    return at::empty({values.at(rows), values.at(columns)}, at::device(device).dtype(at::kHalf));
  };
  return {matrix("m", "k").uniform_(0, 1, generator), matrix("k", "n").uniform_(0, 1, generator),
          matrix("m", "n")};
}

static at::Tensor reference(const Inputs& inputs) {
  return inputs[0].matmul(inputs[1]);
}

/// The board's is finer than fp16's spacing, and so asks for cuBLAS's own rounding. A CPU's library
/// rounds in yet another way, which says nothing of the board, so there the last place may differ.
static Tolerance tolerance(const Inputs& inputs) {
  return inputs[0].is_cuda() ? Tolerance() : Tolerance{.relative = 0x1.1p-10};
}

}  // namespace matmul

Reference matmul_reference() {
  return {.parameters = {{"m", 0}, {"n", 0}, {"k", 0}, {"seed"}},
          .tuple_size = 3,
          .generate = matmul::generate,
          .reference = matmul::reference,
          .tolerance = matmul::tolerance,
          .may_call_cublas = true};
}

}  // namespace kettle
