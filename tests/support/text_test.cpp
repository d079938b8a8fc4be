#include "support/text.h"

#include <cmath>
#include <limits>

#include "helpers.h"
#include "support/digest.h"

namespace kettle {
namespace {

using testing::ElementsAre;

TEST(Text, PrintsFloatsAsPythonDoes) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<double, std::string>> cases = {
      {0.0, "0.0"},
      {-0.0, "-0.0"},
      {1.0, "1.0"},
      {0.1F, "0.10000000149011612"},
      {1e-4, "0.0001"},
      {1e-5, "1e-05"},
      {4231599872.0, "4231599872.0"},
      {9999999999999998.0, "9999999999999998.0"},
      {1e16, "1e+16"},
      {-1.5e300, "-1.5e+300"},
      {infinity, "inf"},
      {-infinity, "-inf"},
      {-std::nan(""), "nan"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(python_float(value), text);
}

TEST(Text, PrintsTuplesAsPythonDoes) {
  EXPECT_EQ(python_tuple({}), "()");
  EXPECT_EQ(python_tuple(std::vector<std::int64_t>{7}), "(7,)");
  EXPECT_EQ(python_tuple(std::vector<std::int64_t>{0, 13}), "(0, 13)");
}

TEST(Text, SplitsLinesAtEveryEnding) {
  EXPECT_THAT(split_lines("a\r\nb\rc\n\nd\n"), ElementsAre("a", "b", "c", "", "d"));
}

TEST(Text, ParsesOnlyWholeIntegers) {
  EXPECT_EQ(parse_integer("+12"), 12);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  for (const char* bad : {"", "+", "+-1", "1.0", "1 ", "0x1", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(bad), std::nullopt) << bad;
  }
}

TEST(Text, FindsInvalidUtf8) {
  EXPECT_EQ(find_invalid_utf8("µs ⚡ 🐌"), std::nullopt);
  for (const char* bad :
       {"a\xE9 ", "a\xC0\x80", "a\xED\xA0\x80", "a\xF4\x90\x80\x80", "a\xE2\x9A"}) {
    EXPECT_EQ(find_invalid_utf8(bad), 1U);
  }
}

TEST(Text, SuggestsTheNearestName) {
  const std::vector<std::string> names = {"sort_v2", "vectoradd_v2", "vectorsum_v2"};
  EXPECT_EQ(nearest_name("VectorSum", names), "vectorsum_v2");
  EXPECT_EQ(nearest_name("srot_v2", names), "sort_v2");
}

TEST(Text, QuotesCommandsForAShell) {
  EXPECT_EQ(shell_line(std::vector<std::string>{"cc", "-I.", "it's here", ""}),
            R"(cc -I. 'it'\''s here' '')");
}

TEST(Digest, IsXxh128AndKeepsPartsApart) {
  EXPECT_EQ(digest(""), "99aa06d3014798d86001c324468d497f");
  EXPECT_NE(Fingerprint().add("ab").add("c").hex(), Fingerprint().add("a").add("bc").hex());
}

}  // namespace
}  // namespace kettle
