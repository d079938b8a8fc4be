#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/measurements.h"

namespace kettle {

/// A kernel, copy or memset of one call. With no GPU, a kernel that the build holds.
struct KernelProfile {
  std::string name;
  /// Medians over the traced calls. The gap is from the end of all earlier work in the call.
  std::optional<double> time_ns;
  std::optional<double> gap_ns;
  std::vector<std::int64_t> grid;
  std::vector<std::int64_t> block;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  /// Each thread's local memory, which holds spills and arrays that are indexed at run time.
  /// Unset for a library's kernel.
  std::optional<std::int64_t> spill_bytes;
  std::string sass;
  /// Above 1, the times are those of all its launches, and the rest is of the longest.
  std::int64_t launches = 1;
};

/// Where one case's time goes.
struct CaseProfile {
  enum class Limit : std::uint8_t { Memory, Compute, TensorCores, Launches };

  std::string line;
  double score_ns = 0;
  std::int64_t bytes = 0;
  /// Moving those at the speed of a copy.
  double memory_ns = 0;
  CaseCosts costs;
  /// One for each name, the longest first.
  std::vector<KernelProfile> kernels;

  double busy_ns() const;
  /// The gaps between its launches, with tracing on.
  double idle_ns() const;

  /// `Launches` if the GPU is idle for most of the score, and otherwise the larger bound. A score
  /// that beats the reference's own precision is held to the tensor cores' bound.
  Limit limit() const;
};

const char* name_of(CaseProfile::Limit limit);

/// What Nsight Compute says of a kernel's longest launch. Shares are of 1, and unset figures were
/// not collected.
struct KernelDigest {
  std::string name;
  /// Of the time of all the launches that it saw.
  double share = 0;
  std::optional<double> occupancy;
  std::optional<double> possible_occupancy;
  /// What keeps more warps off a multiprocessor: "registers". Empty if nothing does.
  std::string occupancy_limit;
  /// Instructions that load or store local memory.
  std::optional<double> spill_instructions;
  std::optional<double> bytes_per_ns;
  std::optional<double> memory_share;
  std::optional<double> compute_share;
  /// By Nsight Compute's name, "long_scoreboard", with its share of the warps' time.
  std::string stall;
  double stall_share = 0;
};

struct Profile {
  /// The last case's launches, in order.
  std::vector<KernelProfile> kernels;
  std::vector<CaseProfile> cases;
  /// Where Nsight Compute's report is, if one was made.
  std::string ncu_report;
  /// Of the kernels that take most of the time in that.
  std::vector<KernelDigest> digests;
};

}  // namespace kettle
