#pragma once

#include "driver/plan/request.h"
#include "result/result.h"

namespace kettle {

/// Adds what the upload rules find. Needs neither torch nor a GPU. Throws a `UserError` for an
/// unknown board, after adding all that it can.
void apply_upload_rules(const Request& request, const std::string& bytes, Result& result);

/// Adds what KernelGuard finds, or that it could not be asked.
void ask_kernel_guard(std::string_view bytes, Result& result);

}  // namespace kettle
