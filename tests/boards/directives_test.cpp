#include "boards/directives.h"

#include "helpers.h"

namespace kettle {
namespace {

TEST(Directives, ReadsBoardAndGpus) {
  const Directives found =
      read_directives("\xEF\xBB\xBF//!POPCORN GPUs A100\tL4\r\n#!POPCORN Leaderboard b\r\n");
  EXPECT_EQ(found.board, "b");
  EXPECT_EQ(found.board_line, 2);
  EXPECT_THAT(found.gpus, testing::ElementsAre("A100", "L4"));
}

TEST(Directives, ABareGpuLineClearsEarlierOnes) {
  EXPECT_TRUE(read_directives("#!POPCORN gpu A100\n#!POPCORN gpu\n").gpus.empty());
}

TEST(Directives, TheLastWellFormedOneWinsAmongAnyNoise) {
  Random random(3);
  for (int round = 0; round < 2000; ++round) {
    std::string source;
    Directives expected;
    const char* ending = random.one_of({"\n", "\r\n", "\r"});
    for (int line = 1, count = static_cast<int>(random.between(0, 8)); line <= count; ++line) {
      if (random.between(0, 3) > 0) {
        source += random.one_of({"", "import torch", "# é", " #!POPCORN leaderboard indented",
                                 "#!POPCORNS leaderboard x", "#!popcorn leaderboard x", "#!POPCORN",
                                 "# !POPCORN leaderboard x", "#!POPCORN leaderboard",
                                 "#!POPCORN board x"});
      } else {
        expected = {random.text("ab_-2", 1, 9), line, {}};
        source += fmt::format(
            "{}!POPCORN{}{}{}{}{}", random.one_of({"#", "//"}), random.text(" \t", 1, 3),
            random.one_of({"leaderboard", "LEADERBOARD"}), random.text(" \t", 1, 3),
            expected.board.value_or(""), random.one_of({"", " ", " more"}));
      }
      source += ending;
    }
    const Directives found = read_directives(source);
    ASSERT_EQ(found.board, expected.board) << source;
    ASSERT_EQ(found.board_line, expected.board_line) << source;
  }
}

}  // namespace
}  // namespace kettle
