#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kettle {

struct Capability {
  int major = 0;
  int minor = 0;

  /// As in sm_90.
  int version() const { return (10 * major) + minor; }
  bool operator==(const Capability&) const = default;
};

/// One of the NVIDIA cards that boards rank on.
struct BoardGpu {
  std::string model;
  Capability capability;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  /// The most that one block can ask for.
  int shared_bytes = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t l2_bytes = 0;

  bool operator==(const BoardGpu&) const = default;
};

/// By a board's name for it, such as "B200_Nebius", in any letter case. Nothing for one that is not
/// NVIDIA's, or unknown.
std::optional<BoardGpu> find_board_gpu(std::string_view name);

/// What stands in where no board's card is named or known.
const BoardGpu& default_board_gpu();

bool is_amd_gpu(std::string_view name);

}  // namespace kettle
