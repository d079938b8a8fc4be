// The worker for native submissions. No Python runs here.

#include "worker/harness/native_submission.h"
#include "worker/harness/torch_timer.h"
#include "worker/hosts/host.h"

namespace kettle {
namespace {

class NativeHost final : public Host {
 public:
  std::unique_ptr<Submission> make_submission(const Job& job) override {
    if (!job.on_gpu) return make_native_submission(job.file, at::kCPU);
    start_cuda();
    return make_native_submission(job.file, at::Device(at::kCUDA, 0));
  }

  std::unique_ptr<Timer> make_gpu_timer() override { return make_timer(at::Device(at::kCUDA, 0)); }

  record::Done explain_exception() override {
    return explain_native_exception(ExitCode::CudaError);
  }
};

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) {
  kettle::NativeHost host;
  kettle::run_host(host, {argv + 1, argv + argc});
}
