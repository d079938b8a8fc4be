#include <dlfcn.h>

#include <torch/csrc/autograd/profiler_kineto.h>

#include "diagnose/probes.h"

namespace kettle {
namespace {

constexpr int warm_up_calls = 3;
constexpr int traced_calls = 15;

void call_after_flush(const Probing& probing, std::int64_t flush_bytes) {
  probing.timer.synchronize();
  probing.timer.flush_and_start(flush_bytes);
  probing.submission.call();
  probing.timer.stop();
}

void warm_up(const Probing& probing, const std::string& case_line, std::int64_t flush_bytes) {
  const Task& task = probing.task;
  probing.submission.bind(task.generate(task.validate(parse_case(case_line)), probing.device));
  for (int call = 0; call < warm_up_calls; ++call) call_after_flush(probing, flush_bytes);
}

void call_driver(const char* name) {
  auto* function = reinterpret_cast<int (*)()>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  if (!function || function() != 0) throw UserError(ExitCode::Error, "{} failed", name);
}

}  // namespace

void trace_calls(const Probing& probing, const std::string& case_line, std::int64_t flush_bytes,
                 const fs::path& folder) {
  namespace profiler = torch::autograd::profiler;
  probing.report(record::Activity{"tracing the kernels"});
  warm_up(probing, case_line, flush_bytes);

  // torch's profiler drives CUPTI, whose own headers come only with the Toolkit.
  const profiler::ProfilerConfig config(profiler::ProfilerState::KINETO);
  const std::set activities = {profiler::ActivityType::CPU, profiler::ActivityType::CUDA};
  profiler::prepareProfiler(config, activities);
  profiler::enableProfiler(config, activities, {at::RecordScope::USER_SCOPE});
  for (int call = 0; call < traced_calls; ++call) call_after_flush(probing, flush_bytes);
  profiler::disableProfiler()->save(folder / trace_file_name);
  probing.submission.save_binaries(folder);
}

void mark_one_call(const Probing& probing, const std::string& case_line, std::int64_t flush_bytes) {
  warm_up(probing, case_line, flush_bytes);
  call_driver("cuProfilerStart");
  probing.submission.call();
  probing.timer.synchronize();
  call_driver("cuProfilerStop");
}

}  // namespace kettle
