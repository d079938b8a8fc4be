#include "worker/hosts/host.h"

#include <c10/util/Exception.h>

#include "process/keeper.h"
#include "support/text.h"
#include "worker/hosts/server.h"
#include "worker/hosts/worker.h"
#include "worker/tasks/task.h"

namespace kettle {
namespace {

/// The first line only: torch goes on with advice on debugging torch itself.
record::Done from_torch(ExitCode code, std::string_view python_type, const c10::Error& error) {
  const std::string_view text = error.what_without_backtrace();
  return {code, fmt::format("{}: {}", python_type, text.substr(0, text.find('\n')))};
}

}  // namespace

std::unique_ptr<Task> Host::make_python_task(const Job& /*job*/) {
  throw std::logic_error("a task's own reference needs the Python host");
}

void run_host(Host& host, const std::vector<std::string>& arguments) {
  if (arguments.empty()) run_cold_worker(host);
  if (arguments.front() == "alone") run_lone_worker(host, arguments.at(1));
  const ServerOptions options = {.socket = arguments.at(1),
                                 .idle_seconds = std::stod(arguments.at(2)),
                                 .gpu_lock = arguments.size() > 3 ? arguments[3] : ""};
  serve(host, Fd(child_channel_fd), options);
  _exit(0);
}

record::Done explain_native_exception(ExitCode on_cuda_error) {
  try {
    throw;
  } catch (const UserError& error) {
    return {error.code(), error.what()};
  } catch (const c10::AcceleratorError& error) {
    return from_torch(on_cuda_error, "torch.AcceleratorError", error);
  } catch (const c10::OutOfMemoryError& error) {
    return from_torch(on_cuda_error, "torch.OutOfMemoryError", error);
  } catch (const c10::IndexError& error) {
    return from_torch(ExitCode::Error, "IndexError", error);
  } catch (const c10::Error& error) {
    // cuBLAS and cuDNN report an earlier kernel's fault as a plain error.
    const bool is_cuda = std::string_view(error.what_without_backtrace()).starts_with("CUDA error");
    return from_torch(is_cuda ? on_cuda_error : ExitCode::Error, "RuntimeError", error);
  } catch (const std::exception& error) {
    return {ExitCode::Error, error.what()};
  } catch (...) {
    return {ExitCode::Error, "an unknown exception"};
  }
}

}  // namespace kettle
