#include <algorithm>
#include <span>

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>

#include <fmt/ranges.h>

#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

/// Fewer are isolated errors.
constexpr std::int64_t least_region_size = 5;
/// A triangular result fills half of a box.
constexpr double least_wrong_share = 1.0 / 3;
constexpr std::size_t listed_indices = 6;

/// The indices of one dimension that a region covers.
struct Span {
  std::int64_t dim = 0;
  std::vector<std::int64_t> indices;
  /// Broadcasts to the result's shape.
  at::Tensor mask;
};

using Box = std::vector<Span>;

class RegionFinder {
 public:
  explicit RegionFinder(const Mismatch& mismatch) : mismatch_(mismatch), wrong_(mismatch.wrong) {
    for (std::int64_t dim = 0; dim < wrong_.dim(); ++dim) {
      if (wrong_.size(dim) > 1) dims_.push_back(dim);
    }
  }

  std::optional<Region> find() const {
    if (dims_.size() < 2 || mismatch_.wrong_count < least_region_size) return std::nullopt;
    Box box;
    for (const std::int64_t dim : dims_) {
      if (Span span = span_of(dim); std::ssize(span.indices) < wrong_.size(dim))
        box.push_back(span);
    }
    if (auto triangle = find_triangle(box)) return triangle;
    if (box.empty() || !is_filled(mask_of(box)) || is_one_place_in_each_entry(box))
      return std::nullopt;
    if (auto block = find_trailing_block(box)) return block;

    for (std::size_t i = box.size(); i-- > 0;) {
      Box wider = box;
      wider.erase(wider.begin() + static_cast<std::ptrdiff_t>(i));
      if (!has_right_part(mask_of(wider) & ~mask_of(box))) box = wider;
    }
    if (box.empty()) return std::nullopt;
    const bool is_one_slice = box.size() == 1 && box.front().indices.size() == 1;
    const std::string remark = is_one_slice ? source_of(box.front()) : "";
    std::optional<Region> found =
        region(name_of(box) + remark, mask_of(box), is_one_slice,
               "check the index and the bounds that lead there, and that the grid covers it");
    if (found) found->is_of_whole_entries = box.size() == 1 && is_batch(box.front().dim);
    return found;
  }

 private:
  bool is_batch(std::int64_t dim) const { return dims_.size() > 2 && dim == 0; }
  std::int64_t rows_dim() const { return dims_[dims_.size() - 2]; }
  std::int64_t columns_dim() const { return dims_.back(); }

  at::Tensor along(std::int64_t dim, const at::Tensor& values) const {
    std::vector<std::int64_t> shape(wrong_.dim(), 1);
    shape[dim] = wrong_.size(dim);
    return values.view(shape);
  }

  at::Tensor index_in(std::int64_t dim) const {
    return along(dim, at::arange(wrong_.size(dim), wrong_.options().dtype(at::kLong)));
  }

  /// The entries of a batch stand apart. Elsewhere it runs from the first wrong slice to the last.
  Span span_of(std::int64_t dim) const {
    at::Tensor marks = wrong_.movedim(dim, 0).flatten(1).any(1);
    if (!is_batch(dim)) marks.slice(0, first_true(marks), last_true(marks) + 1).fill_(true);
    const at::Tensor found = marks.nonzero().cpu().contiguous();
    const std::span indices(found.const_data_ptr<std::int64_t>(), found.numel());
    return {dim, {indices.begin(), indices.end()}, along(dim, marks)};
  }

  at::Tensor mask_of(const Box& box) const {
    at::Tensor mask = wrong_.new_ones(wrong_.sizes());
    for (const Span& span : box) mask &= span.mask;
    return mask;
  }

  bool is_filled(const at::Tensor& mask) const {
    return count_true(wrong_ & mask) == mismatch_.wrong_count &&
           static_cast<double>(mismatch_.wrong_count) >=
               least_wrong_share * static_cast<double>(count_true(mask));
  }

  bool has_right_part(const at::Tensor& mask) const {
    return (telling_ & mask & ~wrong_).any().item<bool>();
  }

  bool is_one_place_in_each_entry(const Box& box) const {
    if (!is_batch(dims_.front())) return false;
    return count_true(mask_of(box).any(0)) < least_region_size;
  }

  Box leading_part(Box box) const {
    std::erase_if(box, [&](const Span& span) { return span.dim >= rows_dim(); });
    return box;
  }

  std::string name_of(const Box& box) const {
    std::vector<std::string> names;
    for (const auto& [dim, indices, mask] : box) {
      const bool is_one = indices.size() == 1;
      const bool is_run = indices.back() - indices.front() + 1 == std::ssize(indices);
      const std::span listed = std::span(indices).first(std::min(indices.size(), listed_indices));
      const std::string which = is_run && !is_one
                                    ? fmt::format("{} to {}", indices.front(), indices.back())
                                    : fmt::format("{}{}", fmt::join(listed, ", "),
                                                  listed.size() < indices.size() ? ", ..." : "");
      if (is_batch(dim)) {
        names.push_back(fmt::format("batch {} {}", is_one ? "entry" : "entries", which));
      } else if (dim >= rows_dim()) {
        names.push_back(
            fmt::format("{}{} {}", dim == rows_dim() ? "row" : "column", is_one ? "" : "s", which));
      } else {
        names.push_back(
            fmt::format("{} {} of dimension {}", is_one ? "index" : "indices", which, dim));
      }
    }
    return fmt::format("{}", fmt::join(names, ", "));
  }

  std::string within(const Box& leading, const std::string& part) const {
    return leading.empty() ? part : fmt::format("{} of {}", part, name_of(leading));
  }

  std::optional<Region> find_triangle(const Box& box) const {
    if (wrong_.size(rows_dim()) != wrong_.size(columns_dim())) return std::nullopt;
    const Box leading = leading_part(box);
    const at::Tensor offset = index_in(columns_dim()) - index_in(rows_dim());
    for (const auto& [part, name] : {std::pair(offset == 0, "the diagonal"),
                                     std::pair(offset > 0, "the triangle above the diagonal"),
                                     std::pair(offset < 0, "the triangle below the diagonal"),
                                     std::pair(offset >= 0, "the upper triangle"),
                                     std::pair(offset <= 0, "the lower triangle")}) {
      const at::Tensor entries = mask_of(leading);
      if (!is_filled(entries & part) || !has_right_part(entries & ~part)) continue;
      // A corner of the matrix lies in a triangle too.
      const at::Tensor covered = entries & part & mask_of(box);
      if (count_true(covered) * 10 < count_true(entries & part) * 9) continue;
      return region(within(leading, name), entries & part, true,
                    "check the test of row against column. Working in place leaves the input's "
                    "values in the half that should be zero");
    }
    return std::nullopt;
  }

  std::optional<Region> find_trailing_block(const Box& box) const {
    const Box leading = leading_part(box);
    if (box.size() != leading.size() + 2) return std::nullopt;
    for (const Span& span : std::span(box).last(2)) {
      if (span.indices.size() < 2 || span.indices.back() + 1 < wrong_.size(span.dim))
        return std::nullopt;
    }
    const std::string name =
        fmt::format("the trailing {} x {} block", box[box.size() - 2].indices.size(),
                    box.back().indices.size());
    return region(within(leading, name), mask_of(box), true,
                  "check the last update of the trailing matrix, and the last partial tile");
  }

  /// Says so if this one slice holds what belongs in another.
  std::string source_of(const Span& slice) const {
    const at::Tensor held = mismatch_.received.narrow(slice.dim, slice.indices.front(), 1);
    if (!held.any().item<bool>()) return ", which is zero";
    const at::Tensor fits =
        mismatch_.resembles(held, mismatch_.expected).movedim(slice.dim, 0).flatten(1).all(1);
    if (!fits.any().item<bool>()) return {};
    return ", which holds the right values of " + name_of({{slice.dim, {first_true(fits)}}});
  }

  std::optional<Region> region(const std::string& name, const at::Tensor& mask, bool is_distinct,
                               const char* fix) const {
    if (!mismatch_.has_boards_tolerance() &&
        !mismatch_.is_right(mismatch_.expected.where(mask, mismatch_.received))) {
      return std::nullopt;
    }
    return Region{{.code = "wrong-region", .message = "it is wrong only in " + name, .fix = fix},
                  is_distinct};
  }

  const Mismatch& mismatch_;
  const at::Tensor& wrong_;
  at::Tensor telling_ = mismatch_.telling();
  /// Those with more than one index.
  std::vector<std::int64_t> dims_;
};

}  // namespace

std::optional<Region> find_region(const Mismatch& mismatch) {
  return RegionFinder(mismatch).find();
}

}  // namespace kettle
