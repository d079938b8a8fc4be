#include "worker/harness/compare.h"

#include <cmath>

#include "helpers.h"
#include "worker/harness/edge_values.h"

namespace kettle {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

double rounded(double value, at::ScalarType type) {
  if (type == at::kDouble) return value;
  const auto single = static_cast<float>(value);
  if (type == at::kHalf) return c10::Half(single);
  return type == at::kBFloat16 ? static_cast<float>(c10::BFloat16(single)) : single;
}

/// The check for one element, a rounding at a time, as torch does it on the CPU. There a scalar is
/// multiplied in at float's precision or more, but is rounded to the tensor's dtype to be added.
bool is_wrong(double got, at::ScalarType got_type, double wanted, at::ScalarType wanted_type,
              const Tolerance& tolerance) {
  if (std::isnan(got) || std::isnan(wanted)) return std::isnan(got) != std::isnan(wanted);
  if (std::isinf(got) || std::isinf(wanted)) return got != wanted;
  const double relative = rounded(tolerance.relative, at::promote_types(wanted_type, at::kFloat));
  const double scaled = rounded(std::abs(wanted) * relative, wanted_type);
  const double allowed = rounded(scaled + rounded(tolerance.absolute, wanted_type), wanted_type);
  return std::abs(rounded(got - wanted, at::promote_types(got_type, wanted_type))) > allowed;
}

void expect_exact_edge(at::ScalarType got_type, at::ScalarType wanted_type,
                       const Tolerance& tolerance) {
  constexpr std::int64_t size = 3000;
  const auto [received, expected] = edge_values(got_type, wanted_type, tolerance, size, 8);
  const at::Tensor mask = mismatch_mask(received, expected, tolerance);
  const at::Tensor got = received.to(at::kDouble);
  const at::Tensor wanted = expected.to(at::kDouble);
  for (std::int64_t i = 0; i < size; ++i) {
    const double a = got.const_data_ptr<double>()[i];
    const double b = wanted.const_data_ptr<double>()[i];
    ASSERT_EQ(mask.const_data_ptr<bool>()[i], is_wrong(a, got_type, b, wanted_type, tolerance))
        << a << " as " << got_type << " against " << b << " as " << wanted_type;
  }
  // Both sides of the edge were tried.
  EXPECT_GT(mask.sum().item<std::int64_t>(), size / 20);
  EXPECT_LT(mask.sum().item<std::int64_t>(), size - (size / 20));
}

TEST(Compare, RoundsEachStepAtTheEdgeOfTheToleranceInEveryDtype) {
  for (const at::ScalarType got_type : float_types) {
    for (const at::ScalarType wanted_type : float_types) {
      for (const Tolerance& tolerance : board_tolerances)
        expect_exact_edge(got_type, wanted_type, tolerance);
    }
  }
}

TEST(Compare, ListsTheFirstFiveInTheBoardsWords) {
  const at::Tensor expected = at::zeros({2, 4});
  const at::Tensor received =
      at::tensor({0.0F, 0.1F, NAN, INFINITY, -2.0F, 1e-5F, 3.0F, 4.0F}).view({2, 4});
  EXPECT_THAT(
      list_mismatches(received, expected, Tolerance()),
      ElementsAre("Number of mismatched elements: 7", "ERROR AT (0, 1): 0.10000000149011612 0.0",
                  "ERROR AT (0, 2): nan 0.0", "ERROR AT (0, 3): inf 0.0",
                  "ERROR AT (1, 0): -2.0 0.0", "ERROR AT (1, 1): 9.999999747378752e-06 0.0",
                  "... and 2 more mismatched elements."));
}

TEST(Compare, HandlesScalarsViewsAndOtherDtypes) {
  EXPECT_THAT(list_mismatches(at::ones({}, at::kInt), at::zeros({}), Tolerance()),
              ElementsAre("Number of mismatched elements: 1", "ERROR AT (): 1 0.0"));
  const at::Tensor square = at::arange(4.0).view({2, 2});
  EXPECT_EQ(list_mismatches(square.t(), square, Tolerance()).at(1), "ERROR AT (0, 1): 2.0 1.0");
  EXPECT_THAT(list_mismatches(at::ones({1}), at::ones({}), Tolerance()),
              ElementsAre("SIZE MISMATCH"));
  EXPECT_THAT(list_mismatches(at::ones({0}), at::ones({0}), Tolerance()), IsEmpty());
}

TEST(Compare, AnExactCheckBroadcastsAndTripsWhereTheBoardsDoes) {
  const at::Tensor counts = at::arange(3);
  EXPECT_THAT(list_mismatches(counts.to(at::kInt).view({1, 3}), counts, std::nullopt), IsEmpty());
  EXPECT_EQ(list_mismatches(counts * 2, counts, std::nullopt).at(1), "ERROR AT (1,): 2 1");
  EXPECT_THROW(list_mismatches(at::ones({1, 3}), counts, std::nullopt), c10::IndexError);
}

}  // namespace
}  // namespace kettle
