#include <algorithm>

#include <ATen/ops/constant_pad_nd.h>

#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

constexpr std::int64_t max_map_rows = 8;
constexpr std::int64_t max_map_columns = 64;

std::int64_t ceil_divide(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

}  // namespace

MismatchMap draw_map(const at::Tensor& wrong) {
  if (wrong.numel() < 2) return {};
  const std::int64_t width = wrong.size(-1);
  const std::int64_t height = wrong.numel() / width;
  const std::int64_t cell_height = ceil_divide(height, max_map_rows);
  const std::int64_t cell_width = ceil_divide(width, max_map_columns);
  const std::int64_t rows = ceil_divide(height, cell_height);
  const std::int64_t columns = ceil_divide(width, cell_width);

  const at::Tensor padded =
      at::constant_pad_nd(wrong.reshape({height, width}),
                          {0, (columns * cell_width) - width, 0, (rows * cell_height) - height});
  const at::Tensor counts = padded.view({rows, cell_height, columns, cell_width}).sum({1, 3}).cpu();
  const auto count_in = counts.accessor<std::int64_t, 2>();

  MismatchMap map = {.cell_height = cell_height, .cell_width = cell_width};
  for (std::int64_t row = 0; row < rows; ++row) {
    std::string& text = map.rows.emplace_back(columns, MismatchMap::none_wrong);
    for (std::int64_t column = 0; column < columns; ++column) {
      const std::int64_t size = std::min(cell_height, height - (row * cell_height)) *
                                std::min(cell_width, width - (column * cell_width));
      if (const std::int64_t count = count_in[row][column]; count > 0) {
        text[column] = 2 * count > size ? MismatchMap::most_wrong : MismatchMap::some_wrong;
      }
    }
  }
  return map;
}

MismatchMap draw_matrix_map(const at::Tensor& wrong) {
  if (wrong.dim() < 3 || wrong.size(-1) < 2 || wrong.size(-2) < 2) return {};
  const at::Tensor matrices = wrong.flatten(0, -3);
  if (matrices.size(0) < 2) return {};
  const std::int64_t first = first_true(matrices.flatten(1).any(1));
  MismatchMap map = draw_map(matrices[first]);
  const auto is_solid = [](const std::string& row) {
    return row.find_first_not_of(MismatchMap::most_wrong) == std::string::npos;
  };
  if (std::ranges::all_of(map.rows, is_solid)) return {};
  map.entry = unravel(first, wrong.sizes().slice(0, wrong.dim() - 2));
  return map;
}

}  // namespace kettle
