#include "support/files.h"

#include <csignal>

#include "helpers.h"
#include "process/child.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

TEST(Files, OneFileHasManyNames) {
  const TemporaryFolder folder;
  const fs::path& at = folder.path();
  write_file(at / "file", "text");
  fs::create_hard_link(at / "file", at / "hard");
  fs::create_symlink("file", at / "soft");
  fs::create_symlink("new", at / "broken");
  fs::create_directory_symlink(at, at / "here");
  for (const char* name : {"hard", "soft", "here/./file"})
    EXPECT_TRUE(is_same_file(at / name, at / "file")) << name;
  EXPECT_TRUE(is_same_file(at / "here/broken", at / "new"));
  EXPECT_FALSE(is_same_file(at / "new", at / "other"));
  EXPECT_FALSE(is_same_file(at / "new", at / "file"));
  EXPECT_FALSE(create_file(at / "broken", "text"));
}

TEST(Files, AReplacedFileKeepsItsPermissions) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "file";
  write_file(file, "old");
  fs::permissions(file, fs::perms::owner_all);
  replace_file(file, "new");
  EXPECT_EQ(read_file(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
}

TEST(TemporaryFolder, OnlyThatOfAKilledProcessIsAbandoned) {
  const TemporaryFolder parent;
  const auto count = [&] { return std::distance(fs::directory_iterator(parent.path()), {}); };
  Child::fork([&] {
    const TemporaryFolder doomed(parent.path());
    write_file(doomed.path() / "file", "text");
    return raise(SIGKILL);
  })->wait(Deadline(30));
  const TemporaryFolder in_use(parent.path());
  fs::create_directory(parent.path() / "kettle-backup");
  ASSERT_EQ(count(), 3);

  TemporaryFolder::remove_abandoned(parent.path());
  EXPECT_EQ(count(), 2);
  EXPECT_TRUE(fs::exists(in_use.path()));
  EXPECT_TRUE(fs::exists(parent.path() / "kettle-backup"));
}

}  // namespace
}  // namespace kettle
