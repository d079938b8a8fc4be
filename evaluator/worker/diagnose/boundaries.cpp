#include <algorithm>
#include <set>

#include <ATen/TensorOperators.h>

#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

double density(const at::Tensor& mask) {
  return static_cast<double>(count_true(mask)) / static_cast<double>(mask.numel());
}

/// For each dimension, the index from which every slice is wrong, if nothing is wrong elsewhere.
std::vector<Boundary> boundaries_along_dims(const Mismatch& mismatch) {
  const at::Tensor& wrong = mismatch.wrong;
  const at::Tensor telling = mismatch.telling();
  std::vector<Boundary> boundaries;
  at::Tensor inside = wrong;
  for (int dim = 0; dim < wrong.dim(); ++dim) {
    const std::int64_t extent = wrong.size(dim);
    const auto in_each_slice = [&](const at::Tensor& mask) {
      return mask.movedim(dim, 0).flatten(1).sum(1);
    };
    const at::Tensor is_sound = in_each_slice(wrong) * 10 < in_each_slice(telling) * 9;
    const std::int64_t start = is_sound.any().item<bool>() ? last_true(is_sound) + 1 : 0;
    if (start < extent) boundaries.push_back({dim, extent, start});
    inside = inside.narrow(dim, 0, start);
  }
  if (count_true(inside) > 0) boundaries.clear();
  return boundaries;
}

std::optional<Boundary> boundary_in_memory_order(const Mismatch& mismatch) {
  // A wide tolerance would let the first elements past the boundary through.
  const at::Tensor differs =
      (mismatch.wrong | ~mismatch.resembles(mismatch.received, mismatch.expected)).flatten();
  const std::int64_t start = first_true(differs);
  if (density(differs.slice(0, start, start + 16)) < 0.5 ||
      density(differs.slice(0, start)) < 0.25) {
    return std::nullopt;
  }
  return Boundary{Boundary::in_memory_order, differs.numel(), start};
}

/// A reduction shows no position, but may be the right answer for just the start of its input.
std::vector<Boundary> boundaries_in_input(const Mismatch& mismatch) {
  // A task's own reference may not take an input of another size.
  if (!mismatch.input->buffer_dtype()) return {};
  const at::Tensor& input = mismatch.input->tensors().front();
  const std::int64_t extent = input.numel();
  if (input.dim() != 1 || mismatch.expected.numel() >= extent) return {};

  std::set<std::int64_t> starts;
  for (std::int64_t tile = smallest_tile; tile / 2 < extent; tile *= 2) {
    starts.insert({tile, extent / tile * tile});
  }
  std::vector<Boundary> boundaries;
  for (const std::int64_t start : starts) {
    if (start >= extent) break;
    Inputs inputs = mismatch.input->tensors();
    inputs.front() = input.slice(0, 0, start);
    if (mismatch.input.with_tensors(inputs).accepts({mismatch.received})) {
      boundaries.push_back({Boundary::in_input, extent, start});
    }
  }
  return boundaries;
}

}  // namespace

std::vector<Boundary> find_boundaries(const Mismatch& mismatch) {
  std::vector<Boundary> boundaries = boundaries_in_input(mismatch);
  if (mismatch.wrong.dim() > 1) {
    std::ranges::copy(boundaries_along_dims(mismatch), std::back_inserter(boundaries));
  }
  if (const auto flat = boundary_in_memory_order(mismatch)) boundaries.push_back(*flat);
  return boundaries;
}

}  // namespace kettle
