#include <dlfcn.h>

#include <torch/csrc/autograd/profiler_kineto.h>

#include "diagnose/probes.h"

namespace kettle {
namespace {

constexpr int warm_up_calls = 3;
constexpr int traced_calls = 15;

void call_after_flush(const Probing& probing) {
  probing.timer.synchronize();
  probing.timer.flush_and_start(probing.flush_bytes());
  probing.subject.call();
  probing.timer.stop();
}

void warm_up(const Probing& probing) {
  probing.generate_timed_case();
  for (int call = 0; call < warm_up_calls; ++call) call_after_flush(probing);
}

void call_driver(const char* name) {
  auto* function = reinterpret_cast<int (*)()>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  if (!function || function() != 0) throw UserError(ExitCode::Error, "{} failed", name);
}

}  // namespace

void trace_calls(const Probing& probing) {
  namespace profiler = torch::autograd::profiler;
  probing.report(record::Activity{"tracing the kernels"});
  warm_up(probing);

  // torch's profiler drives CUPTI, whose own headers come only with the Toolkit.
  const profiler::ProfilerConfig config(profiler::ProfilerState::KINETO);
  const std::set activities = {profiler::ActivityType::CPU, profiler::ActivityType::CUDA};
  profiler::prepareProfiler(config, activities);
  profiler::enableProfiler(config, activities, {at::RecordScope::USER_SCOPE});
  for (int call = 0; call < traced_calls; ++call) call_after_flush(probing);
  const fs::path folder = probing.job.output_folder;
  profiler::disableProfiler()->save(folder / trace_file_name);
  probing.submission.save_binaries(folder);
}

void mark_one_call(const Probing& probing) {
  warm_up(probing);
  call_driver("cuProfilerStart");
  probing.subject.call();
  probing.timer.synchronize();
  call_driver("cuProfilerStop");
}

}  // namespace kettle
