#include <dlfcn.h>

#include <torch/csrc/autograd/profiler_kineto.h>

#include "worker/diagnose/probes.h"

namespace kettle {
namespace {

constexpr int warm_up_calls = 3;
constexpr int traced_calls = 15;

void call_after_flush(const ProbeContext& context) {
  context.timer.synchronize();
  context.timer.flush_and_start(context.flush_bytes());
  context.workload.call();
  context.timer.stop();
}

void warm_up(const ProbeContext& context) {
  context.generate_timed_case();
  for (int call = 0; call < warm_up_calls; ++call) call_after_flush(context);
}

void call_driver(const char* name) {
  auto* function = reinterpret_cast<int (*)()>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  if (!function || function() != 0) throw UserError(ExitCode::Error, "{} failed", name);
}

}  // namespace

void trace_calls(const ProbeContext& context) {
  namespace profiler = torch::autograd::profiler;
  context.report(record::Activity{"tracing the kernels"});
  warm_up(context);

  // torch's profiler drives CUPTI, whose own headers come only with the Toolkit.
  const profiler::ProfilerConfig config(profiler::ProfilerState::KINETO);
  const std::set activities = {profiler::ActivityType::CPU, profiler::ActivityType::CUDA};
  profiler::prepareProfiler(config, activities);
  profiler::enableProfiler(config, activities, {at::RecordScope::USER_SCOPE});
  for (int call = 0; call < traced_calls; ++call) call_after_flush(context);
  const fs::path folder = context.job.output_folder;
  profiler::disableProfiler()->save(folder / trace_file_name);
  context.task.submission().save_binaries(folder);
}

void mark_one_call(const ProbeContext& context) {
  warm_up(context);
  call_driver("cuProfilerStart");
  context.workload.call();
  context.timer.synchronize();
  call_driver("cuProfilerStop");
}

}  // namespace kettle
