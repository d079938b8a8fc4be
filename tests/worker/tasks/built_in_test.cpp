#include "worker/tasks/built_in/references.h"

#include <ATen/ATen.h>

#include "boards/catalog.h"
#include "helpers.h"

namespace kettle {
namespace {

Inputs generate(const std::string& reference, const std::string& line) {
  const Reference& task = find_reference(reference);
  return task.generate(task.validate(parse_case(line)), at::kCPU);
}

std::vector<double> reference_of(const std::string& reference, const Inputs& inputs) {
  const at::Tensor result =
      find_reference(reference).run_reference(inputs).to(at::kDouble).flatten();
  return {result.const_data_ptr<double>(), result.const_data_ptr<double>() + result.numel()};
}

TEST(Tasks, EveryBoardIsSeededAndPassesOnlyItsReference) {
  const Catalog catalog(task_specs_folder(), {});
  for (const std::string& name : catalog.names()) {
    SCOPED_TRACE(name);
    const TaskSpec spec = catalog.find(name).spec;
    const Reference& task = find_reference(spec.built_in.value_or(BuiltIn()).reference);
    for (const CaseLine& entry : spec.benchmarks)
      EXPECT_NO_THROW(task.validate(parse_case(entry.text)));

    Values values = task.validate(parse_case(spec.tests[0].text));
    const Inputs inputs = task.generate(values, at::kCPU);
    ASSERT_EQ(inputs.size(), task.tuple_size);
    EXPECT_TRUE(inputs[0].equal(task.generate(values, at::kCPU)[0]));
    const at::Tensor answer = task.run_reference(inputs).clone();
    EXPECT_EQ(task.check(inputs, answer).error, "");

    values["seed"] += 13;
    EXPECT_FALSE(task.check(task.generate(values, at::kCPU), answer).passed());
    EXPECT_FALSE(at::globalContext().deterministicAlgorithms());
  }
}

TEST(Tasks, ReferencesComputeTheirFunctions) {
  using testing::DoubleNear;
  using testing::ElementsAre;
  const at::Tensor row = at::tensor({3.0F, 1.0F, 2.0F});
  const at::Tensor square = at::tensor({1.0F, 2.0F, 3.0F, 4.0F}).view({2, 2});
  EXPECT_THAT(reference_of("vectorsum", {at::tensor({1e8F, 1.0F, -1e8F}), at::empty({1})}),
              ElementsAre(1));
  EXPECT_THAT(reference_of("prefixsum", {row, at::empty({3})}), ElementsAre(3, 4, 6));
  EXPECT_THAT(reference_of("sort", {row, at::empty({3})}), ElementsAre(1, 2, 3));
  EXPECT_THAT(reference_of("vectoradd", {row, row, at::empty({3})}), ElementsAre(6, 2, 4));
  EXPECT_THAT(reference_of("matmul", {square, square, square}), ElementsAre(7, 10, 15, 22));
  EXPECT_THAT(reference_of("grayscale", {row.view({1, 1, 3}), at::empty({1, 1})}),
              ElementsAre(DoubleNear(1.7117, 1e-6)));
  EXPECT_THAT(reference_of("conv2d", {square.view({1, 1, 2, 2}), square.view({1, 1, 2, 2}), row}),
              ElementsAre(30));
  EXPECT_EQ(reference_of("histogram", {at::full({5}, 255, at::kByte), at::empty({256}, at::kLong)})
                .back(),
            5);
}

TEST(Tasks, InputsHaveTheirDistributions) {
  const at::Tensor bytes = generate("histogram", "size: 20000; contention: 90; seed: 1")[0];
  EXPECT_NEAR(bytes.bincount().max().item<double>() / 20000, 0.9, 0.01);
  const at::Tensor rows = generate("sort", "size: 10000; seed: 50")[0].view({100, 100});
  EXPECT_LT((rows.mean(1) - at::arange(50, 150)).abs().max().item<double>(), 0.5);
}

TEST(Tasks, RefuseCasesThatTheyCannotTake) {
  const auto refusal = [](const std::string& words) {
    return fails_with(ExitCode::BadSpec, words);
  };
  EXPECT_THAT([] { generate("sort", "size: 4"); }, refusal("seed is missing"));
  EXPECT_THAT([] { generate("sort", "n: 4; seed: 1"); }, refusal("unknown name 'n'"));
  EXPECT_THAT([] { generate("sort", "size: big; seed: 1"); }, refusal("whole number"));
  EXPECT_THAT([] { generate("sort", "size: 0; seed: 1"); }, refusal("at least 1"));
  EXPECT_THAT([] { generate("conv2d", "size: 2; kernelsize: 3; channels: 1; batch: 1; seed: 1"); },
              refusal("kernelsize cannot exceed size"));
}

}  // namespace
}  // namespace kettle
