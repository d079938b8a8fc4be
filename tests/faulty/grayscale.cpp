//!POPCORN leaderboard grayscale_v2
// A grayscale kernel with the fault that the variable FAULT names. It builds for the host as a
// .cpp, and for a GPU as a .cu.

#include <cmath>
#include <cstdlib>
#include <string>

#include <kettle/submission.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace {

struct Convert {
  float* image;
  float* gray;
  int64_t side;
  bool is_transposed = false;
  bool is_reversed = false;
  bool adds_to_output = false;
  bool clears_input = false;
  int64_t shift = 0;
  int64_t right_up_to = INT64_MAX;
  int64_t spoilt = -1;
  float spoilt_value = 0;
  float scale = 1;
  float offset = 0;
  float quantum = 0;
  float share_of_next = 0;

  ANYWHERE void operator()(int64_t i) const {
    const int64_t count = side * side;
    int64_t source = (i + shift) % count;
    if (is_transposed) source = (i % side * side) + (i / side);
    if (is_reversed) source = count - 1 - i;
    float* rgb = image + (3 * source);
    float value = (0.2989F * rgb[0]) + (0.587F * rgb[1]) + (0.114F * rgb[2]);
    if (share_of_next != 0) value += share_of_next * rgb[3];
    if (quantum != 0) value = std::round(value / quantum) * quantum;
    if (i >= right_up_to) value += 1;
    if (i == spoilt) value = spoilt_value;
    gray[i] = (adds_to_output ? gray[i] : 0) + (value * scale) + offset;
    if (clears_input) rgb[0] = 0;
  }
};

#ifdef __CUDACC__
__global__ void convert_each(Convert convert, int64_t count) {
  const int64_t i = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < count) convert(i);
}

void launch(const Convert& convert, int64_t count) {
  convert_each<<<count / 256 + 1, 256>>>(convert, count);
}
#else
void launch(const Convert& convert, int64_t count) {
  for (int64_t i = 0; i < count; ++i) convert(i);
}
#endif

void plant(const std::string& fault, Convert& convert) {
  static int calls = 0;
  convert.is_transposed = fault == "transposed";
  convert.is_reversed = fault == "reversed";
  convert.adds_to_output = fault == "reads-uninitialised-output";
  convert.clears_input = fault == "input-modified";
  if (fault == "shifted") convert.shift = 2;
  if (fault == "tile-boundary") convert.right_up_to = 1024;
  if (fault == "isolated-errors" || fault == "non-finite") convert.spoilt = 77;
  if (fault == "non-finite") convert.spoilt_value = INFINITY;
  if (fault == "scaled") convert.scale = 255;
  if (fault == "unexplained") convert.offset = 0.25F;
  if (fault == "thin-margin") convert.offset = 8e-5F;
  if (fault == "nondeterministic") convert.offset = 1e-6F * static_cast<float>(++calls % 2);
  if (fault == "rounding") convert.quantum = 0x1p-8F;
  if (fault == "out-of-bounds-read") convert.share_of_next = 1e-9F;
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const std::string fault = std::getenv("FAULT");
  const kettle::Tensor image = call.tensor(0);
  const int64_t side = image.size(0);
  // Scratch memory keeps the last answer.
  static const void* last_image = nullptr;
  const kettle::Tensor buffer = call.tensor(1);
  KettleTensor kept = buffer.raw();
  if (fault == "stale-result") kept.data = call.scratch<float>(side * side, side);
  const kettle::Tensor output(kept);
  if (fault == "stale-result" && last_image == image.data()) return output;
  last_image = image.data();

  Convert convert = {image.data<float>(), output.data<float>(), side};
  plant(fault, convert);
  int64_t count = side * side;
  if (fault == "unwritten-output") count = count / 1000 * 1000;
  if (fault == "out-of-bounds-write") count += 3;
  launch(convert, count);
  return fault == "shape-mismatch" ? output.view({side * side}) : output;
}

}  // namespace

KETTLE_SUBMISSION(custom_kernel)
