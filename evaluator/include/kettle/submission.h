/* Kettle's interface for native submissions: a C ABI, and a small C++ layer over it.
 *
 *   #include <kettle/submission.h>
 *
 *   kettle::Tensor custom_kernel(kettle::Call& call) {
 *     const kettle::Tensor input = call.tensor(0), output = call.tensor(1);
 *     sum<<<blocks, threads>>>(input.data<float>(), output.data<float>(), input.numel());
 *     return output.view({});
 *   }
 *   KETTLE_SUBMISSION(custom_kernel)
 *
 * A struct that may grow begins with its own size, and grows only at its end. No exception or
 * ownership crosses the boundary.
 */
#ifndef KETTLE_SUBMISSION_H
#define KETTLE_SUBMISSION_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this part is C. */
#include <stdint.h>

#define KETTLE_ABI_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* Device types and dtype codes have DLPack's values. */
enum { KETTLE_CPU = 1, KETTLE_CUDA = 2 };
enum { KETTLE_INT = 0, KETTLE_UINT = 1, KETTLE_FLOAT = 2, KETTLE_BFLOAT = 4, KETTLE_BOOL = 6 };

typedef struct {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
} KettleDType;

/* Laid out as DLPack's DLTensor. Strides count elements; null means contiguous. */
typedef struct {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  KettleDType dtype;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
} KettleTensor;

enum { KETTLE_TENSOR = 0, KETTLE_INTEGER = 1, KETTLE_REAL = 2 };

/* One element of the tuple that a Python `custom_kernel` would get. `kind` says which field.
 * Nested tuples, lists and dicts give their values in order. A bool is an integer. */
typedef struct {
  uint32_t size;
  int32_t kind;
  KettleTensor tensor;
  int64_t integer;
  double real;
} KettleArgument;

enum { KETTLE_OK = 0, KETTLE_ERROR = 1, KETTLE_CUDA_ERROR = 2 };

/* One call of a submission. It, and what it points to, is valid until that call returns. */
typedef struct KettleCall {
  uint32_t size;
  int32_t argument_count;
  /* The inputs, then the output buffer if the board passes one. */
  const KettleArgument* const* arguments;
  /* The CUDA queue to launch on. Null is the default one. */
  void* queue;
  /* The host's own. */
  void* host;

  /* Each of these returns null or nonzero if it fails, having set the error. */

  /* An uninitialised, contiguous tensor that lives as long as the call's result. */
  const KettleTensor* (*allocate)(struct KettleCall* call, KettleDType dtype, int32_t ndim,
                                  const int64_t* shape);
  /* Memory that is zeroed once and persists between calls, aligned to 64 bytes or more. Each
   * slot is a block of its own. Asking a slot for more than it holds replaces it with zeros. */
  void* (*scratch)(struct KettleCall* call, uint32_t slot, uint64_t bytes);
  /* Makes a view the result. Its description is copied, its data is not. */
  int32_t (*return_tensor)(struct KettleCall* call, const KettleTensor* view);
  int32_t (*return_list)(struct KettleCall* call, const KettleTensor* views, int32_t count);
  /* Says why the call is about to fail. The text is copied, and the first one stands. */
  void (*set_error)(struct KettleCall* call, const char* message);
} KettleCall;

/* What a submission's library exports, under the name `kettle_submission`. */
typedef struct {
  uint32_t size;
  uint32_t abi_version;
  /* Where the tensors must be: KETTLE_CPU or KETTLE_CUDA. */
  int32_t device_type;
  /* Returns KETTLE_OK, KETTLE_ERROR or KETTLE_CUDA_ERROR. */
  int32_t (*run)(KettleCall* call);
} KettleSubmission;

__attribute__((visibility("default"))) extern const KettleSubmission kettle_submission;
/* NOLINTEND(modernize-*, performance-enum-size) */

#ifdef __cplusplus
}  // extern "C"

// Only light headers, since nvcc parses each of them three times in every build.
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <type_traits>

#ifdef __CUDACC__
struct __half;
struct __nv_bfloat16;
#endif

namespace kettle {

/// Throw one to end the call with a message.
class Error : public std::exception {
 public:
  explicit Error(const char* message, int32_t status = KETTLE_ERROR) : status_(status) {
    std::snprintf(message_, sizeof message_, "%s", message);
  }

  const char* what() const noexcept override { return message_; }
  int32_t status() const { return status_; }

 private:
  char message_[512];  // NOLINT(modernize-avoid-c-arrays)
  int32_t status_;
};

inline void require(bool condition, const char* message) {
  if (!condition) throw Error(message);
}

#ifdef __CUDACC__
/// Ends the call if a CUDA function failed.
inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status), KETTLE_CUDA_ERROR);
}
#endif

template <typename T>
constexpr KettleDType dtype_of() {
  static_assert(std::is_arithmetic_v<T>, "no dtype is known for this type");
  return {std::is_same_v<T, bool>       ? KETTLE_BOOL
          : std::is_floating_point_v<T> ? KETTLE_FLOAT
          : std::is_signed_v<T>         ? KETTLE_INT
                                        : KETTLE_UINT,
          8 * sizeof(T), 1};
}

#ifdef __CUDACC__
template <>
constexpr KettleDType dtype_of<__half>() {
  return {KETTLE_FLOAT, 16, 1};
}

template <>
constexpr KettleDType dtype_of<__nv_bfloat16>() {
  return {KETTLE_BFLOAT, 16, 1};
}
#endif

/// A view of memory that the host owns. Cheap to copy.
class Tensor {
 public:
  static constexpr int max_dims = 8;

  explicit Tensor(const KettleTensor& raw) : raw_(raw) {
    require(raw.ndim <= max_dims, "a kettle::Tensor has at most 8 dimensions");
    int64_t packed = 1;
    for (int dim = raw.ndim - 1; dim >= 0; packed *= raw.shape[dim--]) {
      shape_[dim] = raw.shape[dim];
      strides_[dim] = raw.strides ? raw.strides[dim] : packed;
    }
  }

  int ndim() const { return raw_.ndim; }
  int64_t size(int dim) const { return shape_[checked(dim)]; }
  int64_t stride(int dim) const { return strides_[checked(dim)]; }
  KettleDType dtype() const { return raw_.dtype; }

  int64_t numel() const {
    int64_t count = 1;
    for (int dim = 0; dim < ndim(); ++dim) count *= shape_[dim];
    return count;
  }

  bool is_contiguous() const {
    int64_t packed = 1;
    for (int dim = ndim() - 1; dim >= 0; packed *= shape_[dim--]) {
      if (shape_[dim] > 1 && strides_[dim] != packed) return numel() == 0;
    }
    return true;
  }

  void* data() const { return static_cast<char*>(raw_.data) + raw_.byte_offset; }

  /// The first element, if `T` is the tensor's dtype.
  template <typename T>
  T* data() const {
    const KettleDType wanted = dtype_of<std::remove_cv_t<T>>();
    require(wanted.code == dtype().code && wanted.bits == dtype().bits,
            "data<T>(): T is not the tensor's dtype");
    return static_cast<T*>(data());
  }

  /// The same elements in another shape. `view({})` gives a scalar, of shape ().
  Tensor view(std::initializer_list<int64_t> shape) const {
    KettleTensor raw = raw_;
    raw.ndim = static_cast<int32_t>(shape.size());
    raw.shape = shape.begin();
    raw.strides = nullptr;
    const Tensor viewed(raw);
    require(is_contiguous(), "view(): the tensor is not contiguous");
    require(viewed.numel() == numel(), "view(): the shape has another number of elements");
    return viewed;
  }

  /// Valid while this object is.
  KettleTensor raw() const {
    KettleTensor raw = raw_;
    raw.shape = shape_;
    raw.strides = strides_;
    return raw;
  }

 private:
  /// Counts a negative `dim` from the end.
  int checked(int dim) const {
    require(dim >= -ndim() && dim < ndim(), "the tensor has no such dimension");
    return dim < 0 ? dim + ndim() : dim;
  }

  KettleTensor raw_;
  int64_t shape_[max_dims] = {};    // NOLINT(modernize-avoid-c-arrays)
  int64_t strides_[max_dims] = {};  // NOLINT(modernize-avoid-c-arrays)
};

/// The arguments of one call, and the host's services. See `KettleCall`.
class Call {
 public:
  explicit Call(KettleCall* raw) : raw_(raw) {}

  int argument_count() const { return raw_->argument_count; }
  Tensor tensor(int index) const { return Tensor(argument(index, KETTLE_TENSOR).tensor); }
  int64_t integer(int index) const { return argument(index, KETTLE_INTEGER).integer; }
  double real(int index) const { return argument(index, KETTLE_REAL).real; }
  void* queue() const { return raw_->queue; }

  Tensor allocate(KettleDType dtype, std::initializer_list<int64_t> shape) {
    const auto ndim = static_cast<int32_t>(shape.size());
    const KettleTensor* tensor = raw_->allocate(raw_, dtype, ndim, shape.begin());
    require(tensor != nullptr, "allocate() failed");
    return Tensor(*tensor);
  }

  template <typename T>
  Tensor allocate(std::initializer_list<int64_t> shape) {
    return allocate(dtype_of<T>(), shape);
  }

  template <typename T>
  T* scratch(uint64_t count, uint32_t slot = 0) {
    require(count <= UINT64_MAX / sizeof(T), "scratch(): the count is too large");
    void* memory = raw_->scratch(raw_, slot, count * sizeof(T));
    require(memory != nullptr, "scratch() failed");
    return static_cast<T*>(memory);
  }

  /// For a `custom_kernel` that returns void: makes a list of tensors the result.
  template <typename... Tensors>
  void return_list(const Tensors&... tensors) {
    const std::initializer_list<KettleTensor> views = {tensors.raw()...};
    require(raw_->return_list(raw_, views.begin(), sizeof...(tensors)) == 0, "bad result");
  }

 private:
  const KettleArgument& argument(int index, int32_t kind) const {
    require(index >= 0 && index < argument_count(), "the board passes fewer arguments than that");
    require(raw_->arguments[index]->kind == kind, "that argument is of another kind");
    return *raw_->arguments[index];
  }

  KettleCall* raw_;
};

namespace detail {

inline int32_t invoke(Tensor (*kernel)(Call&), KettleCall* raw) {
  Call call(raw);
  const Tensor result = kernel(call);
  const KettleTensor view = result.raw();
  return raw->return_tensor(raw, &view);
}

inline int32_t invoke(void (*kernel)(Call&), KettleCall* raw) {
  Call call(raw);
  kernel(call);
  return KETTLE_OK;
}

template <auto kernel>
int32_t run(KettleCall* call) noexcept {
  try {
    const int32_t status = invoke(kernel, call);
#ifdef __CUDACC__
    check(cudaGetLastError());  // A launch that fails says so nowhere else.
#endif
    return status;
  } catch (const Error& error) {
    call->set_error(call, error.what());
    return error.status();
  } catch (const std::exception& error) {
    call->set_error(call, error.what());
  } catch (...) {
    call->set_error(call, "an exception that is not a std::exception");
  }
  return KETTLE_ERROR;
}

#ifdef __CUDACC__
constexpr int32_t device_type = KETTLE_CUDA;
#else
constexpr int32_t device_type = KETTLE_CPU;
#endif

}  // namespace detail
}  // namespace kettle

/// Exports `kernel`, a `kettle::Tensor(kettle::Call&)` or a `void(kettle::Call&)`.
#define KETTLE_SUBMISSION(kernel)                                                  \
  extern "C" const KettleSubmission kettle_submission = {                          \
      sizeof(KettleSubmission), KETTLE_ABI_VERSION, ::kettle::detail::device_type, \
      &::kettle::detail::run<(kernel)>};

#endif /* __cplusplus */
#endif /* KETTLE_SUBMISSION_H */
