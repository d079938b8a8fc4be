// Passes arguments between Python and the submission, as runs of 64-bit words. A tensor's are its
// address, dtype code and bits, number of dimensions, shape and strides. A number's are its own
// bits, two zeros, and minus its kind. Python builds those much faster than it would the header's
// structs, and that time can count towards the score. So can making a view: a result that is one
// of the arguments is only its place among their tensors, two zeros, and `whole_argument`.

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include <kettle/submission.h>

namespace {

constexpr int64_t whole_argument = -1;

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
std::vector<std::vector<int64_t>> tensor_arguments;
std::vector<int64_t> results;
std::string error;

void set_error(KettleCall* /*call*/, const char* message) {
  if (message && error.empty()) error = message;
}

const KettleTensor* allocate(KettleCall* call, KettleDType dtype, int32_t ndim,
                             const int64_t* shape) {
  uint64_t bytes = dtype.bits * dtype.lanes / 8;
  for (int dim = 0; dim < ndim; ++dim) {
    if (shape[dim] >= 0 && !__builtin_mul_overflow(bytes, shape[dim], &bytes)) continue;
    set_error(call, "cannot allocate a tensor whose size is negative or overflows");
    return nullptr;
  }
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

std::vector<int64_t> words_of_result(const kettle::Tensor& view) {
  std::vector<int64_t> words = {reinterpret_cast<int64_t>(view.data()), view.dtype().code,
                                view.dtype().bits, view.ndim()};
  for (int dim = 0; dim < view.ndim(); ++dim) words.push_back(view.size(dim));
  for (int dim = 0; dim < view.ndim(); ++dim) words.push_back(view.stride(dim));
  // NOLINTNEXTLINE(modernize-use-ranges): the submission may ask for C++17.
  const auto same = std::find(tensor_arguments.begin(), tensor_arguments.end(), words);
  if (same == tensor_arguments.end()) return words;
  return {same - tensor_arguments.begin(), 0, 0, whole_argument};
}

// The results start with their count, which is -1 for one that is not in a list.
int32_t return_list(KettleCall* call, const KettleTensor* views, int32_t count) try {
  results.assign(1, count);
  for (int i = 0; i < count; ++i) {
    const std::vector<int64_t> words = words_of_result(kettle::Tensor(views[i]));
    results.insert(results.end(), words.begin(), words.end());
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

// Moves `words` on to the next.
KettleArgument read_argument(const int64_t*& words) {
  const int64_t* const head = words;
  const auto ndim = static_cast<int32_t>(head[3]);
  words += 4;
  KettleArgument argument = {sizeof argument, ndim < 0 ? -ndim : KETTLE_TENSOR, {}, 0, 0};
  if (argument.kind == KETTLE_INTEGER) argument.integer = head[0];
  if (argument.kind == KETTLE_REAL) std::memcpy(&argument.real, head, sizeof argument.real);
  if (argument.kind != KETTLE_TENSOR) return argument;

  const auto bits = static_cast<uint8_t>(head[2]);
  const auto lanes = static_cast<uint16_t>(bits < 8 ? 8 / bits : 1);  // torch packs them in bytes.
  const KettleDType dtype = {static_cast<uint8_t>(head[1]), bits, lanes};
  void* data = reinterpret_cast<void*>(head[0]);  // NOLINT(performance-no-int-to-ptr)
  argument.tensor = {data, kettle_submission.device_type, 0, ndim, dtype, words, words + ndim, 0};
  words += 2 * head[3];
  tensor_arguments.emplace_back(head, words);
  return argument;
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
const int64_t* bridge_run(const int64_t* words, int32_t word_count) {
  tensor_arguments.clear();
  std::vector<KettleArgument> arguments;
  for (const int64_t* end = words + word_count; words < end;)
    arguments.push_back(read_argument(words));
  std::vector<const KettleArgument*> pointers;
  pointers.reserve(arguments.size());
  for (const KettleArgument& argument : arguments) pointers.push_back(&argument);
  const auto count = static_cast<int32_t>(arguments.size());
  allocations.clear();
  results.assign(1, 0);
  error.clear();
  KettleCall call = {sizeof call, count,   pointers.data(), nullptr,     nullptr,
                     allocate,    scratch, return_tensor,   return_list, set_error};
  return kettle_submission.run(&call) == KETTLE_OK ? results.data() : nullptr;
}

}  // extern "C"
#pragma GCC visibility pop
