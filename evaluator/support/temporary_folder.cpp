#include "support/temporary_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <cstdlib>

#include "support/error.h"
#include "support/folders.h"

namespace kettle {
namespace {

constexpr std::string_view name_pattern = "kettle-XXXXXX";

/// Names the machine, since on a shared disk another machine's locks may not show.
std::string claim_name() {
  utsname machine = {};
  uname(&machine);
  return fmt::format(".kettle-temporary-on-{}", machine.nodename);
}

bool is_abandoned(const fs::path& folder) {
  const std::string name = folder.filename();
  struct stat status = {};
  if (name.size() != name_pattern.size() || !name.starts_with("kettle-") ||
      lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid()) {
    return false;
  }
  const Fd claim(open((folder / claim_name()).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
  return claim && flock(claim.get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  try {
    create_in(standard_parent());
  } catch (const std::system_error& error) {
    throw unusable_folder(standard_parent(), "temporary files", "TMPDIR", error.code());
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  create_in(parent);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);  // The claim goes last, in case of a kill meanwhile.
  fs::remove_all(path_.parent_path(), ignored);
}

void TemporaryFolder::create_in(const fs::path& parent) {
  const std::string action = "cannot create a folder in " + parent.string();
  std::string name = fs::absolute(parent) / name_pattern;
  checked(mkdtemp(name.data()) ? 0 : -1, action);
  const fs::path folder = name;
  path_ = folder / "files";

  // It gets its name only once it is locked. On a disk with no locks, it is never seen as
  // abandoned.
  const fs::path unlocked = folder / "claim";
  claim_ = Fd(checked(open(unlocked.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), action));
  if (flock(claim_.get(), LOCK_EX) == 0) fs::rename(unlocked, folder / claim_name());
  checked(mkdir(path_.c_str(), 0700), action);
}

void TemporaryFolder::remove_abandoned(const fs::path& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    if (is_abandoned(*entry)) fs::remove_all(*entry, error);
  }
}

fs::path TemporaryFolder::standard_parent() {
  return environment_variable("TMPDIR").value_or("/tmp");
}

}  // namespace kettle
