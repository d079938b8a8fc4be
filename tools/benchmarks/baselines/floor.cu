// Moves a board's bytes and computes nothing: it reads every input, and fills the output buffer
// unless that is tiny. This is the simplest such kernel, not a proven bound.

#include <kettle/submission.h>

constexpr int block_size = 512;

// Each thread reads `loads` chunks from each input. The compiler cannot know that `sink` is unused.
template <int inputs, int loads, bool writes>
__global__ void move(const uint4* a, const uint4* b, uint4* sink) {
  const int64_t first = (int64_t{blockIdx.x} * block_size * loads) + threadIdx.x;
  uint4 mixed = {};
#pragma unroll
  for (int i = 0; i < inputs * loads; ++i) {
    const uint4* source = (i < loads ? a : b) + first + (i % loads * block_size);
    const uint4 chunk = writes ? *source : __ldcs(source);
    mixed = {mixed.x ^ chunk.x, mixed.y ^ chunk.y, mixed.z ^ chunk.z, mixed.w ^ chunk.w};
  }
  if (writes) {
    sink[(int64_t{blockIdx.x} * block_size) + threadIdx.x] = mixed;
  } else if (mixed.x == 1 && mixed.y == 2 && mixed.z == 3 && mixed.w == 4) {
    sink->x = 0;
  }
}

int64_t bytes_of(const kettle::Tensor& tensor) {
  return tensor.numel() * tensor.dtype().bits / 8;
}

template <int inputs, int loads, bool writes>
void launch(kettle::Call& call) {
  constexpr int tile_bytes = loads * block_size * sizeof(uint4);
  const int64_t bytes = bytes_of(call.tensor(0));
  kettle::require(bytes % tile_bytes == 0, "the floor takes only whole tiles");
  move<inputs, loads, writes>
      <<<bytes / tile_bytes, block_size>>>(static_cast<uint4*>(call.tensor(0).data()),
                                           static_cast<uint4*>(call.tensor(inputs - 1).data()),
                                           static_cast<uint4*>(call.tensor(inputs).data()));
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(call.argument_count() - 1);
  const int64_t reads_per_write = bytes_of(call.tensor(0)) / bytes_of(output);
  if (call.argument_count() == 3) {
    launch<2, 1, true>(call);
  } else if (reads_per_write == 1) {
    launch<1, 1, true>(call);
  } else if (reads_per_write == 3) {
    launch<1, 3, true>(call);
  } else {
    launch<1, 4, false>(call);
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
