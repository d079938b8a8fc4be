#include "cache/build_cache.h"

#include <chrono>

#include "helpers.h"
#include "support/digest.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

class BuildCacheTest : public testing::Test {
 protected:
  /// Three entries of 100 bytes each, with "a" used longest ago.
  BuildCache filled(BuildCache::Usage limit) const {
    BuildCache cache(folder_.path(), limit);
    std::chrono::hours age(3);
    for (const char* key : {"a", "b", "c"}) {
      const BuildCache::Entry entry = cache.open(digest(key));
      fs::create_directory(entry.folder / "inner");
      write_file(entry.folder / "inner/library", std::string(100, 'x'));
      fs::last_write_time(entry.folder / ".lock", fs::file_time_type::clock::now() - age--);
    }
    return cache;
  }

  std::string kept() const {
    std::string keys;
    for (const char* key : {"a", "b", "c"})
      keys += fs::exists(folder_.path() / digest(key)) ? key : "";
    return keys;
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(BuildCacheTest, DropsWhatWasUsedLongestAgo) {
  const BuildCache cache = filled({.entries = 10, .bytes = 250});
  cache.open(digest("a"));
  cache.trim();
  EXPECT_EQ(kept(), "ac");
  EXPECT_EQ(cache.usage().bytes, 200U);
}

TEST_F(BuildCacheTest, BoundsTheNumberOfEntries) {
  filled({.entries = 1, .bytes = 1000}).trim();
  EXPECT_EQ(kept(), "c");
}

TEST_F(BuildCacheTest, LeavesAnEntryThatIsInUse) {
  const BuildCache cache = filled({.entries = 0, .bytes = 0});
  const BuildCache::Entry in_use = cache.open(digest("b"));
  cache.trim();
  EXPECT_EQ(kept(), "b");
}

TEST_F(BuildCacheTest, LeavesWhatItDidNotMake) {
  const BuildCache cache = filled({.entries = 0, .bytes = 0});
  const TemporaryFolder elsewhere;
  const std::vector<fs::path> theirs = {cache.folder() / "my-project/.lock",
                                        cache.folder() / digest("a commit") / "kernel.cu",
                                        cache.folder() / "notes.txt", elsewhere.path() / ".lock"};
  for (const fs::path& file : theirs) {
    fs::create_directories(file.parent_path());
    write_file(file, "mine");
  }
  fs::create_directory_symlink(elsewhere.path(), cache.folder() / digest("link"));
  fs::create_directory_symlink(elsewhere.path(), cache.folder() / digest("a") / "sources");
  cache.trim();
  EXPECT_EQ(kept(), "");
  for (const fs::path& file : theirs) EXPECT_EQ(try_read_file(file), "mine") << file;
}

}  // namespace
}  // namespace kettle
