#include "driver/report/pages/history_page.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "diff_picker_js.h"
#include "driver/report/html_markup.h"
#include "driver/report/pages/history_parts.h"
#include "driver/report/pages/wording.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t default_page_runs = 10'000;
constexpr std::size_t max_sections = 50;

/// In case they do not all fit: first those that the page opens with, and then the newest.
void store_sources(const std::vector<LeagueRuns>& leagues, SourceStore& sources) {
  std::vector<const PastRun*> runs;
  for (const LeagueRuns& league : leagues) {
    const auto [from, to] = league.first_diff();
    sources.add(*from);
    sources.add(*to);
    for (const LeagueRun& run : league.runs) runs.push_back(&run);
  }
  std::ranges::sort(runs, std::greater(), &PastRun::id);
  for (const PastRun* run : runs) sources.add(*run);
}

/// As the latest run that has them spelt them.
std::vector<std::string> timed_cases(const History& history, const LeagueRuns& league) {
  std::vector<std::string> lines;
  for (const LeagueRun& run : std::views::reverse(league.runs)) {
    if (!run.score) continue;
    for (const CaseTime& timed : history.case_times_of(run.id)) lines.push_back(timed.line);
    if (!lines.empty()) break;
  }
  return lines;
}

std::string best_line(const LeagueRuns& league) {
  const LeagueRun* best = league.best();
  if (!best || !best->score) return "<p>No run here can be the best.</p>\n";
  return fmt::format(
      "<p>The best is run {}: <b class=\"faster\">{}</b>, {}{}</p>\n", best->id,
      format_score(*best->score), html::escaped(best->file),
      best->note.empty()
          ? ""
          : ", “" + html::escaped(shortened(with_lf_endings(best->note), 200)) + "”");
}

std::string missing_sources(const LeagueRuns& league, const SourceStore& sources) {
  const auto count = std::ranges::count_if(
      league.runs, [&](const LeagueRun& run) { return !sources.files_of(run.id); });
  if (count == 0) return {};
  return fmt::format(
      "<p class=\"warning\">Left out: the source of {}, since {}.</p>\n", counted(count, "run"),
      sources.is_full()
          ? fmt::format("a page holds {} of it. <code>kettle show RUN -o FILE</code> writes any",
                        binary_size(max_page_source_bytes))
          : "the history is damaged");
}

std::string league_section(const History& history, const LeagueRuns& league,
                           const std::vector<std::string>& cases, const SourceStore& sources) {
  const auto failures = std::ranges::count_if(
      league.runs, [](const LeagueRun& run) { return run.verdict != "pass"; });
  return fmt::format("<h1>{}</h1>\n<p class=\"dim\">{}{}. {}</p>\n",
                     html::escaped(league_title(league.league)),
                     counted(std::ssize(league.runs), "run"),
                     failures == 0 ? "" : fmt::format(", of which {} did not pass", failures),
                     cases.empty() ? "" : html::escaped(some_cases(cases, 2))) +
         best_line(league) + html::titled("Score against time", score_chart(league)) +
         html::titled("Each case", case_charts(history, league, cases)) +
         html::titled("Runs", runs_table(league, sources)) +
         html::titled("What changed",
                      missing_sources(league, sources) + source_diff(history, league));
}

std::string contents_row(const LeagueRuns& league, const std::vector<std::string>& cases,
                         std::size_t number) {
  const LeagueRun* best = league.best();
  return html::row({fmt::format(R"(<a href="#league-{}">{}</a>)", number,
                                html::escaped(league_title(league.league))),
                    std::to_string(league.runs.size()),
                    best && best->score ? format_score(*best->score) : "",
                    cases.empty() ? "" : html::escaped(some_cases(cases, 1))});
}

/// Which runs the page is of, where that is not all.
std::string scope(const RunFilter& filter, std::int64_t found, std::int64_t limit) {
  std::string html;
  if (!filter.path.empty())
    html += "<p class=\"dim\">Only the runs of " + html::escaped(filter.path) + "</p>\n";
  if (found == 0) {
    html += fmt::format("<h1>No runs{}</h1>\n",
                        filter.board.empty() ? "" : " of " + html::escaped(filter.board));
  }
  if (found > limit) {
    html += fmt::format(
        "<p class=\"warning\">Left out: the oldest {} of {} runs, but for each section's best "
        "among them. <code>kettle log --html PATH --limit N</code> takes more.</p>\n",
        found - limit, found);
  }
  return html;
}

}  // namespace

std::string history_page(const History& history, const RunFilter& filter) {
  const std::int64_t limit = filter.limit.value_or(default_page_runs);
  const std::vector<PastRun> runs = history.list({.board = filter.board, .path = filter.path});
  std::vector<LeagueRuns> leagues = group_by_league(runs, history.ids_that_may_be_best(), limit);
  std::vector<std::string> parts = {scope(filter, std::ssize(runs), limit)};
  if (leagues.size() > max_sections) {
    parts.front() += fmt::format(
        "<p class=\"warning\">Left out: the oldest {} of {} sections. <code>--board</code> and "
        "<code>--file</code> narrow the page.</p>\n",
        leagues.size() - max_sections, leagues.size());
    leagues.resize(max_sections);
  }
  SourceStore sources(history);
  store_sources(leagues, sources);

  std::string contents;
  for (const LeagueRuns& league : leagues) {
    const std::vector<std::string> cases = timed_cases(history, league);
    const std::size_t number = parts.size();
    contents += contents_row(league, cases, number);
    parts.push_back(fmt::format("<section id=\"league-{}\">\n{}</section>\n", number,
                                league_section(history, league, cases, sources)));
  }
  if (leagues.size() > 1) {
    parts.front() +=
        "<section><h1>History</h1><p class=\"dim\">Scores compare only on one board, "
        "device and set of cases.</p>\n" +
        html::table({"section", "runs", "the best", "cases"}, contents) + "</section>\n";
  }
  parts.push_back(sources.html());
  return html_page(parts, diff_picker_js);
}

}  // namespace kettle
