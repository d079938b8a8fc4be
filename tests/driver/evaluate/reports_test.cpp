#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "driver/evaluate/out_of_memory.h"
#include "driver/evaluate/races.h"

namespace kettle {
namespace {

using testing::HasSubstr;

std::string torchs_message(const char* free, const char* tensors) {
  return fmt::format(
      "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 GiB. GPU 0 has a total "
      "capacity of 80.00 GiB of which {} is free. Process 7 has 1.00 GiB memory in use. Of the "
      "allocated memory {} is allocated by PyTorch, and 512.00 MiB is reserved by PyTorch but "
      "unallocated.",
      free, tensors);
}

TEST(OutOfMemory, SaysWhoHeldTheMemory) {
  const Finding own =
      read_out_of_memory(torchs_message("9.00 GiB", "70.00 GiB"), false).value_or(Finding());
  EXPECT_EQ(own.code.name(), "out-of-memory");
  EXPECT_THAT(own.message, HasSubstr("it asked for 20"));
  EXPECT_THAT(own.message, HasSubstr("tensors held 70"));
  EXPECT_THAT(own.message, HasSubstr("outside torch held 512"));
  EXPECT_THAT(own.fix, HasSubstr("keep no tensors"));

  const Finding others =
      read_out_of_memory(torchs_message("9.50 GiB", "0 bytes"), true).value_or(Finding());
  EXPECT_THAT(others.message, HasSubstr("the board's checker asked"));
  EXPECT_THAT(others.message, HasSubstr("outside torch held 70"));
  EXPECT_THAT(others.fix, HasSubstr("idle card"));
}

TEST(OutOfMemory, NeedsNoSizesAndTakesNoOtherError) {
  EXPECT_TRUE(read_out_of_memory("CUDA error: out of memory", false));
  EXPECT_FALSE(read_out_of_memory("ValueError: tried to allocate 3 bytes", false));
}

Finding race_in(std::string_view output) {
  return read_race_report(output, parse_source("/home/me/k.cu", "__shared__")).value_or(Finding());
}

constexpr const char* librarys_race =
    "========= Error: Race reported between Write access at scan()+0x10 in /cub/scan.cuh:9\n"
    "=========     and Read access at scan()+0x20 in /cub/scan.cuh:12 [4 hazards]\n"
    "=========\n";

TEST(Races, TheFirstInTheSubmissionGivesBothLines) {
  const Finding race = race_in(std::string(librarys_race) +
                               "========= Error: Race reported between Write access at void "
                               "f<(int)32>(float *)+0x90 in /home/me/k.cu:15\n"
                               "=========     and Read access at void f<(int)32>(float *)+0x100 in "
                               "/home/me/k.cu:17 [508 hazards]\n"
                               "=========\n");
  EXPECT_EQ(race.code.name(), "race");
  EXPECT_EQ(race.line, 15);
  EXPECT_THAT(
      race.message,
      HasSubstr("in void f<(int)32>(float *), a write on line 15 races with a read on line 17"));
}

TEST(Races, ALibrarysOrOneWithinAWarpIsLeftOut) {
  EXPECT_NE(race_in(librarys_race).code.name(), "race");
  EXPECT_NE(
      race_in(
          "========= Warning: Race reported between Write access at f()+0x1 in /home/me/k.cu:3\n"
          "=========     and Read access at f()+0x2 in /home/me/k.cu:4 [1 hazards]\n")
          .code.name(),
      "race");
}

TEST(Races, ADivergentBarrierGivesItsLine) {
  const Finding race = race_in(
      "========= Barrier error detected. Divergent thread(s) in block.\n"
      "=========     at f(int *)+0x578 in /home/me/k.cu:54\n"
      "=========     by thread (32,0,0) in block (0,0,0)\n");
  EXPECT_EQ(race.line, 54);
  EXPECT_THAT(race.message, HasSubstr("divergent thread(s) in block"));
}

}  // namespace
}  // namespace kettle
