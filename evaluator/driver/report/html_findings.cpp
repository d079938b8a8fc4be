#include "driver/report/html_parts.h"

namespace kettle::html {

std::string findings(const Value& result) {
  std::string html;
  for (const Value& finding : field(result, "findings")) {
    html += fmt::format("<div class=\"finding {}\"><b>{}</b><p>{}</p>", text(finding, "severity"),
                        text(finding, "code"), text(finding, "message"));
    for (const char* name : {"map", "matrix_map"}) {
      std::string map;
      for (const Value& line : field(field(finding, name), "rows"))
        map += escaped(plain(line)) + '\n';
      if (!map.empty()) html += "<pre>" + map + "</pre>";
    }
    for (const char* name : {"file", "line", "output", "case", "fix", "replay"}) {
      if (finding.contains(name))
        html += fmt::format("<p><span class=\"dim\">{}:</span> {}</p>", name, text(finding, name));
    }
    html += "</div>\n";
  }
  std::string unchecked;
  for (const Value& item : field(result, "unchecked"))
    unchecked += "<p>" + escaped(plain(item)) + "</p>\n";
  return titled("Findings", html) + titled("Not checked", unchecked);
}

}  // namespace kettle::html
