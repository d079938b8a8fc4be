#include "boards/needs.h"

#include <algorithm>

#include "boards/board_gpu.h"
#include "support/text.h"

namespace kettle {
namespace {

std::int64_t largest_world_size(const TaskSpec& spec) {
  constexpr std::string_view name = "world_size:";
  std::int64_t largest = 2;
  spec.for_each_case([&](const std::string& line) {
    for (const std::string_view piece : split(line, ';')) {
      if (!trim(piece).starts_with(name)) continue;
      largest = std::max(largest, parse_integer(trim(trim(piece).substr(name.size()))).value_or(0));
    }
  });
  return largest;
}

std::string reference_text(const TaskSpec& spec) {
  const TaskFile* reference = spec.find_file(reference_file_name);
  return reference ? try_read_file(reference->source).value_or("") : "";
}

}  // namespace

std::vector<std::string> Needs::describe() const {
  std::vector<std::string> phrases;
  if (blackwell) phrases.emplace_back("a Blackwell GPU");
  if (amd) phrases.emplace_back("an AMD GPU");
  if (gpus > 1) phrases.push_back(counted(gpus, "GPU"));
  if (flush_bytes > own_flush_bytes) {
    phrases.push_back(binary_size(flush_bytes) + " of GPU memory for its cache flush");
  }
  return phrases;
}

Needs needs_of(const Board& board) {
  const TaskSpec& spec = board.spec;
  const std::string reference = spec.built_in ? "" : reference_text(spec);
  const auto mentions = [&](const char* word) { return reference.find(word) != std::string::npos; };
  // Kettle's own flush reuses a small buffer, however much it writes.
  const bool has_tasks_flush = board.dialect && !board.dialect->flush.function.empty();
  // Only Blackwell multiplies block-scaled fp4, and aiter is AMD's library of kernels.
  return {.blackwell = mentions("torch._scaled_mm(") && mentions("float4_e2m1fn_x2"),
          .amd = mentions("import aiter") || mentions("from aiter"),
          .gpus = spec.multi_gpu ? largest_world_size(spec) : 1,
          .flush_bytes = has_tasks_flush ? board.dialect->flush.bytes : 0};
}

bool is_ranked_on_amd(const TaskSpec& spec) {
  return !spec.gpus.empty() && std::ranges::all_of(spec.gpus, is_amd_gpu);
}

}  // namespace kettle
