#include <benchmark/benchmark.h>

#include "driver/tune/journal.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

void load_journal(benchmark::State& state) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "journal";
  Point point;
  point.parameters = {{"BLOCK", "@"}, {"WARPS", "8"}};
  point.score_ns = point.baseline_ns = 83123.456;
  point.device = "NVIDIA H100 80GB HBM3 0123abcd";
  Journal(path, "subject").add(point, {});
  std::string text = read_file(path);
  const std::string line = text.substr(text.find('\n') + 1);
  for (std::int64_t i = 1; i < state.range(0); ++i)
    text += replace_all(line, "@", std::to_string(i));
  write_file(path, text);
  for ([[maybe_unused]] const auto iteration : state) {
    if (std::ssize(Journal(path, "subject").points()) != state.range(0))
      state.SkipWithError("points were lost");
  }
}
BENCHMARK(load_journal)->Arg(10'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace kettle
