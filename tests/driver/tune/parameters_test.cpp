#include "driver/tune/parameters.h"

#include "helpers.h"
#include "support/text.h"

namespace kettle {
namespace {

using testing::ElementsAre;

std::string edited(const char* file, const std::string& text, const std::string& value = "8") {
  return *with_parameters(parse_source(file, text), {{"N", value}}).bytes;
}

/// Each text has `@` where the initialiser is.
void expect_only_that_changes(const char* file, const char* old,
                              std::initializer_list<const char*> texts) {
  for (const char* text : texts) {
    EXPECT_EQ(edited(file, replace_all(text, "@", old)), replace_all(text, "@", "8"));
  }
}

TEST(Parameters, APythonConstantChangesAndNothingElseDoes) {
  for (const char* old : {"4", "64 // 16", "max(1, 2)"}) {
    expect_only_that_changes(
        "k.py", old,
        {"N = @  # N = 4\nNN = 4\n", "N: int=@", "N = tl.constexpr(@)\n", "N = cutlass.Int32(@)\n",
         "'''\nN = 4\n'''\nN = @; M = 2\n", "M, N = 2, @\n", "(N, M) = (@, 2)\n",
         "N = @\nN = min(N, 32)\nN *= 2\n", "N = @\nif small:\n    N = N // 2\n",
         "N = @\ndef f(N=4):\n    N = 4\nclass C:\n    N = 4\nx.N = 4\nf(\n  N=4)\n",
         "s = '#'; N = @\n", "try:\n    N = @\nfinally:\n    pass\n",
         "N = @\nall = [N for N in x]\n", "N = @\ns = f\"\"\"\n#define N {N}\n\"\"\"\n",
         "\xEF\xBB\xBFM = 1\r\nN = @\r\nK = 1\n"});
  }
}

TEST(Parameters, APythonFileMayHaveItInItsCudaSourceOrItsFlags) {
  expect_only_that_changes(
      "k.py", "4",
      {"s = \"\"\"\n#define N @ // four\n\"\"\"\n",
       "s = r\"\"\"constexpr int M = 1, N = @;\"\"\"\n",
       "a = \"\"\"\n#define N @\n\"\"\"\nb = \"\"\"\n#define N @\n\"\"\"\n",
       "s = \"\"\"\n#ifndef N\n#define N 2\n#endif\n\"\"\"\nflags = ['-DN=@']\n"});
}

TEST(Parameters, ANativeOneIsAMacroOrAConstexpr) {
  for (const char* old : {"4", "(2 * 2)", "Max<1, 2>::value"}) {
    expect_only_that_changes(
        "k.cu", old,
        {"#ifndef N\n # define N @  // four\n#endif\n", "#define N @ /* four */\n#define NN 4\n",
         "static constexpr int N = @;\n", "constexpr int N = @, M = 64;\n",
         "constexpr int M = 1'000,\n  N = @,\n  K = N * 2;", "constexpr int N{@};",
         "constexpr int N = @;\nnamespace small { constexpr int N = min(::N, 32); }",
         "// constexpr int N = 1;\nconst char* s = \"constexpr int N = 1;\";\nconstexpr int N = @;",
         "constexpr int f(int x) { int N = 1; return N; }\nconstexpr int N = @;"});
  }
  expect_only_that_changes("k.cu", "4",
                           {"// kettle: nvcc -O2 -DN=@ -DM=1\n#ifndef N\n#define N 2\n#endif\n"});
  EXPECT_EQ(edited("k.cu", "#define N\n"), "#define N 8\n");
  EXPECT_EQ(edited("k.cu", "int a[N];"), "int a[N];\n// kettle: nvcc \"-DN=8\"\n");
  EXPECT_THAT(with_parameters(parse_source("k.cu", "// kettle: nvcc -DN=4\n"), {{"N", "8"}}).flags,
              ElementsAre("-DN=8"));
}

TEST(Parameters, AValueTakesTheConstantsType) {
  for (const auto& [file, before, value, after] : std::vector<std::array<const char*, 4>>{
           {"k.py", "N = \"solve\"", "inv", "N = \"inv\""},
           {"k.py", "N = 'solve'", "\"inv\"", "N = \"inv\""},
           {"k.py", "N = 'a'", "4", "N = '4'"},
           {"k.py", "N = 0.5", "2", "N = 2.0"},
           {"k.py", "N = True", "false", "N = False"},
           {"k.py", "N: float = 1", "0.5", "N: float = 0.5"},
           {"k.py", "N = torch.half", "torch.float32", "N = torch.float32"},
           {"k.cu", "#define N \"solve\"", "inv", "#define N \"inv\""},
           {"k.cu", "#define N 1.0f", "2", "#define N 2.0f"},
           {"k.cu", "#define N 128ull", "64", "#define N 64ull"},
           {"k.cu", "#define N 128", "2*64", "#define N (2*64)"},
           {"k.cu", "#define N float", "unsigned int", "#define N unsigned int"},
           {"k.cu", "constexpr bool N = true;", "0", "constexpr bool N = false;"},
           {"k.cu", "constexpr float N = 1;", "0.5", "constexpr float N = 0.5;"}}) {
    EXPECT_EQ(edited(file, before, value), after);
  }
}

TEST(Parameters, WhatCannotBeChangedSafelyIsRefusedWithItsLine) {
  for (const auto& [file, text, value, words] : std::vector<std::array<const char*, 4>>{
           {"k.py", "\nN = (\n4)\n", "8", "k.py:2: cannot sweep N, which has several lines"},
           {"k.py", "N = 4\nif x:\n    N = 2\n", "8",
            "k.py:3: cannot sweep N, which is set both here and on line 1"},
           {"k.py", "N = 4\nif x: N = 2\n", "8", "k.py:2:"},
           {"k.py", "N = 4\ndef f():\n    global N\n", "8", "k.py:3:"},
           {"k.py", "N = 4\nfor N in sizes:\n    pass\n", "8", "k.py:2:"},
           {"k.py", "M = N = 4\n", "8", "k.py:1: cannot sweep N, which shares"},
           {"k.py", "M, N = shape\n", "8", "k.py:1: cannot sweep N, which is unpacked"},
           {"k.py", "N = 4\ns = \"\"\"\n#define N 4\n\"\"\"", "8", "k.py:3:"},
           {"k.py", "N = 4\n", "0.5", "whole number"},
           {"k.py", "N = 4\n", "'4'", "is a number"},
           {"k.py", "N = None\n", "inv", "add quotes"},
           {"k.py", "N = 4\n", "8 # eight", "no whole expression"},
           {"k.py", "N = True\n", "2", "true or false"},
           {"k.py", "f(\n    N=4)\nN == 4\n", "8", "has no module-level constant"},
           {"k.py", "def f():\n    N = 4\n", "8", "on line 2"},
           {"k.cu", "#if X\n#define N 1\n#else\n#define N 2\n#endif", "8", "k.cu:4:"},
           {"k.cu", "#define N 1 + \\\n 2\n", "8", "k.cu:1:"},
           {"k.cu", "void f() { constexpr int N = 1; }\nvoid g() { constexpr int N = 1; }", "8",
            "k.cu:2:"},
           {"k.cu", "constexpr int N = 4;", "0.5", "whole number"},
           {"k.cu", "constexpr int N = 4;", "8; int x", "no whole expression"},
           {"k.cu", "// N\n", "8", "has no macro"},
           {"k.cu", "int N = 4;\n", "8", "on line 1"},
           {"k.cu", "#define N(x) x\n", "8", "has no macro"}}) {
    const auto edit = [&file = file, &text = text, &value = value] { edited(file, text, value); };
    EXPECT_THAT(edit, fails_with(ExitCode::Usage, words)) << text;
  }
}

TEST(Parameters, AxesMakeAGrid) {
  const std::vector<Parameters> grid = grid_of(parse_axes({"B=1, 2,1", "A=(1,2),x"}));
  std::vector<std::string> names;
  names.reserve(grid.size());
  for (const Parameters& point : grid) names.push_back(to_text(point));
  EXPECT_THAT(names, ElementsAre("A=(1,2) B=1", "A=x B=1", "A=(1,2) B=2", "A=x B=2"));
  EXPECT_THAT(parse_axes({R"(S="a,b",c)"}).front().second, ElementsAre(R"("a,b")", "c"));
  for (const char* bad : {"N", "N=", "N=1,,2", "1=2", "a b=1"}) {
    EXPECT_THAT([&] { parse_axes({bad}); }, fails_with(ExitCode::Usage, "--param")) << bad;
  }
}

}  // namespace
}  // namespace kettle
