#pragma once

#include "support/files.h"
#include "worker/hosts/host.h"

namespace kettle {

// A worker says that it is ready, takes one job from its channel, runs it and exits.

/// Leaves CUDA unstarted until the submission has loaded, as the board does.
[[noreturn]] void run_cold_worker(Host& host);

/// Takes its job from a file and reports nothing, for running under a tool such as a sanitizer.
[[noreturn]] void run_lone_worker(Host& host, const fs::path& job_file);

/// First starts CUDA and runs its warm-up, while it holds `gpu_lock` shared. No lock means the CPU.
[[noreturn]] void run_warm_worker(Host& host, const WarmUp& work, const fs::path& gpu_lock);

}  // namespace kettle
