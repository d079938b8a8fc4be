#include "driver/tune/journal.h"

#include "driver/tune/journal_folder.h"
#include "driver/tune/points.h"
#include "helpers.h"
#include "support/digest.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

TEST(Journal, ACutAtAnyByteLosesOnlyThatLine) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  Journal(path, "s").add(point("1", 10, 10), {});
  const std::size_t whole = fs::file_size(path);
  Journal(path, "s").add(point("2", 20, 10), {});
  const std::string text = read_file(path);
  for (std::size_t size = whole; size < text.size() - 1; size += 7) {
    write_file(path, text.substr(0, size));
    Journal(path, "s").add(point("3", 30, 10), {});
    const Journal reopened(path, "s");
    EXPECT_EQ(reopened.points().size(), 2U);
    EXPECT_EQ(reopened.points().at({{"N", "3"}}).score_ns, 30);
    EXPECT_TRUE(read_file(path).starts_with(text.substr(0, size)));
  }
}

TEST(Journal, AnotherFileIsRefusedAndLeftAlone) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  for (const auto& [text, words] : {std::pair("import torch", "not a sweep's"),
                                    {R"({"kettle_sweep":2})", "newer"},
                                    {R"({"kettle_sweep":"1"})", "not a number"},
                                    {R"({"kettle_sweep":1,)", "cut short"},
                                    {R"({"kettle_sweep":1,"subject":"t"})", "another source"}}) {
    write_file(path, text);
    EXPECT_THAT([&] { Journal(path, "s"); }, fails_with(ExitCode::Usage, words));
    EXPECT_EQ(read_file(path), text);
  }
}

TEST(Journal, OnlyTheBoardsOwnVerdictsOutliveARun) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  Journal journal(path, "s");
  for (const ExitCode code : {ExitCode::Pass, ExitCode::WrongResult, ExitCode::Timeout,
                              ExitCode::Error, ExitCode::CudaError, ExitCode::Usage}) {
    Point ended = point(std::to_string(static_cast<int>(code)).c_str(), 10, 10);
    ended.outcome.code = code;
    journal.add(ended, {});
  }
  EXPECT_EQ(journal.points().size(), 6U);
  EXPECT_FALSE(journal.set_aside_what_is_stale());
  EXPECT_THAT(Journal(path, "s").points(),
              testing::ElementsAre(testing::Key(Parameters{{"N", "0"}}),
                                   testing::Key(Parameters{{"N", "112"}})));
}

TEST(Journal, NothingOutlivesAChangeToAFileThatAPointRead) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  const fs::path module = folder.path() / "helper.py";
  write_file(module, "one");
  Journal journal(path, "s");
  journal.add(point("1", 10, 10), {{module, digest("one")}});
  EXPECT_FALSE(journal.set_aside_what_is_stale());

  journal.add(point("2", 10, 10), {{module, digest("saved, and then put back")}});
  EXPECT_EQ(journal.set_aside_what_is_stale(), module);
  journal.add(point("3", 10, 10), {{module, digest("one")}});
  EXPECT_EQ(Journal(path, "s").points().size(), 1U);

  write_file(module, "two");
  EXPECT_EQ(journal.set_aside_what_is_stale(), module);
  EXPECT_TRUE(Journal(path, "s").points().empty());
}

TEST(Journal, ALineThatNoSweepWroteIsPassedOver) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  Journal(path, "s").add(point("1", -5, 10), {});
  write_file(path, read_file(path) + R"({"finals":)" + std::string(200'000, '[') +
                       std::string(200'000, ']') + "}\r\n");
  Journal journal(path, "s");
  journal.add(point("2", 10, 10), {});
  EXPECT_EQ(journal.points().size(), 1U);
}

TEST(JournalFolder, EvictsItsOwnOldestAndNothingElse) {
  const TemporaryFolder folder;
  const auto path_of = [&](const char* name) { return folder.path() / (digest(name) + ".jsonl"); };
  std::chrono::hours age(9);
  for (const char* name : {"resumed", "old", "new"}) {
    const Journal journal(path_of(name), digest(name));
    fs::last_write_time(path_of(name), fs::file_time_type::clock::now() - age--);
  }
  const Journal named(folder.path() / "mine.jsonl", "s");
  write_file(path_of("not a journal"), "notes");

  const JournalFolder in_use(folder.path(), digest("resumed"), {.entries = 2, .bytes = 1000});
  const JournalFolder meanwhile(folder.path(), digest("other"), {});
  EXPECT_FALSE(fs::exists(path_of("old")));
  for (const fs::path& kept :
       {path_of("resumed"), path_of("new"), named.path(), path_of("not a journal")}) {
    EXPECT_TRUE(fs::exists(kept)) << kept;
  }
}

}  // namespace
}  // namespace kettle
