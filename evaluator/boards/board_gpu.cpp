#include "boards/board_gpu.h"

#include <map>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
constexpr std::int64_t gibibyte = 1 << 30;

}  // namespace

std::optional<BoardGpu> find_board_gpu(std::string_view name) {
  static const BoardGpu b200 = {"B200",    {10, 0},        148,           2048,
                                227 << 10, 178 * gibibyte, 126 * mebibyte};
  static const std::map<std::string, BoardGpu> known = {
      {"t4", {"T4", {7, 5}, 40, 1024, 64 << 10, 15 * gibibyte, 4 * mebibyte}},
      {"a100", {"A100", {8, 0}, 108, 2048, 163 << 10, 80 * gibibyte, 40 * mebibyte}},
      {"l4", {"L4", {8, 9}, 58, 1536, 99 << 10, 22 * gibibyte, 48 * mebibyte}},
      {"h100", default_board_gpu()},
      {"b200", b200},
      {"b200_nebius", b200},
      {"nvidia", b200}};
  const auto found = known.find(lower_case(name));
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

const BoardGpu& default_board_gpu() {
  static const BoardGpu h100 = {"H100", {9, 0}, 132, 2048, 227 << 10, 80 * gibibyte, 50 * mebibyte};
  return h100;
}

bool is_amd_gpu(std::string_view name) {
  return lower_case(name).starts_with("mi");
}

}  // namespace kettle
