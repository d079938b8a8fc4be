#include "driver/workers/workers.h"

#include <algorithm>

#include "driver/machine/device_lock.h"
#include "driver/machine/installation.h"
#include "driver/machine/torch_package.h"
#include "driver/worker_build/worker_build.h"
#include "process/interrupt.h"
#include "protocol/record.h"
#include "support/folders.h"

namespace kettle {
namespace {

/// Importing torch from a network disk can take minutes. It does not count against a phase.
constexpr double start_up_seconds = 300;

/// Each holds its own copy of torch.
constexpr std::size_t max_starting_cold = 3;

Command host_command(const Plan& plan, Observer& observer) {
  const TorchPackage torch = require_torch();
  if (const auto warning = warn_of_untested_torch(torch.version)) {
    observer.on_notice(*warning + ": trying it anyway.");
  }
  const BuiltWorker worker =
      get_worker(torch, plan.uses_python() ? HostKind::Python : HostKind::Native,
                 [&](const std::string& text) { observer.on_status(text); });
  const Installation& parts = installation();
  Command command = {.arguments = {worker.native_host()}, .environment = plan.environment()};
  if (!plan.uses_python()) {
    add_libtorch(command.environment);
    return command;
  }

  command.arguments = {parts.python, parts.python_host, worker.folder, torch.version};
  command.environment["KETTLE_CACHE_DIR"] = cache_folder();
  if (!plan.gpu) {
    command.environment["KETTLE_DRY_RUN"] = plan.is_dry_run ? "1" : "0";
    command.environment["TRITON_INTERPRET"] = plan.is_dry_run ? "0" : "1";
    command.environment["TORCHDYNAMO_DISABLE"] = "1";
  }
  return command;
}

std::string place_of(const Plan& plan) {
  if (plan.is_dry_run) return "dry";
  return plan.gpu ? "gpu-" + plan.gpu->uuid.substr(0, 8) : "cpu";
}

WarmUp warm_up_for(const Plan& plan, std::size_t jobs) {
  const auto& built_in = plan.board.spec.built_in;
  return {built_in ? built_in->reference : "", plan.board.spec.tests.front().text, jobs};
}

void wait_until_ready(Worker& worker) {
  if (worker.is_ready) return;
  const auto line = worker.process->read_line(Deadline(start_up_seconds));
  const auto record = line ? decode_record(*line) : std::nullopt;
  worker.is_ready = record && std::holds_alternative<record::Ready>(*record);
}

}  // namespace

Workers::Workers(const Plan& plan, Observer& observer, std::size_t expected_jobs)
    : plan_(plan),
      observer_(observer),
      command_(host_command(plan, observer)),
      jobs_left_(expected_jobs) {
  // A spare would shut every other process out of a GPU that takes only one.
  if (!plan.request.cold && !(plan.gpu && plan.gpu->is_exclusive)) {
    const WarmServer::Identity identity = {
        .kind = fmt::format("{}-{}", plan.uses_python() ? "python" : "native", place_of(plan)),
        .host = command_,
        .gpu_lock = plan.gpu ? gpu_lock_path(*plan.gpu) : fs::path()};
    try {
      server_.emplace(identity, warm_up_for(plan, expected_jobs));
      return;
    } catch (const UserError&) {
      throw;
    } catch (const std::runtime_error& error) {
      observer_.on_notice(fmt::format("running cold: {}.", error.what()));
    }
  }
  go_cold();
}

void Workers::expect(std::size_t jobs) {
  jobs_left_ = jobs;
  server_ ? server_->prepare(warm_up_for(plan_, jobs)) : go_cold();
}

void Workers::start_over_cold() {
  ++jobs_left_;
  go_cold();
}

void Workers::go_cold() {
  server_.reset();
  while (cold_.size() < std::clamp<std::size_t>(jobs_left_, 1, max_starting_cold)) {
    cold_.push_back({Child::spawn(command_)});
  }
}

std::optional<Worker> Workers::next_warm() {
  if (!server_) return std::nullopt;
  Worker worker = {.process = server_->take(Deadline(start_up_seconds)), .is_warm = true};
  if (worker.process) wait_until_ready(worker);
  if (worker.is_ready) return worker;
  if (was_interrupted()) throw UserError(ExitCode::Interrupted, "interrupted while starting");
  const std::string why =
      worker.process ? worker.process->err().last_line() : server_->last_words();
  observer_.on_notice("running cold: no warm worker came up." + (why.empty() ? "" : " " + why));
  return std::nullopt;
}

Worker Workers::next(Phase phase) {
  std::optional<Worker> warm = next_warm();
  if (!warm && cold_.empty()) go_cold();
  if (jobs_left_ > 0) --jobs_left_;
  if (warm) return std::move(*warm);
  wait_until_ready(cold_.front());
  if (is_timed(phase)) std::ranges::for_each(cold_, wait_until_ready);
  Worker worker = std::move(cold_.front());
  cold_.pop_front();
  return worker;
}

}  // namespace kettle
