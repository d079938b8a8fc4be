#include "driver/evaluate/out_of_memory.h"

#include <algorithm>
#include <cmath>
#include <regex>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

/// CUDA's context and libraries take less.
constexpr std::int64_t least_held_by_others = std::int64_t{2} << 30;

constexpr const char* own_fix =
    "keep no tensors between calls, and work in tiles instead of making the whole intermediate";

/// The size in `pattern`'s place SIZE, as torch prints it: "1.50 GiB".
std::optional<std::int64_t> size_in(const std::string& error, const char* pattern) {
  const std::regex sized(
      replace_all(pattern, "SIZE", R"((\d{1,18}(?:\.\d\d)?) (bytes|KiB|MiB|GiB))"));
  std::smatch match;
  if (!std::regex_search(error, match, sized)) return std::nullopt;
  const auto power = static_cast<int>(std::string_view("bKMG").find(match.str(2).front()));
  return static_cast<std::int64_t>(std::min(std::ldexp(std::stod(match[1]), 10 * power), 0x1p62));
}

bool lacks_host_memory(const std::string& error) {
  return error.find("can't allocate memory") != std::string::npos;
}

}  // namespace

bool is_out_of_memory(const std::string& error) {
  return lacks_host_memory(error) || error.find("out of memory") != std::string::npos;
}

std::optional<Finding> read_out_of_memory(const std::string& error, bool checker_raised) {
  if (!is_out_of_memory(error)) return std::nullopt;

  const auto asked = size_in(error, "[Tt]ried to allocate SIZE");
  Finding finding = {
      .code = "out-of-memory",
      .message =
          fmt::format("{} asked for {} {}'s memory", checker_raised ? "the board's checker" : "it",
                      asked ? binary_size(*asked) + " of the" : "more than is left of the",
                      lacks_host_memory(error) ? "host" : "GPU"),
      .fix = own_fix};
  const auto total = size_in(error, "total capacity of SIZE");
  const auto free = size_in(error, "of which SIZE is free");
  const auto tensors = size_in(error, "SIZE is allocated by PyTorch");
  if (!total || !free || !tensors) return finding;

  // In a container torch cannot tell its own process from others, so they are what is left over.
  const std::int64_t cached = size_in(error, "SIZE is reserved by PyTorch").value_or(0);
  const std::int64_t others = std::max<std::int64_t>(0, *total - *free - *tensors - cached);
  finding.message += fmt::format(
      ", with {} of {} free. This run's tensors held {}, and torch's cache {}. Other processes and "
      "memory taken outside torch held {}",
      binary_size(*free), binary_size(*total), binary_size(*tensors), binary_size(cached),
      binary_size(others));
  if (others >= least_held_by_others && asked && *asked <= *free + others) {
    finding.fix =
        "it would fit on an idle card: see who holds the memory with nvidia-smi, or name another "
        "--device. If nobody does, look for a cudaMalloc that is never freed";
  }
  return finding;
}

}  // namespace kettle
