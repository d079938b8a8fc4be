#pragma once

#include "boards/task_spec.h"
#include "driver/build/local_files.h"
#include "driver/plan/request.h"
#include "result/result.h"

namespace kettle {

/// Adds what the upload rules find, and what the board's machine lacks. A file that the board could
/// not import gets its outcome. Returns the GPU that it is for. Needs neither torch nor a GPU.
/// Throws a `UserError` for an unknown board, after adding all that it can.
std::string apply_upload_rules(const Request& request, const std::string& bytes, Result& result);

/// Of those, what concerns a native source's system headers and libraries.
void check_native_dependencies(const LocalFiles& local, const TaskSpec& task,
                               const std::string& gpu, Result& result);

/// Adds what KernelGuard finds, or that it could not be asked.
void ask_kernel_guard(std::string_view bytes, Result& result);

}  // namespace kettle
