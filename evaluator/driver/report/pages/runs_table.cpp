#include <fmt/core.h>

#include "driver/report/html_markup.h"
#include "driver/report/pages/history_parts.h"
#include "driver/report/pages/wording.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_note_bytes = 2000;

/// A browser takes seconds to lay out thousands, so the rest wait until they are asked for.
constexpr std::size_t rows_at_first = 500;

std::string over_the_best(const LeagueRun& run, const LeagueRun* best) {
  if (!run.score) return {};
  if (!run.may_be_best) return R"(<span class="dim">never the best</span>)";
  if (&run == best || !best || !best->score) return R"(<b class="faster">the best</b>)";
  return fmt::format("{:+.1f}%", 100 * ((run.score->value / best->score->value) - 1));
}

/// The style sheet cuts a long path at its start, by setting the cell right to left.
std::string file_cell(const std::string& file) {
  return fmt::format(R"(<bdi title="{0}">{0}</bdi>)", html::escaped(file));
}

std::string run_row(const LeagueRun& run, const LeagueRun* best, const SourceStore& sources) {
  using html::escaped;
  const auto files = sources.files_of(run.id);
  return fmt::format(
      "<tr{}{}><td>{}<td>{}<td>{}<td class=\"{verdict}\">{verdict}<td>{}<td>{}<td>{}<td>{}</tr>\n",
      &run == best ? R"( class="best")" : "",
      files ? fmt::format(R"( data-source="{}" data-others="{}")", files->source, files->others)
            : "",
      run.id, escaped(to_the_second(run.time)), escaped(run.command),
      run.score ? format_score(*run.score) : "", over_the_best(run, best), file_cell(run.file),
      escaped(shortened(with_lf_endings(run.note), max_note_bytes)),
      fmt::arg("verdict", escaped(run.verdict)));
}

std::string scrolling_table(const std::string& rows) {
  return R"(<div class="runs"><table><tr><th style="width: 3.6em">run)"
         R"(<th style="width: 10.5em">time, UTC<th style="width: 6.5em">command)"
         R"(<th style="width: 4em">verdict<th style="width: 9em">score)"
         R"(<th style="width: 7.2em">over the best<th style="width: 11em">file<th>note</tr>)" +
         rows + "</table></div>\n";
}

}  // namespace

std::string runs_table(const LeagueRuns& league, const SourceStore& sources) {
  const LeagueRun* best = league.best();
  const std::size_t count = league.runs.size();
  std::string newer;
  std::string older;
  for (std::size_t age = 0; age < count; ++age)
    (age < rows_at_first ? newer : older) += run_row(league.runs[count - 1 - age], best, sources);
  if (older.empty()) return scrolling_table(newer);
  return fmt::format("{}<details><summary>{}</summary>{}</details>\n", scrolling_table(newer),
                     counted(static_cast<std::int64_t>(count - rows_at_first), "older run"),
                     scrolling_table(older));
}

}  // namespace kettle
