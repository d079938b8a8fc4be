#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "worker/harness/submission.h"

namespace kettle {

/// A shared library that implements `submission.h`. Its `load` opens the library.
class NativeSubmission : public Submission {
 public:
  using Operand = std::variant<at::Tensor, std::int64_t, double>;
  using Returned = std::variant<std::monostate, at::Tensor, std::vector<at::Tensor>>;

  // As `bind` and `output`, for boards that pass scalars or take several results.
  virtual void bind_operands(std::vector<Operand> operands) = 0;
  virtual Returned returned() = 0;
};

std::unique_ptr<NativeSubmission> make_native_submission(std::string library, at::Device device);

}  // namespace kettle
