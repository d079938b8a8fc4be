#include <dlfcn.h>

#include <ATen/Context.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/randn.h>
#include <torch/csrc/autograd/profiler_kineto.h>

#include "process/deadline.h"
#include "worker/diagnose/operations.h"
#include "worker/diagnose/probes.h"

namespace kettle {
namespace {

constexpr int warm_up_calls = 3;
constexpr int fewest_traced_calls = 3;
constexpr int most_traced_calls = 15;
constexpr double trace_seconds = 0.3;

/// Returns the host's nanoseconds in the call.
double call_after_flush(const ProbeContext& context) {
  context.timer.synchronize();
  context.timer.flush_and_start(context.flush_bytes());
  const Stopwatch stopwatch;
  context.workload.call();
  const double seconds = stopwatch.seconds();
  context.timer.stop();
  return seconds * 1e9;
}

/// Returns the least of the host's times.
double warm_up(const ProbeContext& context, const std::string& case_line) {
  context.generate(case_line);
  double host_ns = HUGE_VAL;
  for (int call = 0; call < warm_up_calls; ++call) {
    host_ns = std::min(host_ns, call_after_flush(context));
  }
  return host_ns;
}

void write_trace(const ProbeContext& context, const fs::path& file) {
  // torch's profiler drives CUPTI, whose own headers come only with the Toolkit.
  namespace profiler = torch::autograd::profiler;
  const profiler::ProfilerConfig config(profiler::ProfilerState::KINETO);
  const std::set activities = {profiler::ActivityType::CPU, profiler::ActivityType::CUDA};
  profiler::prepareProfiler(config, activities);
  profiler::enableProfiler(config, activities, {at::RecordScope::USER_SCOPE});
  const Deadline deadline(trace_seconds);
  for (int call = 0; call < (deadline.has_passed() ? fewest_traced_calls : most_traced_calls);
       ++call) {
    call_after_flush(context);
  }
  profiler::disableProfiler()->save(file);
}

/// The operations in a nanosecond that a large product reaches on this card.
class PeakRates {
 public:
  explicit PeakRates(const ProbeContext& context) : context_(context) {}

  /// Tensor cores double their rate each time that the operands halve, from 16 bits down.
  double of(at::ScalarType dtype) {
    if (dtype == at::kFloat4_e2m1fn_x2) return 4 * of(at::kHalf);
    if (at::elementSize(dtype) == 1) return 2 * of(at::kHalf);
    if (!at::isFloatingType(dtype)) return of(at::kFloat);
    const auto [rate, is_new] = rates_.try_emplace(dtype);
    if (is_new) rate->second = measure(dtype);
    return rate->second;
  }

 private:
  double measure(at::ScalarType dtype) const {
    const at::NoTF32Guard in_true_fp32;
    const std::int64_t side = at::elementSize(dtype) > 2 ? 4096 : 8192;
    const at::Tensor matrix = at::randn({side, side}, at::device(context_.device).dtype(dtype));
    double least_ns = HUGE_VAL;
    for (int sample = 0; sample < 4; ++sample) {
      context_.timer.flush_and_start(0);
      at::mm(matrix, matrix);
      least_ns = std::min(least_ns, context_.timer.stop());
    }
    return 2 * std::pow(side, 3) / least_ns;
  }

  const ProbeContext& context_;
  std::map<at::ScalarType, double> rates_;
};

void add_compute_bounds(const ProbeContext& context, const std::string& case_line, PeakRates& rates,
                        CaseCosts& costs) {
  const std::unique_ptr<Case> made = context.task.make_case(context.job.arguments_of(case_line));
  for (const auto& [dtype, count] : count_references_operations(*made)) {
    costs.operations += count;
    costs.compute_ns += count / rates.of(dtype);
    costs.tensor_core_ns += count / std::max(rates.of(dtype), rates.of(at::kHalf));
  }
}

void call_driver(const char* name) {
  auto* function = reinterpret_cast<int (*)()>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  if (!function || function() != 0) throw UserError(ExitCode::Error, "{} failed", name);
}

}  // namespace

void trace_calls(const ProbeContext& context) {
  const fs::path folder = context.job.output_folder;
  PeakRates rates(context);
  for (std::size_t i = 0; i < context.job.cases.size(); ++i) {
    const std::string& line = context.job.cases[i];
    context.report(record::Activity{fmt::format("tracing '{}'", line)});
    CaseCosts costs = {.host_ns = warm_up(context, line)};
    write_trace(context, folder / trace_file_name(i));
    context.workload.drop_everything();
    add_compute_bounds(context, line, rates, costs);
    context.report(record::Traced{costs});
  }
  context.task.submission().save_binaries(folder);
}

void mark_one_call(const ProbeContext& context) {
  warm_up(context, context.job.timed_case);
  call_driver("cuProfilerStart");
  context.workload.call();
  context.timer.synchronize();
  call_driver("cuProfilerStop");
}

}  // namespace kettle
