#include "driver/tune/journal_folder.h"

#include <algorithm>
#include <fstream>
#include <vector>

#include "support/digest.h"

namespace kettle {
namespace {

bool is_kettles(const fs::path& path) {
  if (path.extension() != ".jsonl" || !is_digest(path.stem().native()) ||
      !fs::is_regular_file(fs::symlink_status(path)))
    return false;
  std::string header(128, '\0');
  std::ifstream(path).read(header.data(), std::ssize(header));
  return header.starts_with("{\"kettle_sweep\":") && header.find(path.stem()) != header.npos;
}

void evict(const fs::path& folder, const fs::path& kept, BuildCache::Usage limit) {
  std::vector<fs::path> journals(fs::directory_iterator(folder), {});
  std::erase_if(journals, [&](const fs::path& path) { return path == kept || !is_kettles(path); });
  std::ranges::sort(journals, std::greater(),
                    [](const fs::path& path) { return fs::last_write_time(path); });
  BuildCache::Usage used = {.entries = 1};
  for (const fs::path& journal : journals) {
    used = {used.entries + 1, used.bytes + fs::file_size(journal)};
    if (used.entries <= limit.entries && used.bytes <= limit.bytes) continue;
    fs::remove_all(folder_beside(journal));
    fs::remove(journal);
  }
}

}  // namespace

JournalFolder::JournalFolder(const fs::path& folder, const std::string& subject,
                             BuildCache::Usage limit)
    : journal_(folder / (subject + ".jsonl")), lock_(folder / ".lock") {
  if (lock_.try_acquire(FileLock::Mode::Exclusive)) evict(folder, journal_, limit);
  lock_.acquire(FileLock::Mode::Shared);
  std::error_code if_missing;
  fs::last_write_time(journal_, fs::file_time_type::clock::now(), if_missing);
}

}  // namespace kettle
