#include "worker/diagnose/operations.h"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/geqrf.h>
#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <gtest/gtest.h>

#include "worker/tasks/built_in/built_in_task.h"
#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

double fp32_count(const std::function<void()>& work) {
  return count_operations(work)[at::kFloat];
}

TEST(Operations, ProductsAreCountedOnceHoweverTheyAreAskedFor) {
  const at::Tensor batch = at::ones({2, 3, 4});
  EXPECT_EQ(fp32_count([&] { batch.matmul(at::ones({2, 4, 5})); }), 240);
  EXPECT_EQ(fp32_count([&] { at::linear(batch, at::ones({5, 4}), at::ones({5})); }), 240);
  EXPECT_EQ(fp32_count([&] { at::scaled_dot_product_attention(batch, batch, batch); }), 288);
  EXPECT_EQ(fp32_count([&] { at::conv2d(at::ones({2, 3, 8, 8}), at::ones({5, 3, 3, 3})); }), 19440);
  EXPECT_TRUE(count_operations([&] { batch.exp().sum(); }).empty());
  const at::Tensor narrow = at::ones({2, 2}, at::kBFloat16);
  EXPECT_EQ(count_operations([&] { narrow.mm(narrow); }), (Operations{{at::kBFloat16, 16}}));
}

class IdleSubmission final : public Submission {
  void load() override {}
  void bind(const Inputs& /*inputs*/) override {}
  void call() override {}
  Output output() override { return {}; }
  void drop_output() override {}
};

TEST(Operations, AReferenceThatRanWithItsGeneratorIsCounted) {
  const std::unique_ptr<Task> task =
      make_built_in_task(find_reference("matmul"), std::make_unique<IdleSubmission>(), at::kCPU);
  const std::unique_ptr<Case> made = task->make_case(parse_case("m: 2; n: 3; k: 4; seed: 1"));
  EXPECT_EQ(count_references_operations(*made), (Operations{{at::kHalf, 48}}));
}

TEST(Operations, FactorisationsHaveTheirTextbookCounts) {
  const at::Tensor matrix = at::eye(6);
  EXPECT_DOUBLE_EQ(fp32_count([&] { at::linalg_cholesky(matrix); }), 72);
  EXPECT_DOUBLE_EQ(fp32_count([&] { at::geqrf(matrix); }), 288);
  EXPECT_DOUBLE_EQ(fp32_count([&] { at::linalg_eigh(matrix); }), 1944);
}

}  // namespace
}  // namespace kettle
