// What the harness itself costs. On a GPU these use the boards' sizes; on the CPU, small ones.

#include <ATen/ATen.h>
#include <ATen/DeviceAccelerator.h>
#include <benchmark/benchmark.h>

#include "boards/catalog.h"
#include "worker/harness/torch_timer.h"
#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

at::Device device() {
  return at::globalContext().hasCUDA() ? at::Device(at::kCUDA, 0) : at::kCPU;
}

/// Times `work` until the device has finished it, and reports the most extra memory that it used.
template <typename Work>
void measure(benchmark::State& state, const Work& work) {
  const auto timer = make_timer(device());
  work();
  timer->synchronize();
  if (device().is_cuda()) at::accelerator::resetPeakStats(0);
  for ([[maybe_unused]] auto round : state) {
    work();
    timer->synchronize();
  }
  if (!device().is_cuda()) return;
  const auto allocated = at::accelerator::getDeviceStats(0).allocated_bytes[0];
  state.counters["extra_bytes"] = static_cast<double>(allocated.peak - allocated.current);
}

using Comparison = void (*)(const at::Tensor& received, const at::Tensor& expected);

void check(benchmark::State& state, Comparison compare, at::ScalarType received_type,
           at::ScalarType expected_type) {
  const std::int64_t size = device().is_cuda() ? 1 << 28 : 1 << 18;
  const at::Tensor received = at::randn({size}, at::device(device()).dtype(received_type));
  const at::Tensor expected = received.to(expected_type, /*non_blocking=*/false, /*copy=*/true);
  measure(state, [&] { compare(received, expected); });
  state.SetBytesProcessed(state.iterations() *
                          static_cast<std::int64_t>(received.nbytes() + expected.nbytes()));
}

/// The floor: each array read once, as floats so that no conversion slows it.
void read_both(const at::Tensor& received, const at::Tensor& expected) {
  received.view(at::kFloat).sum();
  expected.view(at::kFloat).sum();
}

void with_kettle(const at::Tensor& received, const at::Tensor& expected) {
  TORCH_CHECK(list_mismatches(received, expected, Tolerance()).empty());
}

void with_aten(const at::Tensor& received, const at::Tensor& expected) {
  TORCH_CHECK(mismatches_in(mismatch_mask(received, expected, Tolerance()), 5).count == 0);
}

void generate(benchmark::State& state, const TaskSpec& spec) {
  const Reference& task = find_reference(spec.built_in.value_or(BuiltIn()).reference);
  const CaseLine& line = device().is_cuda() ? spec.benchmarks.back() : spec.tests.front();
  const Values values = task.validate(parse_case(line.text));
  measure(state, [&] { task.generate(values, device()); });
}

/// One sample of a submission that does nothing. `measured_ns` is what the board would score it.
void empty_sample(benchmark::State& state, std::int64_t flush_bytes) {
  const auto timer = make_timer(device());
  double measured = 0;
  double samples = 0;
  measure(state, [&] {
    timer->flush_and_start(flush_bytes);
    measured += timer->stop();
    ++samples;
  });
  state.counters["measured_ns"] = measured / samples;
}

template <typename... Arguments>
void add(const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

void add_all() {
  for (const auto& [received, expected] :
       {std::pair(at::kFloat, at::kFloat), std::pair(at::kHalf, at::kHalf),
        std::pair(at::kFloat, at::kDouble)}) {
    const std::string prefix = c10::str("check/", received, "-", expected);
    add(prefix + "/read_both", &check, &read_both, received, expected);
    add(prefix + "/kettle", &check, &with_kettle, received, expected);
    add(prefix + "/aten", &check, &with_aten, received, expected);
  }
  const fs::path specs = fs::path(KETTLE_SOURCE_FOLDER) / "task_specs";
  const Catalog catalog(specs, {});
  for (const std::string& name : catalog.names())
    add("generate/" + name, &generate, catalog.find(name).spec);
  add("empty_sample", &empty_sample, load_dialect(specs / "dialects/pmpp2.yml").flush.bytes);
}

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a failure should abort.
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("device", kettle::device().str());
  kettle::add_all();
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
