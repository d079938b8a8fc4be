#include "driver/report/html.h"

#include <fmt/ranges.h>

#include "driver/report/html_parts.h"
#include "driver/report/html_style.h"
#include "result/result_json.h"
#include "support/json_input.h"

namespace kettle {
namespace html {

std::string heading(std::string_view verdict, std::string_view title) {
  return fmt::format("<h1><b class=\"{0}\">{0}</b> {1}</h1>\n", escaped(verdict), escaped(title));
}

std::string summary(const Value& result) {
  const std::string gpu = text(field(result, "system"), "gpu");
  std::string html =
      fmt::format("<p class=\"dim\">kettle {} on {}, {}</p>\n", text(result, "command"),
                  text(result, "board"), gpu.empty() ? text(result, "device") : gpu);
  if (const std::string score = time(result, "score_s"); !score.empty()) {
    html += fmt::format("<p>Score <b>{}</b>{}</p>\n", score,
                        field(result, "is_board_score") == true ? "" : " (not a board score)");
  }
  if (const std::string error = text(result, "error"); !error.empty())
    html += "<p>" + error + "</p>\n";
  for (const Value& notice : field(result, "notices")) {
    html += fmt::format("<p class=\"note\">Note: {}</p>\n", escaped(plain(notice)));
  }
  return html;
}

Value parse_result(std::string_view json) {
  Value result = parse_stored_json(json);
  if (!result.contains("schema") || !result.contains("verdict")) {
    throw std::runtime_error(
        R"(it is not a result that --json wrote: it has no "schema" or no "verdict")");
  }
  if (!result["schema"].is_number())
    throw std::runtime_error("it is damaged: its \"schema\" is not a number");
  if (result["schema"] != json_schema_version) throw std::runtime_error("a newer Kettle wrote it");
  return result;
}

std::string details_of(const Value& result) {
  return findings(result) + variants(result) + points(result) + kernels(result) + samples(result) +
         phases(field(result, "runs"), "Cases") +
         phases(field(result, "secret_runs"), "The secret run");
}

std::runtime_error damaged(const std::exception& error) {
  const std::string_view cause = error.what();
  // The library starts with its own code, in brackets.
  return std::runtime_error(fmt::format(
      "it is damaged: {}", cause.substr(cause.starts_with('[') ? cause.find(' ') + 1 : 0)));
}

}  // namespace html

std::string html_section(std::string_view result_json) {
  const html::Value result = html::parse_result(result_json);
  try {
    return "<section>\n" +
           html::heading(html::plain(result["verdict"]), html::plain(html::field(result, "file"))) +
           html::summary(result) + html::details_of(result) + "</section>\n";
  } catch (const std::exception& error) {
    throw html::damaged(error);
  }
}

std::string html_page(const std::vector<std::string>& sections, const PageScript& script) {
  const bool has_script = !script.code.empty();
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'{}">
<title>Kettle</title>
<style>{}</style>
{}{}</html>
)",
                     has_script ? fmt::format("; script-src 'sha256-{}'", script.sha256) : "",
                     html_style, fmt::join(sections, ""),
                     has_script ? fmt::format("<script>{}</script>\n", script.code) : "");
}

}  // namespace kettle
