#include "driver/build/source.h"

#include "driver/build/toolchain.h"
#include "helpers.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

using testing::ElementsAre;

Source read(const std::string& name, const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder.path() / name, text);
  return read_source(folder.path() / name);
}

TEST(Source, ReadsBuildLines) {
  const Source source =
      read("a.cu",
           "\xEF\xBB\xBF// kettle: nvcc -lcublas\r\n  //kettle: nvcc -I \"my dir\" -DA='b c'\r\n");
  EXPECT_THAT(source.flags, ElementsAre("-lcublas", "-I", "my dir", "-DA=b c"));
  EXPECT_THAT([] { read("a.cu", "\n// kettle: clang -O2"); },
              fails_with(ExitCode::Error, "a.cu:2:"));
  EXPECT_THAT([] { read("a.cu", "// kettle: nvcc \"-O2"); }, fails_with(ExitCode::Error, "quote"));
}

TEST(Source, ACppThatUsesCudaIsBuiltAsCuda) {
  EXPECT_EQ(read("a.cpp", "#include <cmath>\n// kettle: c++ -fopenmp").language, Language::Cpp);
  EXPECT_EQ(read("a.cpp", "# include <cublas_v2.h>").language, Language::Cuda);
  EXPECT_EQ(read("a.cpp", "// kettle: nvcc").language, Language::Cuda);
}

TEST(Source, RefusesWhatIsNoSubmission) {
  EXPECT_THAT([] { read("a.txt", ""); }, fails_with(ExitCode::Usage, "expected a .py"));
  EXPECT_THAT([] { read("a.py", "\n# caf\xE9\n"); },
              fails_with(ExitCode::Usage, "a.py:2: this is not UTF-8"));
  EXPECT_THAT([] { read("a.py", std::string("#\0", 2)); }, fails_with(ExitCode::Usage, "UTF-16"));
  EXPECT_THAT([] { read_source("missing.py"); }, fails_with(ExitCode::Usage, "No such file"));
}

TEST(Toolchain, HopperAndBlackwellGetTheirOwnInstructions) {
  EXPECT_EQ(cuda_architecture({8, 9}), "89");
  EXPECT_EQ(cuda_architecture({9, 0}), "90a");
  EXPECT_EQ(cuda_architecture({10, 0}), "100a");
}

}  // namespace
}  // namespace kettle
