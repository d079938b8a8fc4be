#include "driver/machine/differences.h"

#include <gmock/gmock.h>

namespace kettle {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string difference_of(const std::string& version, const std::string& cuda) {
  return difference_in_torch({.version = version, .cuda_version = cuda},
                             Yaml::load(KETTLE_SOURCE_FOLDER "/task_specs/runners.yml"));
}

TEST(Differences, VersionsAreComparedAsNumbersAsFarAsTheBoardsIsGiven) {
  EXPECT_EQ(difference_in_python("3.13.5", "3.13"), "");
  EXPECT_EQ(difference_in_python("", "3.13"), "");
  EXPECT_THAT(difference_in_python("3.9.1", "3.13"), StartsWith("older"));
  EXPECT_THAT(difference_in_triton("3.10.0+git12", "3.7.0"), StartsWith("newer"));
  EXPECT_THAT(difference_in_toolkit("13.0.88 (/opt/13.3/nvcc)", "13.3"), StartsWith("older"));
}

TEST(Differences, ATorchDiffersByItsReleaseAndItsCuda) {
  EXPECT_EQ(difference_of("2.12.0+cu130", "13.0"), "");
  EXPECT_THAT(difference_of("2.12.0+cu126", "12.6"), StartsWith("built for CUDA 12.6"));
  EXPECT_THAT(difference_of("2.11.0", ""),
              AllOf(StartsWith("older"), HasSubstr("CPU-only"), Not(HasSubstr("tested"))));
  EXPECT_THAT(difference_of("3.0.0a0+git1", "13.0"), HasSubstr("newer than those that Kettle"));
  EXPECT_THAT(difference_of("2.9.1", "13.0"), HasSubstr("older than those that Kettle"));
}

}  // namespace
}  // namespace kettle
