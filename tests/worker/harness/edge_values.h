#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include "worker/harness/compare.h"

namespace kettle {

inline constexpr std::array float_types = {at::kHalf, at::kBFloat16, at::kFloat, at::kDouble};

/// The boards' own, and one that is loose enough to matter in bfloat16.
inline constexpr auto board_tolerances =
    std::to_array<Tolerance>({{1e-5, 1e-8}, {1e-4, 1e-4}, {1e-3, 1e-3}, {0.16384, 0.16384}});

/// A received and an expected CPU tensor. Each received value is within two representable steps of
/// the tolerance's edge, and the first few pair every kind of non-finite value with every other.
inline std::pair<at::Tensor, at::Tensor> edge_values(at::ScalarType received_type,
                                                     at::ScalarType expected_type,
                                                     const Tolerance& tolerance, std::int64_t size,
                                                     std::uint64_t seed) {
  const at::Generator random = at::detail::createCPUGenerator(seed);
  const auto pick = [&](std::int64_t low, std::int64_t high) {
    return at::randint(low, high + 1, {size}, random, at::kDouble);
  };
  const at::Tensor expected =
      (at::randn({size}, random, at::kDouble) * at::exp2(pick(-26, 13))).to(expected_type);
  const at::Tensor exact = expected.to(at::kDouble);
  const at::Tensor reach = exact.abs() * tolerance.relative + tolerance.absolute;
  const at::Tensor received = (exact + reach * (pick(0, 1) * 2 - 1)).to(received_type);

  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (int step = 0; step < 2; ++step) {
    const at::Tensor way = pick(-1, 1);
    received.copy_(
        at::where(way == 0, received, received.nextafter((way * infinity).to(received_type))));
  }
  const at::Tensor special =
      at::tensor({infinity, -infinity, std::numeric_limits<double>::quiet_NaN(), 1.0});
  received.slice(0, 0, 16).copy_(special.repeat_interleave(4));
  expected.slice(0, 0, 16).copy_(special.repeat(4));
  return {received, expected};
}

}  // namespace kettle
