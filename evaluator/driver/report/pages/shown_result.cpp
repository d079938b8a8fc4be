#include "driver/report/pages/shown_result.h"

#include <array>
#include <map>
#include <set>

#include "driver/history/keep.h"
#include "driver/report/console.h"
#include "driver/report/html_parts.h"
#include "driver/report/pages/wording.h"
#include "support/digest.h"
#include "support/text.h"

namespace kettle {
namespace {

void read_fields(const html::Value& json, ShownResult& result) {
  using html::field;
  using html::plain;
  result.file = plain(field(json, "file"));
  result.verdict = plain(field(json, "verdict"));
  if (field(json, "run_id").is_number_integer()) result.run_id = json["run_id"].get<std::int64_t>();
  result.is_interpreted = field(json, "interpreted") == true;
  const std::string device = plain(field(json, "device"));
  result.league = {plain(field(json, "board")),
                   device == "cpu" ? device : plain(field(field(json, "system"), "gpu"))};
  const auto phases = html::phases_in(field(json, "runs"));
  if (!phases.empty()) result.time = plain(field(*phases.front().second, "start"));
  result.identity = Fingerprint()
                        .add(result.file)
                        .add(plain(field(json, "command")))
                        .add(result.time)
                        .add(plain(field(json, "source_hash")))
                        .hex();
  if (field(json, "score_s").is_null() || phases.empty()) return;

  const html::Value& error = field(json, "score_err_s");  // The first release wrote none.
  result.score = {html::positive(json["score_s"]), error.is_null() ? 0 : error.get<double>()};
  for (const html::Value& timed : field(*phases.back().second, "cases"))
    result.cases.push_back(plain(field(timed, "case")));
  result.league.cases = cases_key(result.cases);
}

/// As a browser shows it, so that two titles which differ also look different.
std::string as_seen(std::string_view text) {
  std::string words;
  for (const std::string_view word : split_words(text))
    words.append(words.empty() ? "" : " ").append(word);
  return printable(words);
}

constexpr std::size_t mark_count = 5;

/// What may tell it from another result of its file, the most telling first.
std::array<std::string, mark_count> marks_of(const ShownResult& result, std::size_t index) {
  return {as_seen(shortened(result.note, 80)),
          result.run_id ? fmt::format("run {}", *result.run_id) : "",
          as_seen(to_the_second(result.time)), as_seen(result.name), fmt::format("#{}", index + 1)};
}

}  // namespace

ShownResult read_result(const std::string& name, std::string_view json) {
  const html::Value parsed = html::parse_result(json);
  ShownResult result = {.name = name};
  try {
    read_fields(parsed, result);
    result.summary_html = html::summary(parsed);
    result.details_html = html::details_of(parsed);
  } catch (const std::exception& error) {
    throw html::damaged(error);
  }
  return result;
}

std::vector<std::string> titles_for(const std::vector<ShownResult>& results) {
  std::vector<std::string> titles;
  titles.reserve(results.size());
  for (const ShownResult& result : results) titles.push_back(as_seen(result.file));
  const std::vector<std::string> files = titles;
  for (std::size_t level = 0; level < mark_count; ++level) {
    // One that has no mark yet is set against all of its file, since a bare name says too little.
    std::map<std::string, std::set<std::string>> marks_by_title;
    for (std::size_t i = 0; i < results.size(); ++i) {
      for (const std::string& title : {files[i], titles[i]})
        marks_by_title[title].insert(marks_of(results[i], i).at(level));
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string mark = marks_of(results[i], i).at(level);
      if (marks_by_title[titles[i]].size() > 1 && !mark.empty()) titles[i] += " · " + mark;
    }
  }
  return titles;
}

}  // namespace kettle
