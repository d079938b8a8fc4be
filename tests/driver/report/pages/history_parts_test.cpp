#include "driver/report/pages/source_lines.h"
#include "driver/report/pages/time_axis.h"
#include "driver/report/pages/wording.h"
#include "helpers.h"

namespace kettle {
namespace {

using testing::ElementsAre;

SourceLines rebuilt(const SourceLines& base, const std::vector<DeltaStep>& steps) {
  SourceLines lines;
  for (const DeltaStep& step : steps) {
    if (const auto* copied = std::get_if<CopiedLines>(&step)) {
      for (std::size_t i = 0; i < copied->count; ++i) lines.push_back(base.at(copied->first + i));
    } else {
      lines.push_back(std::get<std::string_view>(step));
    }
  }
  return lines;
}

TimeAxis axis_of(const std::vector<std::string>& times) {
  std::vector<LeagueRun> runs(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) runs[i].time = times[i];
  return TimeAxis(runs);
}

TEST(LineDelta, RebuildsAnyLinesFromAnyBase) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::string base = random.text("ab\n\n", 0, 30);
    const std::string text = random.text("ab\n\n", 0, 30);
    EXPECT_EQ(rebuilt(lines_of(base), line_delta(lines_of(base), lines_of(text))), lines_of(text));
  }
}

TEST(LineDelta, CopiesAMovedBlock) {
  EXPECT_EQ(
      line_delta({"a", "b", "}", "c", "d", "}", "e"}, {"c", "d", "}", "a", "b", "}", "e"}).size(),
      3);
}

TEST(SourceLines, LoseOnlyTheirEndings) {
  EXPECT_THAT(lines_of("a\r\n\nb\rc\n"), ElementsAre("a", "", "b\rc"));
  EXPECT_EQ(visible("\tµ\r\x7f\xff<"), "\tµ␍␡\\xff<");
}

TEST(Shortened, CutsBetweenCharacters) {
  EXPECT_EQ(shortened("aµb", 4), "aµb");
  EXPECT_EQ(shortened("aµb", 2), "a…");
}

TEST(TimeAxis, DrawsALongPauseAsAnHour) {
  const TimeAxis axis = axis_of({"2026-03-01T09:00:00.000000+00:00", "2026-03-01T09:30:00+00:00",
                                 "2026-03-09T12:00:00+00:00", "2026-03-09T12:30:00+00:00"});
  EXPECT_EQ(axis.share(1), 0.25);
  EXPECT_EQ(axis.share(2), 0.75);
  EXPECT_THAT(axis.pauses(), ElementsAre(0.5));
  EXPECT_EQ(axis.label(0.875), "Mar 09 12:15");
}

TEST(TimeAxis, StandsStillWhenTheClockIsSetBack) {
  const TimeAxis axis = axis_of({"2026-03-01T09:00:00", "2026-03-01T08:00:00"});
  EXPECT_EQ(axis.share(0), 0.5);
  EXPECT_EQ(axis.share(1), 0.5);
}

}  // namespace
}  // namespace kettle
