#include <gtest/gtest.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

TEST(SolveQuickly, GivesTheBoardsInputsBitForBit) {
  const Reference& task = find_reference("vectorsum");
  const at::Device gpu(at::kCUDA, 0);
  for (const std::int64_t size : {1, 1023, 4096, 1'000'003, 52'428'800}) {
    for (const std::int64_t seed : {std::int64_t{1}, mix_seed(12345, 123'456'789)}) {
      const Values values = {{"size", size}, {"seed", seed}};
      const Solved solved = task.solve_quickly(values, gpu).value_or(Solved{});
      const Inputs inputs = task.generate(values, gpu);
      EXPECT_TRUE(solved.inputs.at(0).equal(inputs[0])) << size;
      EXPECT_FLOAT_EQ(solved.expected.item<float>(), task.run_reference(inputs).item<float>());
    }
  }
}

}  // namespace
}  // namespace kettle
