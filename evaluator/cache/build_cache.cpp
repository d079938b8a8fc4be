#include "cache/build_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "support/digest.h"
#include "support/folders.h"

namespace kettle {
namespace {

constexpr const char* lock_name = ".lock";
constexpr std::int64_t default_mib = 2048;
constexpr std::int64_t default_inputs_mib = 8192;

/// Trimming lists them all, after each new build.
constexpr std::size_t max_entries = 500;

struct Listing {
  fs::path folder;
  fs::file_time_type last_used;
  std::uintmax_t bytes = 0;
};

/// An entry that is being removed has this after its key.
constexpr std::string_view evicted_ending = ".evicted";

/// Only a real folder with a key for its name and a lock inside is Kettle's.
bool is_entry(const fs::path& path) {
  std::error_code ignored;
  return is_digest(path.stem().native()) &&
         (!path.has_extension() || path.extension() == evicted_ending) &&
         fs::is_directory(fs::symlink_status(path, ignored)) &&
         fs::is_regular_file(path / lock_name, ignored);
}

/// Other runs add and remove files meanwhile, so errors are passed over.
std::vector<Listing> list_entries(const fs::path& cache) {
  std::vector<Listing> listings;
  std::error_code error;
  for (fs::directory_iterator entry(cache, error), end; entry != end; entry.increment(error)) {
    if (!is_entry(*entry)) continue;
    Listing listing = {*entry, fs::last_write_time(entry->path() / lock_name, error)};
    for (fs::recursive_directory_iterator file(*entry, error), last; file != last;
         file.increment(error)) {
      if (const std::uintmax_t size = file->file_size(error); !error) listing.bytes += size;
    }
    listings.push_back(std::move(listing));
  }
  return listings;
}

/// Links go, and what they point to stays.
void remove_all_but_the_lock(const fs::path& entry) {
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(entry), {})) {
    if (file.filename() != lock_name) fs::remove_all(file);
  }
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
    remove_all_but_the_lock(entry);
    // Moved aside, so that nobody starts a new build in it between the two last steps.
    const fs::path aside = fs::path(entry).replace_extension(evicted_ending);
    fs::rename(entry, aside);
    fs::remove_all(aside);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

void BuildCache::Entry::clear() const {
  remove_all_but_the_lock(folder);
}

BuildCache BuildCache::standard() {
  const auto mib = static_cast<std::uintmax_t>(environment_count("KETTLE_CACHE_MIB", default_mib));
  return {cache_folder() / "builds", {max_entries, mib << 20}};
}

BuildCache BuildCache::of_inputs() {
  const auto mib = environment_count("KETTLE_INPUTS_MIB", default_inputs_mib);
  return {cache_folder() / "inputs", {max_entries, static_cast<std::uintmax_t>(mib) << 20}};
}

BuildCache::Usage BuildCache::usage() const {
  return total(list_entries(folder_));
}

BuildCache::Entry BuildCache::open(const std::string& key) const {
  const fs::path folder = folder_ / key;
  constexpr int max_vanishings = 10;
  for (int vanishings = 0;;) {
    try {
      fs::create_directories(folder);
      FileLock lock(folder / lock_name);
      lock.acquire(FileLock::Mode::Exclusive);
      if (!lock.still_exists()) continue;
      futimens(lock.fd(), nullptr);
      return {folder, std::move(lock)};
    } catch (const std::system_error& error) {
      const bool was_evicted_just_now =
          error.code() == std::errc::no_such_file_or_directory && ++vanishings < max_vanishings;
      if (was_evicted_just_now) continue;
      throw unusable_folder(folder_, "Kettle's builds", "KETTLE_CACHE_DIR", error.code());
    }
  }
}

void BuildCache::mark_used(const std::string& key) const {
  utimensat(AT_FDCWD, (folder_ / key / lock_name).c_str(), nullptr, 0);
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
