#include "driver/build/tokens.h"

#include "driver/check/upload/lines.h"
#include "helpers.h"

namespace kettle {
namespace {

std::string shown(std::string_view text, Syntax syntax) {
  std::string pieces;
  for (const Token& token : tokenize(text, syntax)) pieces.append(token.text).append("|");
  return pieces;
}

TEST(Tokens, EachLanguageHasItsOwnCommentsAndStrings) {
  EXPECT_EQ(shown("a//b # c", Syntax::Python), "a|/|/|b|# c|");
  EXPECT_EQ(shown("#x a//b 'c", Syntax::Cpp), "#|x|a|//b 'c|");
  EXPECT_EQ(shown("1'000 1e-3f+'a'", Syntax::Cpp), "1'000|1e-3f|+|'a'|");
  EXPECT_EQ(shown(R"t(R"x(")")x"==y)t", Syntax::Cpp), R"t(R"x(")")x"|==|y|)t");
  EXPECT_EQ(shown("rf\"\"\"a\n\"b\"\"\" 'open\nc \\\nd", Syntax::Python),
            "rf\"\"\"a\n\"b\"\"\"|'open|\n|c|d|");
}

TEST(Tokens, AnyTextIsSplitInOrderAndLosesOnlyWhiteSpace) {
  Random random(13);
  for (int round = 0; round < 5000; ++round) {
    const std::string text = random.text("aR1.e '\"\\/*#()=\n\r", 0, 24);
    const char* end = text.data();
    for (const Token& token : tokenize(text, random.one_of({Syntax::Cpp, Syntax::Python}))) {
      ASSERT_FALSE(token.text.empty()) << text;
      ASSERT_EQ(std::string_view(end, token.text.begin()).find_first_not_of(" \\\n\r"), text.npos)
          << text;
      end = token.text.data() + token.text.size();
    }
    ASSERT_EQ(std::string_view(end).find_first_not_of(" \\\n\r"), text.npos) << text;
  }
}

TEST(Lines, PythonsDivisionIsCodeAndCommentsInItsCudaAreNot) {
  std::vector<std::string> code;
  for (const Line& line :
       numbered_lines("n = a // b # c\ng = '/*'\ns = \"\"\"\n#if x // y\n\"\"\"", true)) {
    code.push_back(line.code);
  }
  EXPECT_THAT(code, testing::ElementsAre("n = a // b    ", "g = '/*'", "s = \"\"\"", "#if x     ",
                                         "\"\"\""));
}

}  // namespace
}  // namespace kettle
