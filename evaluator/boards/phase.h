#pragma once

#include <cstdint>

namespace kettle {

/// Before each phase the server runs a submission once as a script, for at most this long, so that
/// it builds.
inline constexpr double server_build_seconds = 120;

/// One run of the board's harness. Each has a process of its own.
enum class Phase : std::uint8_t { Test, Benchmark, Leaderboard };

constexpr const char* name_of(Phase phase) {
  switch (phase) {
    case Phase::Test: return "test";
    case Phase::Benchmark: return "benchmark";
    case Phase::Leaderboard: return "leaderboard";
  }
  return "";
}

constexpr bool is_timed(Phase phase) {
  return phase != Phase::Test;
}

/// How the timed cases combine into a score.
enum class Ranking : std::uint8_t { Last, Mean, Geom };

constexpr const char* name_of(Ranking ranking) {
  switch (ranking) {
    case Ranking::Last: return "last";
    case Ranking::Mean: return "mean";
    case Ranking::Geom: return "geom";
  }
  return "";
}

}  // namespace kettle
