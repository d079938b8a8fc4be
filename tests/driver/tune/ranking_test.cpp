#include "driver/tune/ranking.h"
#include "driver/report/tuning_text.h"
#include "driver/tune/parameters.h"
#include "driver/tune/points.h"
#include "helpers.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

using testing::ElementsAre;

TEST(Ranking, CardsAreComparedThroughTheirBaselinesAndOnlyAFinalistWins) {
  const TemporaryFolder folder;
  Journal journal(folder.path() / "journal", "s");
  const std::vector<Parameters> grid = grid_of(parse_axes({"N=1,2,3,4,5,6"}));
  journal.add(point("1", 180, 200), {});  // On a card that is half as fast.
  for (const auto& [value, time] : {std::pair("2", 95), {"3", 96}, {"4", 97}, {"5", 98}}) {
    journal.add(point(value, time, 100), {});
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
  for (const auto& [speed, words] :
       {std::pair(Speed::Faster, "The best is N=1, 25% faster than the unchanged file."),
        {Speed::Same, "The best is N=1, the same as the unchanged file."},
        {Speed::Unclear, "The best is N=1, but it cannot be told from the unchanged file."}}) {
    Point winner = point("1", 80, 100);
    winner.stage = Point::Stage::Finalist;
    winner.speed = speed;
    Journal(path, "s").add_finals({winner});
    Result result;
    result.sweep = {.points = Journal(path, "s").finals()};
    EXPECT_EQ(tuning_text(result, Console(stdout)).back(), words);
  }
}

TEST(Ranking, FinalistsKeepTheirBaselineWhenOtherPointsHadNone) {
  const TemporaryFolder folder;
  Journal journal(folder.path() / "journal", "s");
  const std::vector<Parameters> grid = grid_of(parse_axes({"N=1,2,3,4,5"}));
  std::vector<Point> finals;
  for (const char* value : {"1", "2", "3", "4"}) {
    journal.add(finals.emplace_back(point(value, 50 + std::stoi(value), 100)), {});
    finals.back().stage = Point::Stage::Finalist;
  }
  journal.add(point("5", 90, 0), {});
  journal.add_finals(finals);
  EXPECT_DOUBLE_EQ(rank_points(grid, journal).front().relative_time(), 0.51);
}

}  // namespace
}  // namespace kettle
