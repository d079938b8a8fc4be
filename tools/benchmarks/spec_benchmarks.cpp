#include <benchmark/benchmark.h>

#include "boards/catalog.h"

namespace kettle {
namespace {

/// What every run does: find one board, with its dialect.
void load_one_board(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) {
    const Catalog catalog(fs::path(KETTLE_SOURCE_FOLDER) / "task_specs", {});
    benchmark::DoNotOptimize(catalog.find("prefixsum_v2"));
  }
}
BENCHMARK(load_one_board)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace kettle
