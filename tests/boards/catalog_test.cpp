#include "boards/catalog.h"

#include "helpers.h"
#include "support/digest.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

TEST(Catalog, HasTheEightBoards) {
  const Catalog catalog(task_specs_folder(), {});
  ASSERT_EQ(catalog.names().size(), 8U);
  for (const std::string& name : catalog.names()) {
    const Board board = catalog.find(name);
    EXPECT_TRUE(board.runs_natively());
    EXPECT_EQ(board.spec.name, name);
    EXPECT_EQ(board.spec.ranked_timeout, 420);
  }
  EXPECT_THAT(catalog.find("vectorsum_v2").spec.cases(Phase::Leaderboard),
              testing::ElementsAre("size: 52428800; seed: 12345"));
  EXPECT_THAT([&] { catalog.find("histogam"); }, fails_with(ExitCode::Usage, "'histogram_v2'?"));
}

/// A checkout with one task, and specs that recognise that task's files.
class CheckoutTest : public testing::Test {
 protected:
  CheckoutTest() {
    fs::create_directories(task());
    write_file(task() / "../round.yaml",
               "problems: [{name: sort_v2, directory: sort, gpus: [L4]}]");
    write_file(task() / "eval.py", "evaluate()\n");
    write_file(task() / "reference.py", "sort()\n");
    write_task("{size: 5, seed: 6}");

    fs::copy(task_specs_folder(), specs(), fs::copy_options::recursive);
    set_value(specs() / "dialects/pmpp2.yml", "script_digest", digest("evaluate()\n"));
    set_value(specs() / "sort_v2/task.yml", "upstream_digest",
              upstream_digest(load_task_spec(task())));
  }

  void write_task(const std::string& test_case) const {
    write_file(task() / "task.yml", R"(files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: eval.py, source: eval.py}
  - {name: reference.py, source: reference.py}
config: {main: eval.py}
benchmarks: [{size: 7, seed: 8}]
tests: [)" + test_case + "]");
  }

  static void set_value(const fs::path& file, const std::string& key, const std::string& value) {
    write_file(file, replace_all(read_file(file), key + ":", key + ": " + value + " #"));
  }

  Board find() const { return Catalog(specs(), folder_.path()).find("sort_v2"); }
  fs::path task() const { return folder_.path() / "problems/sort"; }
  fs::path specs() const { return folder_.path() / "specs"; }

 private:
  TemporaryFolder folder_;
};

TEST_F(CheckoutTest, KnownFilesRunNativelyWithTheCheckoutsCases) {
  write_file(task() / "reference.py", "sort()\r\n");
  EXPECT_TRUE(find().runs_natively());
  EXPECT_EQ(find().spec.tests[0].text, "size: 5; seed: 6");
  EXPECT_THAT(find().spec.gpus, testing::ElementsAre("L4"));
  EXPECT_EQ(Catalog(specs(), {}).load(task()).name, "sort_v2");
}

TEST_F(CheckoutTest, AChangedReferenceRunsInPlaceOfTheBuiltInOne) {
  EXPECT_FALSE(find().has_python_task());
  EXPECT_EQ(find().changed_parts, "cases");
  write_file(task() / "reference.py", "sort(descending=True)\n");
  EXPECT_TRUE(find().has_python_task());
  EXPECT_EQ(find().changed_parts, "Python files");
}

TEST_F(CheckoutTest, AChangedScriptHasNoDialect) {
  write_file(task() / "eval.py", "evaluate(twice=True)\n");
  EXPECT_FALSE(find().dialect);
  EXPECT_FALSE(find().runs_natively());
}

TEST_F(CheckoutTest, AScriptWithTheSameSyntaxKeepsItsDialect) {
  write_file(task() / "eval.py", "evaluate( )  # Laid out anew.\n");
  set_value(specs() / "dialects/pmpp2.yml", "syntax_digest", "known");
  const auto find_if_digest_is = [&](const char* digest) {
    const auto digest_syntax = [=](const fs::path&) { return digest; };
    return Catalog(specs(), task().parent_path(), digest_syntax).find("sort_v2");
  };
  EXPECT_TRUE(find_if_digest_is("known").spec.built_in);
  EXPECT_FALSE(find_if_digest_is("other").dialect);
}

TEST(Board, ClosesAtItsDeadlineInUtc) {
  const auto is_closed = [](const char* deadline) {
    constexpr std::time_t eight_on_2_january_2026 = 1'767'340'800;
    return Board{.deadline = deadline}.is_closed(
        std::chrono::system_clock::from_time_t(eight_on_2_january_2026));
  };
  EXPECT_TRUE(is_closed("2026-01-02 7:59"));
  EXPECT_TRUE(is_closed("2026-01-02"));
  EXPECT_FALSE(is_closed("2026-01-02 08:01"));
  EXPECT_FALSE(is_closed("2025-01-02 soon"));
  EXPECT_FALSE(is_closed(""));
}

TEST_F(CheckoutTest, ACaseThatTheDialectCannotReadGetsItsLine) {
  write_task("{size: 1.5}");
  EXPECT_THAT([&] { find(); }, fails_with(ExitCode::BadSpec, "task.yml:7: invalid case"));
}

TEST_F(CheckoutTest, AFolderThatIsNoCheckoutIsRefused) {
  EXPECT_THAT([&] { Catalog(specs(), task()); },
              fails_with(ExitCode::Usage, "no competition files"));
}

}  // namespace
}  // namespace kettle
