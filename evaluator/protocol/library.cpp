#include "protocol/library.h"

#include <dlfcn.h>

#include "support/error.h"
#include "support/text.h"

namespace kettle {

const KettleSubmission& load_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    throw UserError(ExitCode::Error, "cannot load the library: {}",
                    replace_all(dlerror(), path + ": ", ""));
  }
  const auto* entry = static_cast<const KettleSubmission*>(dlsym(library, "kettle_submission"));
  if (!entry) {
    throw UserError(ExitCode::Error,
                    "no entry point: it does not export kettle_submission. "
                    "End the source with KETTLE_SUBMISSION(custom_kernel)");
  }
  if (entry->abi_version != KETTLE_ABI_VERSION) {
    throw UserError(ExitCode::Error,
                    "it was built for ABI version {}, and this Kettle has version {}. "
                    "Rebuild it with this Kettle's submission.h",
                    entry->abi_version, KETTLE_ABI_VERSION);
  }
  if (entry->size < offsetof(KettleSubmission, run) + sizeof entry->run || !entry->run ||
      (entry->device_type != KETTLE_CPU && entry->device_type != KETTLE_CUDA)) {
    throw UserError(ExitCode::Error,
                    "its kettle_submission lacks a valid size, device or function");
  }
  return *entry;
}

}  // namespace kettle
