#include "driver/report/pages/results_page.h"

#include <algorithm>
#include <cmath>

#include "driver/report/html.h"
#include "driver/report/html_parts.h"
#include "driver/report/pages/wording.h"
#include "support/text.h"

namespace kettle {
namespace {

struct RankingRow {
  const ShownResult* result = nullptr;
  /// To its section.
  std::string link;

  /// Null if it is ranked.
  const char* why_unranked() const {
    if (result->verdict != "pass") return "not ranked";
    if (!result->score) return "no score";
    return result->is_interpreted ? "timed under Triton's interpreter" : nullptr;
  }

  bool is_ranked() const { return why_unranked() == nullptr; }
  Score score() const { return result->score.value_or(Score()); }
};

using RankingRows = std::vector<RankingRow>;

/// Each league's, fastest first. One with no score joins the first league of its board and device.
std::vector<RankingRows> rankings_of(RankingRows rows) {
  std::ranges::stable_partition(
      rows, [](const RankingRow& row) { return row.result->score.has_value(); });
  std::vector<RankingRows> rankings;
  for (const RankingRow& row : rows) {
    const League& own = row.result->league;
    const auto found = std::ranges::find_if(rankings, [&](const RankingRows& ranking) {
      const League& league = ranking.front().result->league;
      if (row.result->score) return league == own;
      return league.board == own.board &&
             (own.device_kind.empty() || league.device_kind == own.device_kind);
    });
    (found == rankings.end() ? rankings.emplace_back() : *found).push_back(row);
  }
  for (RankingRows& ranking : rankings) {
    std::ranges::stable_sort(ranking, {}, [](const RankingRow& row) {
      return std::pair(row.is_ranked() ? row.score().value : HUGE_VAL, !row.result->score);
    });
  }
  return rankings;
}

std::string ratio_to_best(const Score& best, const Score& score) {
  const double ratio = score.value / best.value;
  const double error = ratio * std::hypot(best.error / best.value, score.error / score.value);
  const bool has_errors = best.error > 0 && score.error > 0;
  return fmt::format("{:.3f}{}", ratio, has_errors ? fmt::format(" ± {:.3f}", error) : "");
}

std::string ranking_table(const RankingRows& ranking) {
  const RankingRow& best = ranking.front();
  std::string rows;
  for (int place = 0; const RankingRow& row : ranking) {
    const ShownResult& result = *row.result;
    std::vector<std::string> cells = {
        row.is_ranked() ? std::to_string(++place) : "–", row.link,
        fmt::format("<b class=\"{0}\">{0}</b>", html::escaped(result.verdict)),
        result.score ? format_score(*result.score) : ""};
    if (!row.is_ranked()) {
      cells.insert(cells.end(),
                   {"", fmt::format("<span class=\"dim\">{}</span>", row.why_unranked())});
    } else if (&row == &best) {
      cells.insert(cells.end(), {"1.000", "the best"});
    } else {
      cells.insert(cells.end(), {ratio_to_best(best.score(), row.score()),
                                 describe_change(best.score(), row.score())});
    }
    rows += html::row(cells);
  }
  const std::vector<std::string>& cases = best.result->cases;
  return html::titled(
      html::escaped(league_title(best.result->league)),
      (cases.empty() ? "" : "<p class=\"dim\">" + html::escaped(some_cases(cases, 2)) + "</p>\n") +
          html::table({"", "result", "verdict", "score", "over the best", ""}, rows));
}

std::string ranking_section(const RankingRows& rows) {
  std::string html =
      "<section class=\"ranking\">\n<h1>Ranking</h1>\n<p class=\"dim\">Scores compare only on one "
      "board, device and set of cases. ± is a standard error. Separate runs differ by up to 2% for "
      "no reason, and <code>kettle compare</code> settles a close call.</p>\n";
  for (const RankingRows& ranking : rankings_of(rows)) html += ranking_table(ranking);
  return html + "</section>\n";
}

std::string origin_of(const ShownResult& result) {
  std::string text = "From " + result.name;
  if (!result.time.empty()) text += ", run at " + to_the_second(result.time) + " UTC";
  if (!result.note.empty()) text += ": “" + with_lf_endings(result.note) + "”";
  return "<p class=\"dim\">" + html::escaped(text) + "</p>\n";
}

}  // namespace

std::string results_page(const std::vector<ShownResult>& results) {
  const std::vector<std::string> titles = titles_for(results);
  std::vector<std::string> sections;
  RankingRows rows;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const ShownResult& result = results[i];
    rows.push_back(
        {&result, fmt::format(R"(<a href="#result-{}">{}</a>)", i + 1, html::escaped(titles[i]))});
    sections.push_back(fmt::format("<section id=\"result-{}\">\n{}{}{}{}</section>\n", i + 1,
                                   html::heading(result.verdict, titles[i]), origin_of(result),
                                   result.summary_html, result.details_html));
  }
  if (results.size() > 1) sections.insert(sections.begin(), ranking_section(rows));
  return html_page(sections);
}

}  // namespace kettle
