#include "boards/task_spec.h"

#include "helpers.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

using testing::ElementsAre;

constexpr const char* clean = R"(files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: eval.py, source: eval.py}
config: {main: eval.py}
tests:
  - {"size": 16, "seed": 1}
benchmarks:
  - {size: 100, seed: 2}
  - {size: 1000, seed: 3}
ranked_timeout: 420
)";

class TaskSpecTest : public testing::Test {
 protected:
  TaskSpec load(const std::string& text) const {
    write_file(folder_.path() / "eval.py", "");
    write_file(folder_.path() / "task.yml", text);
    return load_task_spec(folder_.path());
  }

  TaskSpec load_with(const std::string& from, const std::string& to) const {
    return load(replace_all(clean, from, to));
  }

  void expect_refusal(const std::string& text, const std::string& words) const {
    EXPECT_THAT([&] { load(text); }, fails_with(ExitCode::BadSpec, words));
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(TaskSpecTest, GivesEachPhaseItsCasesAndTimeout) {
  const TaskSpec spec = load(clean);
  EXPECT_THAT(spec.cases(Phase::Test), ElementsAre("size: 16; seed: 1"));
  EXPECT_THAT(spec.cases(Phase::Leaderboard), ElementsAre("size: 1000; seed: 3"));
  EXPECT_EQ(spec.cases(Phase::Leaderboard, /*all_cases=*/true).size(), 2U);
  EXPECT_EQ(load(std::string(clean) + "ranking_by: geom").cases(Phase::Benchmark).size(), 2U);
  EXPECT_EQ(spec.timeout(Phase::Benchmark), 180);
  EXPECT_EQ(spec.timeout(Phase::Leaderboard), 420);
}

TEST_F(TaskSpecTest, ReadsTheSameHoweverItWasSaved) {
  const std::string first_case = R"({"size": 16, "seed": 1})";
  for (const TaskSpec& spec :
       {load_with("\n", "\r\n"), load_with("\n", "\r"), load("\xEF\xBB\xBF" + std::string(clean)),
        load("---\n# é\nunknown: [1]\n" + std::string(clean) + "...\n"), load_with("420", "'420'"),
        load_with("16", "\"16\""), load_with("16", "0x10"), load_with("16", "1_6"),
        load_with(first_case, "size: 16\n    seed: 1"),
        load("base: &b {size: 16, seed: 9}\n" +
             replace_all(clean, first_case, "{<<: *b, seed: 1}"))}) {
    EXPECT_THAT(spec.cases(Phase::Test), ElementsAre("size: 16; seed: 1"));
    EXPECT_EQ(spec.ranked_timeout, 420);
  }
}

TEST_F(TaskSpecTest, PrintsValuesAsTheServerDoes) {
  EXPECT_THAT(load_with(R"("size": 16)", "m: [1,2], bias: false, kind: 'no'").cases(Phase::Test),
              ElementsAre("m: [1, 2]; bias: False; kind: no; seed: 1"));
}

TEST_F(TaskSpecTest, NamesTheLineOfAMistake) {
  expect_refusal(replace_all(clean, "420", "soon"), "task.yml:10: expected a number above zero");
  expect_refusal(replace_all(clean, "size: 100,", "size: ,"), "task.yml:8: a value is missing");
  expect_refusal(replace_all(clean, "{size: 100, seed: 2}", "7"),
                 "task.yml:8: expected 'key: value'");
  expect_refusal(replace_all(clean, "source: eval.py", "source: no.py"),
                 "task.yml:3: there is no file");
  expect_refusal(replace_all(clean, "main: eval.py", "main: no.py"),
                 "task.yml:4: 'no.py' is not one");
  expect_refusal(replace_all(clean, "seed: 2}", "seed: 2]"), "task.yml:8: not valid YAML");
  expect_refusal(std::string(clean) + "ranking_by: best", "task.yml:11: ranking_by must be");
  expect_refusal(std::string(clean) + "lang: cu", "task.yml:11: tasks with 'lang: cu' are not");
  expect_refusal(std::string(clean) + "---\na: 1", "task.yml:12: a second document");
  expect_refusal(std::string(clean) + "kettle: {format: 2}",
                 "task.yml:11: this Kettle reads format 1");
  expect_refusal(replace_all(clean, "tests", "tasks"), "'tests' is missing");
  expect_refusal(replace_all(clean, "  - {size: 100,", "\t- {size: 100,"),
                 "Line 8 is indented with a tab");
  expect_refusal(std::string("```yaml\n") + clean, "Line 1 has a Markdown fence");
  expect_refusal("a:\u00A01\nb: 2", "Line 1 has a no-break space");
  expect_refusal("description: 5\u00A0ms\ntests: {a: 1]", ":2: not valid YAML: illegal flow end");
  expect_refusal("", "task.yml:1: expected 'key: value'");
}

TEST_F(TaskSpecTest, KeepsFilesInsideTheWorkFolder) {
  for (const char* name : {"../x.py", "/tmp/x.py", "a/../../x.py", "..", ".", "a/", "''"}) {
    expect_refusal(replace_all(clean, "name: submission.py", fmt::format("name: {}", name)),
                   "inside the work folder");
  }
  EXPECT_EQ(load_with("name: submission.py", "name: a/../b/s.py").files[0].name, "b/s.py");
}

TEST_F(TaskSpecTest, RefusesFilesMadeToExhaustIt) {
  std::string bomb = "a0: &a0 [x, x]\n";
  std::string tower = bomb;
  for (int i = 1; i < 40; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
    tower += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  expect_refusal(bomb, "once aliases are expanded");
  expect_refusal(tower, "nested more than");
  expect_refusal("a: &a [*a]", "refers to itself");
  expect_refusal("a: " + std::string(900'000, '['), "nested more than");
  expect_refusal(clean + ("#" + std::string(1'000'000, ' ')), "larger than 1000000 bytes");
}

}  // namespace
}  // namespace kettle
