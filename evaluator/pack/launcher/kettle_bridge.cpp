// Passes tensors between Python and the submission. Each is a run of 64-bit words: its address,
// dtype code and bits, number of dimensions, shape and strides. Python builds those much faster
// than it would the header's structs, and that time can count towards the score.

#include <deque>
#include <map>
#include <string>
#include <vector>

#include <kettle/submission.h>

namespace {

// Memory from torch: zeroed for a scratch slot, and uninitialised for a slot of -1.
using GetMemory = void* (*)(int64_t slot, uint64_t bytes);

struct Block {
  void* memory = nullptr;
  uint64_t bytes = 0;
};

GetMemory get_memory = nullptr;
std::map<uint32_t, Block> scratch_blocks;

// Of the call in progress.
std::deque<std::pair<std::vector<int64_t>, KettleTensor>> allocations;
std::vector<int64_t> results;
std::string error;

void set_error(KettleCall* /*call*/, const char* message) {
  if (message && error.empty()) error = message;
}

const KettleTensor* allocate(KettleCall* /*call*/, KettleDType dtype, int32_t ndim,
                             const int64_t* shape) {
  uint64_t bytes = dtype.bits / 8;
  for (int dim = 0; dim < ndim; ++dim) bytes *= shape[dim];
  void* memory = get_memory(-1, bytes);
  if (!memory) return nullptr;
  auto& [kept_shape, tensor] = allocations.emplace_back();
  kept_shape.assign(shape, shape + ndim);
  tensor = {memory, kettle_submission.device_type, 0, ndim, dtype, kept_shape.data(), nullptr, 0};
  return &tensor;
}

void* scratch(KettleCall* /*call*/, uint32_t slot, uint64_t bytes) {
  Block& block = scratch_blocks[slot];
  if (!block.memory || block.bytes < bytes) block = {get_memory(slot, bytes), bytes};
  return block.memory;
}

// The results start with their count, which is -1 for one that is not in a list.
int32_t return_list(KettleCall* call, const KettleTensor* views, int32_t count) try {
  results.assign(1, count);
  for (int i = 0; i < count; ++i) {
    const kettle::Tensor view(views[i]);
    results.insert(results.end(), {reinterpret_cast<int64_t>(view.data()), view.dtype().code,
                                   view.dtype().bits, view.ndim()});
    for (int dim = 0; dim < view.ndim(); ++dim) results.push_back(view.size(dim));
    for (int dim = 0; dim < view.ndim(); ++dim) results.push_back(view.stride(dim));
  }
  return KETTLE_OK;
} catch (const std::exception& failure) {
  set_error(call, failure.what());
  return KETTLE_ERROR;
}

int32_t return_tensor(KettleCall* call, const KettleTensor* view) {
  const int32_t status = return_list(call, view, 1);
  results.front() = -1;
  return status;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void bridge_start(GetMemory source) {
  get_memory = source;
}

const char* bridge_error() {
  return error.c_str();
}

// Returns the results' words, valid until the next call, or null if the submission failed.
const int64_t* bridge_run(const int64_t* words, int32_t count) {
  std::vector<KettleArgument> arguments(count);
  std::vector<const KettleArgument*> pointers;
  for (KettleArgument& argument : arguments) {
    const auto ndim = static_cast<int32_t>(words[3]);
    const KettleDType dtype = {static_cast<uint8_t>(words[1]), static_cast<uint8_t>(words[2]), 1};
    void* data = reinterpret_cast<void*>(words[0]);  // NOLINT(performance-no-int-to-ptr)
    argument = {
        sizeof argument,
        KETTLE_TENSOR,
        {data, kettle_submission.device_type, 0, ndim, dtype, words + 4, words + 4 + ndim, 0},
        0,
        0};
    pointers.push_back(&argument);
    words += 4 + (2 * ndim);
  }
  allocations.clear();
  results.assign(1, 0);
  error.clear();
  KettleCall call = {sizeof call, count,   pointers.data(), nullptr,     nullptr,
                     allocate,    scratch, return_tensor,   return_list, set_error};
  return kettle_submission.run(&call) == KETTLE_OK ? results.data() : nullptr;
}

}  // extern "C"
#pragma GCC visibility pop
