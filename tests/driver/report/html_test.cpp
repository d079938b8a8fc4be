#include "driver/report/html.h"

#include "helpers.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

using testing::HasSubstr;

std::string released(const std::string& command) {
  return read_file(fs::path(KETTLE_SOURCE_FOLDER) / "tests/released/1" / (command + ".json"));
}

TEST(Page, IsTheSameHoweverAResultWasSaved) {
  for (const char* command : {"test", "leaderboard", "compare", "sweep"}) {
    const std::string text = released(command);
    const std::string sorted = nlohmann::json::parse(text).dump();
    EXPECT_EQ(html_section(sorted), html_section(text)) << command;
    EXPECT_EQ(html_section("\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")), html_section(text));
  }
  EXPECT_THAT(html_section(released("leaderboard")), HasSubstr("<h2>Samples</h2>"));
}

TEST(Page, ADamagedResultIsRefusedWithItsLineAndCause) {
  const std::string start = "{\"schema\": 1,\n\"verdict\": \"pass\",\n";
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {start + "\"file\": 'k.py'}", "line 3: not valid JSON: invalid literal"},
           {start + "}", "line 3: not valid JSON: unexpected '}'"},
           {start + "\"runs\": {\n", "line 3: it is cut short"},
           {start + "\"error\": " + std::string(200'000, '[') + std::string(200'000, ']') + "}",
            "line 3: it is nested more than 64"},
           {start + R"("score_s": "fast"})", "it is damaged: type must be number"},
           {R"({"schema": "1", "verdict": "pass"})", "not a number"},
           {" \n", "it is empty"}}) {
    EXPECT_THAT([&json = text] { html_section(json); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace kettle
