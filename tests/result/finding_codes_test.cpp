#include "result/finding_codes.h"

#include "helpers.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

std::string read_doc(const char* name) {
  return read_file(fs::path(KETTLE_SOURCE_FOLDER) / "docs" / name);
}

TEST(FindingCodes, TheManualHasTheTablesRows) {
  std::vector<std::string> expected;
  expected.reserve(finding_kinds.size());
  for (const FindingKind& kind : finding_kinds) {
    expected.push_back(fmt::format(" `{}` | {} | {} ", kind.code, kind.severities, kind.meaning));
  }
  const std::string manual = read_doc("findings.md");
  std::vector<std::string> rows;
  for (const std::string_view line : split_lines(manual)) {
    const auto cells = split(line, '|');
    if (cells.size() == 6 && line.starts_with("| `"))
      rows.push_back(fmt::format("{}|{}|{}", cells[1], cells[2], cells[3]));
  }
  EXPECT_EQ(rows, expected);
}

TEST(FindingCodes, TheSchemaListsThem) {
  Json codes = Json::array();
  for (const FindingKind& kind : finding_kinds) codes.push_back(kind.code);
  const Json schema = Json::parse(read_doc("result.schema.json"));
  EXPECT_EQ(schema.at("/$defs/finding/properties/code/examples"_json_pointer).dump(), codes.dump());
}

}  // namespace
}  // namespace kettle
