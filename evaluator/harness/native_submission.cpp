#include "harness/native_submission.h"

#include <exception>
#include <list>
#include <map>

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "harness/abi_tensor.h"
#include "spec/library.h"
#include "support/error.h"

namespace kettle {
namespace {

class NativeSubmission final : public Submission {
 public:
  NativeSubmission(std::string library, at::Device device)
      : library_(std::move(library)), device_(device) {}

  void load() override { entry_ = &load_library(library_); }

  void bind(const Inputs& inputs) override {
    inputs_ = inputs;
    arguments_.clear();
    argument_pointers_.clear();
    for (const at::Tensor& input : inputs_) {
      arguments_.push_back({sizeof(KettleArgument), KETTLE_TENSOR, to_abi(input), 0, 0});
    }
    for (const KettleArgument& argument : arguments_) argument_pointers_.push_back(&argument);
  }

  void call() override {
    drop_output();
    KettleCall call = {.size = sizeof(KettleCall),
                       .argument_count = static_cast<std::int32_t>(arguments_.size()),
                       .arguments = argument_pointers_.data(),
                       .queue = nullptr,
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

  Output output() override {
    if (returned_list_) return NotATensor{"list", std::nullopt};
    if (!returned_) return NotATensor{"NoneType", std::nullopt};
    return returned_->to_tensor(returned_owner_);
  }

  void drop_output() override {
    returned_.reset();
    returned_owner_.reset();
    returned_list_ = false;
  }

 private:
  struct Allocation {
    at::Tensor tensor;
    KettleTensor view;
  };

  /// Runs a service for the library. An exception waits here until the library has returned.
  template <typename Result, typename Service>
  static Result serve(KettleCall* call, Result on_failure, const Service& service) noexcept {
    auto& self = *static_cast<NativeSubmission*>(call->host);
    try {
      return service(self);
    } catch (...) {
      if (!self.host_error_) self.host_error_ = std::current_exception();
      return on_failure;
    }
  }

  static const KettleTensor* on_allocate(KettleCall* call, KettleDType dtype, std::int32_t ndim,
                                         const std::int64_t* shape) {
    return serve<const KettleTensor*>(call, nullptr, [&](NativeSubmission& self) {
      if (ndim < 0) throw UserError(ExitCode::Error, "allocate(): ndim is negative");
      const at::Tensor tensor = at::empty(at::IntArrayRef(shape, ndim),
                                          at::device(self.device_).dtype(to_scalar_type(dtype)));
      self.allocations_.push_back({tensor, to_abi(tensor)});
      return &self.allocations_.back().view;
    });
  }

  static void* on_scratch(KettleCall* call, std::uint32_t slot, std::uint64_t bytes) {
    return serve<void*>(call, nullptr, [&](NativeSubmission& self) {
      const auto size = static_cast<std::int64_t>(std::clamp<std::uint64_t>(bytes, 1, INT64_MAX));
      at::Tensor& block = self.scratch_[slot];
      if (!block.defined() || block.numel() < size) {
        block.reset();
        block = at::zeros({size}, at::device(self.device_).dtype(at::kByte));
      }
      return block.data_ptr();
    });
  }

  static std::int32_t on_return_tensor(KettleCall* call, const KettleTensor* view) {
    return serve<std::int32_t>(call, KETTLE_ERROR, [&](NativeSubmission& self) {
      if (!view) throw UserError(ExitCode::Error, "the returned tensor is null");
      self.drop_output();
      self.returned_owner_ = self.find_owner(self.returned_.emplace(*view));
      return KETTLE_OK;
    });
  }

  // No built-in board takes a list, so its checker needs to know only that it got one.
  static std::int32_t on_return_list(KettleCall* call, const KettleTensor* /*views*/,
                                     std::int32_t /*count*/) {
    static_cast<NativeSubmission*>(call->host)->returned_list_ = true;
    return KETTLE_OK;
  }

  static void on_set_error(KettleCall* call, const char* message) {
    serve(call, false, [&](NativeSubmission& self) {
      if (message && self.message_.empty()) self.message_ = message;
      return true;
    });
  }

  at::Tensor find_owner(const AbiView& view) const {
    for (const at::Tensor& input : inputs_) {
      if (view.starts_in(input)) return input;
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

  Inputs inputs_;
  std::vector<KettleArgument> arguments_;
  std::vector<const KettleArgument*> argument_pointers_;
  std::map<std::uint32_t, at::Tensor> scratch_;

  // Of the call in progress.
  std::list<Allocation> allocations_;
  std::exception_ptr host_error_;
  std::string message_;

  std::optional<AbiView> returned_;
  at::Tensor returned_owner_;
  bool returned_list_ = false;
};

}  // namespace

std::unique_ptr<Submission> make_native_submission(std::string library, at::Device device) {
  return std::make_unique<NativeSubmission>(std::move(library), device);
}

}  // namespace kettle
