#include "driver/report/findings_text.h"

#include <fmt/ranges.h>

#include "driver/report/text_table.h"
#include "support/text.h"

namespace kettle {
namespace {

Style style_of(Severity severity) {
  if (severity == Severity::Note) return Style::Bold;
  return severity == Severity::Error ? Style::Bad : Style::Caution;
}

std::string labelled(const Console& console, std::string_view label, std::string_view text) {
  return "  " + console.styled(Style::Dim, fmt::format("{:8}", label)) + printable(text);
}

void add_map(Lines& lines, const MismatchMap& map, const Console& console) {
  if (map.rows.empty()) return;
  if (!map.entry.empty()) {
    lines.push_back(labelled(
        console, "matrix:", fmt::format("[{}], the first wrong one", fmt::join(map.entry, ", "))));
  }
  for (const std::string& row : map.rows) {
    const bool is_first = map.entry.empty() && &row == &map.rows.front();
    lines.push_back(labelled(console, is_first ? "where:" : "", row));
  }
  const std::string cell = map.rows.size() > 1
                               ? fmt::format("{} x {}", map.cell_height, map.cell_width)
                               : counted(map.cell_width, "element");
  lines.push_back(
      labelled(console, "", "") +
      console.styled(Style::Dim, fmt::format("{} right, {} some wrong, {} most wrong; each is {}",
                                             MismatchMap::none_wrong, MismatchMap::some_wrong,
                                             MismatchMap::most_wrong, cell)));
}

/// As a compiler's, so that an editor can jump to the line.
std::string headline(const Finding& finding, const std::string& file, const Console& console) {
  std::string place = finding.file.empty() ? "" : finding.file + ": ";
  if (finding.line > 0) {
    place = fmt::format("{}:{}: ", finding.file.empty() ? file : finding.file, finding.line);
  }
  return fmt::format(
      "{}{}: {}", printable(place),
      console.styled(style_of(finding.severity),
                     fmt::format("{}: {}", name_of(finding.severity), finding.code.name())),
      printable(finding.message));
}

void add_findings(Lines& lines, const Result& result, const Console& console) {
  const Findings& findings = result.findings;
  const auto share_a_fix = [&](std::size_t i) {
    return i > 0 && i < findings.size() && findings[i].fix == findings[i - 1].fix &&
           findings[i].case_line.empty() && findings[i - 1].case_line.empty();
  };
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    if (!share_a_fix(i)) lines.emplace_back();
    lines.push_back(headline(finding, result.file, console));
    if (!finding.case_line.empty()) {
      const auto others = std::ssize(finding.other_cases);
      const std::string more = others > 0 ? fmt::format(" (and {})", counted(others, "other")) : "";
      lines.push_back(labelled(console, "case:", finding.case_line + more));
    }
    if (finding.output)
      lines.push_back(labelled(console, "output:", std::to_string(*finding.output)));
    add_map(lines, finding.map, console);
    add_map(lines, finding.matrix_map, console);
    if (!share_a_fix(i + 1)) lines.push_back(labelled(console, "fix:", finding.fix));
    if (!finding.replay.empty()) lines.push_back(labelled(console, "replay:", finding.replay));
  }
}

void add_seeds(Lines& lines, const SeedRisk& risk, const Console& console) {
  lines.insert(lines.end(), {"", console.styled(Style::Bold, "other secret seeds")});
  for (const auto& [tally, draws] : risk.cases) {
    const std::string margin =
        tally.worst_share > 0
            ? fmt::format("; the worst used {} of the tolerance", percent(tally.worst_share))
            : "";
    lines.push_back(fmt::format("  {}: {} of {} failed (at most {}){}", printable(tally.case_line),
                                tally.failed, tally.tried,
                                percent(rate_bound(tally.failed, tally.tried)), margin));
  }
  lines.push_back(
      fmt::format("  risk for an upload: {} (at most {}). Bounds are at 95%, and "
                  "--seeds N narrows them",
                  percent(risk.per_upload()), percent(risk.per_upload_bound())));
}

}  // namespace

Lines findings_text(const Result& result, const Console& console) {
  Lines lines;
  if (result.seeds) add_seeds(lines, *result.seeds, console);
  add_findings(lines, result, console);
  if (result.unchecked.empty()) return lines;
  lines.insert(lines.end(), {"", console.styled(Style::Bold, "not checked")});
  for (const std::string& text : result.unchecked) lines.push_back("  " + printable(text));
  return lines;
}

}  // namespace kettle
