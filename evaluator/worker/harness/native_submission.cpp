#include "worker/harness/native_submission.h"

#include <exception>
#include <list>
#include <map>

#include <ATen/DeviceAccelerator.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "protocol/library.h"
#include "support/error.h"
#include "worker/harness/abi_tensor.h"

namespace kettle {
namespace {

KettleArgument to_argument(const NativeSubmission::Operand& operand) {
  constexpr std::uint32_t size = sizeof(KettleArgument);
  if (const auto* tensor = std::get_if<at::Tensor>(&operand)) {
    return {.size = size, .kind = KETTLE_TENSOR, .tensor = to_abi(*tensor)};
  }
  if (const auto* integer = std::get_if<std::int64_t>(&operand)) {
    return {.size = size, .kind = KETTLE_INTEGER, .integer = *integer};
  }
  return {.size = size, .kind = KETTLE_REAL, .real = std::get<double>(operand)};
}

class Library final : public NativeSubmission {
 public:
  Library(std::string library, at::Device device) : library_(std::move(library)), device_(device) {}

  void load() override { entry_ = &load_library(library_); }

  void bind(const Inputs& inputs) override { bind_operands({inputs.begin(), inputs.end()}); }

  void bind_operands(std::vector<Operand> operands) override {
    operands_ = std::move(operands);
    arguments_.clear();
    argument_pointers_.clear();
    for (const Operand& operand : operands_) arguments_.push_back(to_argument(operand));
    for (const KettleArgument& argument : arguments_) argument_pointers_.push_back(&argument);
  }

  void call() override {
    drop_output();
    KettleCall call = {.size = sizeof(KettleCall),
                       .argument_count = static_cast<std::int32_t>(arguments_.size()),
                       .arguments = argument_pointers_.data(),
                       .queue = current_queue(),
                       .host = this,
                       .allocate = &on_allocate,
                       .scratch = &on_scratch,
                       .return_tensor = &on_return_tensor,
                       .return_list = &on_return_list,
                       .set_error = &on_set_error};
    const std::int32_t status = entry_->run(&call);
    allocations_.clear();
    const std::exception_ptr host_error = std::exchange(host_error_, nullptr);
    const std::string message = std::exchange(message_, {});
    if (status == KETTLE_OK) return;

    if (host_error) std::rethrow_exception(host_error);
    if (status == KETTLE_CUDA_ERROR)
      throw UserError(ExitCode::CudaError, "CUDA error: {}", message);
    throw UserError(ExitCode::Error, "custom_kernel failed: {}",
                    message.empty() ? fmt::format("status {}", status) : message);
  }

  Returned returned() override {
    std::vector<at::Tensor> tensors;
    tensors.reserve(results_.size());
    for (const auto& [view, owner] : results_) tensors.push_back(view.to_tensor(owner));
    if (is_list_) return tensors;
    return tensors.empty() ? Returned() : tensors.front();
  }

  Output output() override {
    if (is_list_) return NotATensor{"tuple", std::nullopt};
    if (results_.empty()) return NotATensor{"NoneType", std::nullopt};
    return results_.front().view.to_tensor(results_.front().owner);
  }

  void drop_output() override {
    results_.clear();
    is_list_ = false;
  }

 private:
  struct Allocation {
    at::Tensor tensor;
    KettleTensor view;
  };

  struct Result {
    AbiView view;
    /// Undefined where the memory is the submission's own.
    at::Tensor owner;
  };

  /// Null for the default queue, which only a board that captures graphs leaves.
  void* current_queue() const {
    if (!device_.is_cuda()) return nullptr;
    return at::accelerator::getCurrentStream(device_.index()).native_handle();
  }

  /// Runs a service for the library. An exception waits here until the library has returned.
  template <typename Result, typename Service>
  static Result serve(KettleCall* call, Result on_failure, const Service& service) noexcept {
    auto& self = *static_cast<Library*>(call->host);
    try {
      return service(self);
    } catch (...) {
      if (!self.host_error_) self.host_error_ = std::current_exception();
      return on_failure;
    }
  }

  static const KettleTensor* on_allocate(KettleCall* call, KettleDType dtype, std::int32_t ndim,
                                         const std::int64_t* shape) {
    return serve<const KettleTensor*>(call, nullptr, [&](Library& self) {
      if (ndim < 0) throw UserError(ExitCode::Error, "allocate(): ndim is negative");
      const at::Tensor tensor = at::empty(at::IntArrayRef(shape, ndim),
                                          at::device(self.device_).dtype(to_scalar_type(dtype)));
      self.allocations_.push_back({tensor, to_abi(tensor)});
      return &self.allocations_.back().view;
    });
  }

  static void* on_scratch(KettleCall* call, std::uint32_t slot, std::uint64_t bytes) {
    return serve<void*>(call, nullptr, [&](Library& self) {
      const auto size = static_cast<std::int64_t>(std::clamp<std::uint64_t>(bytes, 1, INT64_MAX));
      at::Tensor& block = self.scratch_[slot];
      if (!block.defined() || block.numel() < size) {
        block.reset();
        block = at::zeros({size}, at::device(self.device_).dtype(at::kByte));
      }
      return block.data_ptr();
    });
  }

  static std::int32_t set_results(KettleCall* call, const KettleTensor* views, std::int32_t count,
                                  bool is_list) {
    return serve<std::int32_t>(call, KETTLE_ERROR, [&](Library& self) {
      if (count < 0) throw UserError(ExitCode::Error, "the returned list has a negative length");
      if (!views && count > 0) throw UserError(ExitCode::Error, "the returned tensor is null");
      self.drop_output();
      self.is_list_ = is_list;
      for (const KettleTensor& described : std::span(views, count)) {
        const AbiView view(described);
        self.results_.push_back({view, self.find_owner(view)});
      }
      return KETTLE_OK;
    });
  }

  static std::int32_t on_return_tensor(KettleCall* call, const KettleTensor* view) {
    return set_results(call, view, 1, /*is_list=*/false);
  }

  static std::int32_t on_return_list(KettleCall* call, const KettleTensor* views,
                                     std::int32_t count) {
    return set_results(call, views, count, /*is_list=*/true);
  }

  static void on_set_error(KettleCall* call, const char* message) {
    serve(call, false, [&](Library& self) {
      if (message && self.message_.empty()) self.message_ = message;
      return true;
    });
  }

  at::Tensor find_owner(const AbiView& view) const {
    for (const Operand& operand : operands_) {
      const auto* input = std::get_if<at::Tensor>(&operand);
      if (input && view.starts_in(*input)) return *input;
    }
    for (const Allocation& allocation : allocations_) {
      if (view.starts_in(allocation.tensor)) return allocation.tensor;
    }
    for (const auto& [slot, block] : scratch_) {
      if (block.defined() && view.starts_in(block)) return block;
    }
    return {};
  }

  std::string library_;
  at::Device device_;
  const KettleSubmission* entry_ = nullptr;

  std::vector<Operand> operands_;
  std::vector<KettleArgument> arguments_;
  std::vector<const KettleArgument*> argument_pointers_;
  std::map<std::uint32_t, at::Tensor> scratch_;

  // Of the call in progress.
  std::list<Allocation> allocations_;
  std::exception_ptr host_error_;
  std::string message_;

  std::vector<Result> results_;
  bool is_list_ = false;
};

}  // namespace

std::unique_ptr<NativeSubmission> make_native_submission(std::string library, at::Device device) {
  return std::make_unique<Library>(std::move(library), device);
}

}  // namespace kettle
