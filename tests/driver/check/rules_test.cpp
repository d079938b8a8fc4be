#include "driver/check/upload/rules.h"

#include <fmt/core.h>

#include "helpers.h"

namespace kettle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view header = "#!POPCORN leaderboard sort_v2\n";

const Board* sort_board() {
  static const Board board = Catalog(task_specs_folder(), {}).find("sort_v2");
  return &board;
}

/// Each as "LINE severity: message".
std::vector<std::string> told(const Findings& findings) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    lines.push_back(
        fmt::format("{} {}: {}", finding.line, name_of(finding.severity), finding.message));
  }
  return lines;
}

auto is(const std::string& start, const std::string& words) {
  return testing::AllOf(testing::StartsWith(start), HasSubstr(words));
}

std::vector<std::string> words_in(const std::string& source) {
  return told(find_banned_word(numbered_lines(source, true)));
}

std::vector<std::string> directives_in(const std::string& source, const std::string& board = "",
                                       const std::string& gpu = "") {
  return told(check_directives({"k.py", source, board, gpu}, sort_board()));
}

std::vector<std::string> architectures_in(const std::string& source, const std::string& gpu,
                                          const char* name = "k.py") {
  return told(check_architectures({name, source, "", gpu}, sort_board()));
}

TEST(FileRules, TheLimitIsAMillionBytes) {
  EXPECT_THAT(check_file({"k.py", std::string(1'000'000, '#')}), IsEmpty());
  EXPECT_THAT(told(check_file({"k.py", std::string(1'000'001, '#')})),
              ElementsAre(is("0 error", "1000001 bytes")));
}

TEST(FileRules, ARudeWordInANameIsRefusedHoweverItIsSpeltOrParted) {
  for (const char* name : {"sub_thrust.py", "Dummy.py", "he11-2.py", "a_ss.py", "dir/5trip.py"}) {
    EXPECT_THAT(told(check_file({name, "x"})), ElementsAre(is("0 error", "rude"))) << name;
  }
  for (const char* name : {"thrustsort.py", "pass.py", "pot2.py", "dummy/k.py"}) {
    EXPECT_THAT(check_file({name, "x"}), IsEmpty()) << name;
  }
}

TEST(Architectures, FlagsForOneGpuAreKnownToLeaveOutAnother) {
  const Capability b200 = {10, 0};
  const Capability h100 = {9, 0};
  EXPECT_TRUE(builds_only_for({"k.py", "f = ['-arch=sm_100']"}, b200, h100));
  EXPECT_FALSE(builds_only_for({"k.py", "f = ['-arch=sm_90']"}, h100, b200));
  EXPECT_FALSE(builds_only_for({"k.py", "f = ['-arch=sm_120']"}, b200, h100));
  EXPECT_FALSE(builds_only_for({"k.py", "f = ['-O3']"}, b200, h100));
}

TEST(FileRules, NamesAreCaseSensitiveAndBadBytesGetTheirLine) {
  EXPECT_THAT(told(check_file({"k.PY", "x"})), ElementsAre(is("0 error", "lower case")));
  EXPECT_THAT(told(check_file({"k.cu", "x"})), ElementsAre(is("0 note", "as Python")));
  EXPECT_THAT(told(check_file({"k.py", "a\r\nb\n\xe9"})), ElementsAre(is("3 error", "0xe9")));
}

TEST(BannedWord, HarmlessWordsAreToldFromRealUse) {
  EXPECT_THAT(words_in("x = 1\r\n# UpStream\n_ld_stream(p)\n'''/* a\nstream */'''\n"),
              ElementsAre(is("2 error", "'UpStream' is in a comment"),
                          is("3 error", "'_ld_stream' is only a name"), is("5 error", "comment")));
  EXPECT_THAT(
      words_in("auto stream = at::cuda::getCurrentCUDAStream();\nk<<<1, 1, 0, stream>>>();"),
      ElementsAre(is("1 error", "starts no work on another"), is("2 error", "only a name")));
  EXPECT_THAT(
      words_in("stream = torch.cuda.Stream()\nrun(stream)\n# see upstream"),
      ElementsAre(is("1 error", "real use"), is("2 error", "real use"), is("3", "comment")));
  EXPECT_THAT(words_in("print('#'); cudaStreamCreate(&s)"), ElementsAre(is("1", "real use")));
  EXPECT_THAT(words_in("stre am\nstrea\nm"), IsEmpty());
}

TEST(BannedWord, ALongListIsCut) {
  std::string source;
  for (int line = 0; line < 100; ++line) source += "# stream\n";
  EXPECT_THAT(words_in(source).back(), is("30 error", "70 more lines"));
}

TEST(DirectiveRules, TheServerIsStrictInTheFirstCommentBlockOnly) {
  for (const auto& [line, words] : {std::pair("#!POPCORN", "no value"),
                                    {"#!POPCORN gpu", "no value"},
                                    {"//!POPCORN board sort_v2", "unknown directive 'board'"},
                                    {"#!POPCORN LEADERBOARD sort_v2", "a second"}}) {
    EXPECT_THAT(directives_in(fmt::format("{}# a\n{}\n", header, line)),
                ElementsAre(is("3 error", words)));
    EXPECT_THAT(directives_in(fmt::format("{}\n{}\n", header, line)), IsEmpty());
  }
}

TEST(DirectiveRules, TheHeaderMustNameTheBoardThatTheClientSends) {
  EXPECT_THAT(directives_in("#!POPCORN leaderboard Sort_v2\n"),
              ElementsAre(is("1 error", "Sort_v2")));
  EXPECT_THAT(directives_in(std::string(header), "SORT_V2"), IsEmpty());
  EXPECT_THAT(directives_in(std::string(header), "other"), ElementsAre(is("1 error", "'other'")));
  EXPECT_THAT(directives_in(fmt::format("{}\n#!POPCORN leaderboard other\n", header)),
              ElementsAre(is("1 error", "'other'")));
}

TEST(DirectiveRules, TheClientWantsOneOfTheBoardsGpus) {
  const auto with = [](const char* line) { return fmt::format("{}x = 1\n{}\n", header, line); };
  EXPECT_THAT(directives_in(with("#!POPCORN gpus H100 B200"), "", "H100"),
              ElementsAre(is("3 error", "several GPUs")));
  EXPECT_THAT(directives_in(with("#!POPCORN gpu h100")), ElementsAre(is("3 error", "'h100'")));
  EXPECT_THAT(directives_in(with("#!POPCORN gpu T4"), "", "H100"), IsEmpty());
}

TEST(DirectiveRules, ANearMissIsAWarning) {
  for (const char* line : {"# !POPCORN gpu H100", "  #!POPCORN gpu H100", "#!popcorn gpu H100"}) {
    EXPECT_THAT(directives_in(fmt::format("{}{}\n", header, line)),
                ElementsAre(is("2 warning", "not read")));
  }
  EXPECT_THAT(directives_in(fmt::format("\xEF\xBB\xBF{}", header)),
              ElementsAre(is("1 warning", "byte-order mark")));
}

TEST(Architectures, MachineCodeRunsInItsMajorVersionAndPtxOnAnyLater) {
  for (const auto& [flags, gpu, runs] :
       {std::tuple("'-arch=sm_80'", "H100", true),
        {"'-arch', 'sm_90'", "A100", false},
        {"'-arch=sm_90a'", "B200", false},
        {"'-arch=sm_100'", "H100", false},
        {"'-gencode=arch=compute_80,code=sm_80'", "L4", true},
        {"'-gencode=arch=compute_80,code=sm_80'", "H100", false},
        {"'-gencode', 'arch=compute_80,code=[sm_80,compute_80]'", "H100", true},
        {"'-arch=sm_100a', '-gencode=arch=compute_90a,code=sm_90a'", "H100", true},
        {"'-arch=sm_100a', f'-arch=sm_{own}'", "H100", true},
        {"'-O3']  # ['-arch=sm_100a'", "H100", true},
        {"os.environ.update(TORCH_CUDA_ARCH_LIST='8.0;8.9')", "H100", false},
        {"os.environ.update(TORCH_CUDA_ARCH_LIST='8.0+PTX')", "H100", true}}) {
    const auto findings = architectures_in(fmt::format("\nflags = [{}]", flags), gpu);
    EXPECT_EQ(findings.empty(), runs) << flags << " on " << gpu;
    EXPECT_THAT(findings, testing::Each(is("2 error", gpu)));
  }
}

TEST(Architectures, SeverityFollowsHowSureItIs) {
  EXPECT_THAT(architectures_in("'-arch=sm_90a'", ""), ElementsAre(is("1 note", "B200, A100, L4")));
  EXPECT_THAT(architectures_in("'-arch=sm_120'", ""), ElementsAre(is("1 error", "sm_120")));
  EXPECT_THAT(architectures_in("if get_device_capability()[0] > 9: f = '-arch=sm_100a'", "H100"),
              ElementsAre(is("1 warning", "sm_100a")));
  EXPECT_THAT(architectures_in("//!POPCORN gpu A100\n// kettle: nvcc -arch=sm_90a", "", "k.cu"),
              ElementsAre(is("2 error", "A100")));
}

}  // namespace
}  // namespace kettle
