#include "compile/build_cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "support/folders.h"

namespace kettle {
namespace {

constexpr const char* lock_name = ".lock";
constexpr std::int64_t default_mib = 2048;

/// Trimming lists them all, after each new build.
constexpr std::size_t max_entries = 500;

struct Listing {
  fs::path folder;
  fs::file_time_type last_used;
  std::uintmax_t bytes = 0;
};

/// Other runs add and remove files meanwhile, so errors are passed over.
std::vector<Listing> list_entries(const fs::path& cache) {
  std::vector<Listing> listings;
  std::error_code error;
  for (fs::directory_iterator entry(cache, error), end; entry != end; entry.increment(error)) {
    Listing listing = {*entry, fs::last_write_time(entry->path() / lock_name, error)};
    for (fs::directory_iterator file(*entry, error); file != end; file.increment(error)) {
      if (const std::uintmax_t size = file->file_size(error); !error) listing.bytes += size;
    }
    listings.push_back(std::move(listing));
  }
  return listings;
}

BuildCache::Usage total(const std::vector<Listing>& listings) {
  BuildCache::Usage usage = {listings.size(), 0};
  for (const Listing& listing : listings) usage.bytes += listing.bytes;
  return usage;
}

bool try_remove(const fs::path& entry) {
  try {
    FileLock lock(entry / lock_name);
    if (!lock.try_acquire(FileLock::Mode::Exclusive) || !lock.still_exists()) return false;
    // Moved aside first, so that nobody starts a new build in a half-deleted folder.
    const fs::path aside = entry.string() + ".evicted";
    fs::remove_all(aside);
    fs::rename(entry, aside);
    fs::remove_all(aside);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

BuildCache BuildCache::standard() {
  const auto mib = static_cast<std::uintmax_t>(environment_count("KETTLE_CACHE_MIB", default_mib));
  return {cache_folder() / "builds", {max_entries, mib << 20}};
}

BuildCache::Usage BuildCache::usage() const {
  return total(list_entries(folder_));
}

BuildCache::Entry BuildCache::open(const std::string& key) const {
  const fs::path folder = folder_ / key;
  while (true) {
    fs::create_directories(folder);
    try {
      FileLock lock(folder / lock_name);
      lock.acquire(FileLock::Mode::Exclusive);
      if (!lock.still_exists()) continue;
      futimens(lock.fd(), nullptr);
      return {folder, std::move(lock)};
    } catch (const std::system_error&) {
      if (fs::exists(folder)) throw;  // Otherwise it was evicted just now.
    }
  }
}

void BuildCache::trim() const {
  std::vector<Listing> listings = list_entries(folder_);
  std::ranges::sort(listings, {}, &Listing::last_used);
  Usage used = total(listings);
  for (const Listing& listing : listings) {
    if (used.entries <= limit_.entries && used.bytes <= limit_.bytes) return;
    if (try_remove(listing.folder)) used = {used.entries - 1, used.bytes - listing.bytes};
  }
}

}  // namespace kettle
