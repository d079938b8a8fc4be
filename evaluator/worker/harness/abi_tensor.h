#pragma once

#include <span>

#include <ATen/core/Tensor.h>
#include <kettle/submission.h>

namespace kettle {

/// Valid while `tensor` lives unchanged.
KettleTensor to_abi(const at::Tensor& tensor);

at::ScalarType to_scalar_type(KettleDType dtype);

/// A submission's description of a tensor, checked and copied out of its memory.
class AbiView {
 public:
  explicit AbiView(const KettleTensor& view);

  /// Whether the view starts inside `tensor`'s storage.
  bool starts_in(const at::Tensor& tensor) const;

  /// The view as a tensor that keeps `owner` alive and must fit inside it. Without an owner, the
  /// memory is the submission's own.
  at::Tensor to_tensor(const at::Tensor& owner) const;

 private:
  char* data_;
  at::TensorOptions options_;
  at::DimVector shape_;
  at::DimVector strides_;
};

}  // namespace kettle
