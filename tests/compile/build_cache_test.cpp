#include "compile/build_cache.h"

#include <chrono>

#include "helpers.h"

namespace kettle {
namespace {

class BuildCacheTest : public testing::Test {
 protected:
  /// Three entries of 100 bytes each, with "a" used longest ago.
  BuildCache filled(BuildCache::Usage limit) const {
    BuildCache cache(folder_.path(), limit);
    std::chrono::hours age(3);
    for (const char* key : {"a", "b", "c"}) {
      const BuildCache::Entry entry = cache.open(key);
      write_file(entry.folder / "library", std::string(100, 'x'));
      fs::last_write_time(entry.folder / ".lock", fs::file_time_type::clock::now() - age--);
    }
    return cache;
  }

  std::string kept() const {
    std::string keys;
    for (const char* key : {"a", "b", "c"}) keys += fs::exists(folder_.path() / key) ? key : "";
    return keys;
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(BuildCacheTest, DropsWhatWasUsedLongestAgo) {
  const BuildCache cache = filled({.entries = 10, .bytes = 250});
  cache.open("a");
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
  const BuildCache::Entry in_use = cache.open("b");
  cache.trim();
  EXPECT_EQ(kept(), "b");
}

}  // namespace
}  // namespace kettle
