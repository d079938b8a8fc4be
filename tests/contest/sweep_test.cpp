#include <fstream>

#include "contest/parameters.h"
#include "contest/screening.h"
#include "helpers.h"
#include "report/contest_text.h"

namespace kettle {
namespace {

using testing::ElementsAre;

std::string edited(Language language, const std::string& text) {
  return with_parameters({.path = "k", .language = language, .text = text}, {{"N", "8"}}).text;
}

TEST(Parameters, APythonConstantChangesAndNothingElseDoes) {
  for (const auto& [before, after] :
       {std::pair("N = 4  # N = 4\nNN = 4\nif x:\n    N = 4\n",
                  "N = 8  # N = 4\nNN = 4\nif x:\n    N = 4\n"),
        {"N: int=64 // 16\n", "N: int=8\n"},
        {"N = tl.constexpr(2 * 2)\n", "N = tl.constexpr(8)\n"},
        {"'''\nN = 4\n'''\nN = 4; M = 2\n", "'''\nN = 4\n'''\nN = 8; M = 2\n"},
        {"s = \"\"\"\n#define N 4 // four\n\"\"\"\n",
         "s = \"\"\"\n#define N 8 // four\n\"\"\"\n"}}) {
    EXPECT_EQ(edited(Language::Python, before), after);
  }
  EXPECT_THAT([] { edited(Language::Python, "f(\n    N=4)\nN == 4\n"); },
              fails_with(ExitCode::Usage, "has no"));
  EXPECT_THAT([] { edited(Language::Python, "\nN = (\n4)\n"); },
              fails_with(ExitCode::Usage, "k:2"));
}

TEST(Parameters, ANativeOneIsAMacroOrAConstexpr) {
  for (const auto& [before, after] :
       {std::pair("#ifndef N\n # define N (4)  // four\n#endif\n",
                  "#ifndef N\n # define N 8  // four\n#endif\n"),
        {"#define N\n#define NN 4\n", "#define N 8\n#define NN 4\n"},
        {"static constexpr int N = 2 * 2;\n", "static constexpr int N = 8;\n"},
        {"int a[N];", "int a[N];\n// kettle: nvcc \"-DN=8\"\n"}}) {
    EXPECT_EQ(edited(Language::Cuda, before), after);
  }
  for (const char* text : {"// N\n", "int N = 4;\n", "#define N(x) x\n"}) {
    EXPECT_THAT([&] { edited(Language::Cuda, text); }, fails_with(ExitCode::Usage, "has no"))
        << text;
  }
}

TEST(Parameters, AxesMakeAGrid) {
  const std::vector<Parameters> grid = grid_of(parse_axes({"B=1, 2,1", "A=(1,2),x"}));
  std::vector<std::string> names;
  names.reserve(grid.size());
  for (const Parameters& point : grid) names.push_back(to_text(point));
  EXPECT_THAT(names, ElementsAre("A=(1,2) B=1", "A=x B=1", "A=(1,2) B=2", "A=x B=2"));
  for (const char* bad : {"N", "N=", "N=1,,2", "1=2", "a b=1"}) {
    EXPECT_THAT([&] { parse_axes({bad}); }, fails_with(ExitCode::Usage, "--param")) << bad;
  }
}

Point point(const char* value, double score_ns, double baseline_ns) {
  return {.parameters = {{"N", value}}, .score_ns = score_ns, .baseline_ns = baseline_ns};
}

TEST(Journal, ACutAtAnyByteLosesOnlyThatLine) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  Journal(path, "s").add(point("1", 10, 10));
  const std::size_t whole = fs::file_size(path);
  Journal(path, "s").add(point("2", 20, 10));
  const std::string text = read_file(path);
  for (std::size_t size = whole; size < text.size() - 1; size += 7) {
    write_file(path, text.substr(0, size));
    Journal(path, "s").add(point("3", 30, 10));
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
                                    {R"({"kettle_sweep":1,"subject":"t"})", "another source"}}) {
    write_file(path, text);
    EXPECT_THAT([&] { Journal(path, "s"); }, fails_with(ExitCode::Usage, words));
    EXPECT_EQ(read_file(path), text);
  }
}

TEST(Ranking, CardsAreComparedThroughTheirBaselinesAndOnlyAFinalistWins) {
  const TemporaryFolder folder;
  Journal journal(folder.path() / "journal", "s");
  const std::vector<Parameters> grid = grid_of(parse_axes({"N=1,2,3,4,5,6"}));
  journal.add(point("1", 180, 200));  // On a card that is half as fast.
  for (const auto& [value, time] : {std::pair("2", 95), {"3", 96}, {"4", 97}, {"5", 98}}) {
    journal.add(point(value, time, 100));
  }
  const std::vector<Parameters> finalists = choose_finalists(grid, journal);
  EXPECT_THAT(finalists, ElementsAre(grid[0], grid[1], grid[2], grid[3]));

  std::vector finals = {point("1", 105, 100), point("2", 101, 100), point("3", 99, 100),
                        point("4", 102, 100)};
  for (Point& finalist : finals) finalist.stage = Point::Stage::Finalist;
  journal.add_finals(finals);
  std::string order;
  for (const Point& ranked : rank_points(grid, journal)) order += ranked.parameters.at("N");
  EXPECT_EQ(order, "352416");
}

TEST(Ranking, AWinnersGainIsClaimedOnlyIfTheFinalsShowedIt) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  for (const auto& [standing, words] :
       {std::pair(Standing::Faster, "The best is N=1, 25% faster than the unchanged file."),
        {Standing::Same, "The best is N=1, the same as the unchanged file."},
        {Standing::Unclear, "The best is N=1, but it cannot be told from the unchanged file."}}) {
    Point winner = point("1", 80, 100);
    winner.stage = Point::Stage::Finalist;
    winner.standing = standing;
    Journal(path, "s").add_finals({winner});
    Result result;
    result.sweep = {.points = Journal(path, "s").finals()};
    EXPECT_EQ(contest_text(result, Console(stdout)).back(), words);
  }
}

}  // namespace
}  // namespace kettle
