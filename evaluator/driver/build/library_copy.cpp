#include "driver/build/library_copy.h"

#include <sys/mman.h>

#include "support/error.h"

namespace kettle {

LibraryCopy::LibraryCopy(const Source& library) : library_(library) {
  for (const char* sign : {"$ORIGIN", "${ORIGIN}", "dladdr"}) {
    if (library.bytes->find(sign) != std::string::npos) return;
  }
  const std::string action = "cannot copy " + library.path.string();
  copy_ = Fd(checked(memfd_create("submission.so", MFD_CLOEXEC), action));
  write_all(copy_.get(), *library.bytes, action);
}

fs::path LibraryCopy::path() const {
  if (copy_) return copy_.path();
  if (try_read_file(library_.path) != *library_.bytes) {
    throw UserError(ExitCode::Usage, "{} changed during the run: run it again",
                    library_.path.string());
  }
  return library_.absolute_path();
}

}  // namespace kettle
