#include "diagnose/rig.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include <ATen/ops/empty_like.h>

#include "diagnose/allocation_watch.h"
#include "harness/torch_timer.h"
#include "support/text.h"

namespace kettle {
namespace {

using std::chrono_literals::operator""ms;

constexpr std::size_t max_guarded_allocations = 64;

/// Few enough that copying them ends well before any kernel that is still writing them.
constexpr std::int64_t glimpsed_elements = 4096;

/// A copy of evenly spaced elements, the last among them.
at::Tensor glimpse(const Output& output) {
  const auto* tensor = std::get_if<at::Tensor>(&output);
  if (!tensor || tensor->numel() == 0) return {};
  const std::int64_t step = (tensor->numel() / glimpsed_elements) | 1;
  return tensor->detach().flatten().slice(0, (tensor->numel() - 1) % step, {}, step).clone();
}

std::string name_of(const Posed& posed, std::size_t index) {
  if (posed.roles[index] != Role::Buffer) return fmt::format("input {}", index);
  return std::ranges::count(posed.roles, Role::Buffer) == 1
             ? "the output buffer"
             : fmt::format("the output buffer that is argument {}", index);
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// A library's pool of threads stays for good, so this gives up in the end.
void wait_for_threads_beyond(std::ptrdiff_t count) {
  for (int wait = 0; wait < 50 && thread_count() > count; ++wait) std::this_thread::sleep_for(5ms);
}

}  // namespace

at::Tensor Trial::tensor() const {
  const auto* tensor = std::get_if<at::Tensor>(&output);
  return tensor ? *tensor : at::Tensor();
}

Trial Rig::call(const Problem& problem, const Conditions& conditions) {
  std::vector<Role> roles(problem.inputs().size() - 1, Role::Input);
  roles.push_back(Role::Buffer);
  const auto accepts = [&](const Output& output) { return problem.accepts(output); };
  return call(Posed{problem.inputs(), roles, problem.device(), accepts}, conditions);
}

Trial Rig::call(const Posed& posed, const Conditions& conditions) {
  const std::ptrdiff_t threads = thread_count();
  bind_arguments(posed, conditions);
  fill_arguments(posed, conditions);
  call_with_guarded_allocations(posed.device, conditions);

  const at::Tensor at_return = glimpse(submission_.output());
  timer_.synchronize();
  if (thread_count() > threads && !posed.accepts(submission_.output())) {
    wait_for_threads_beyond(threads);
  }
  if (conditions.stalled) std::this_thread::sleep_for(10ms);  // For a pool's thread to finish.
  timer_.synchronize();
  Trial trial = {.output = submission_.output()};
  trial.finished_late = at_return.defined() && !same_bits(at_return, glimpse(trial.output));
  if (auto* tensor = std::get_if<at::Tensor>(&trial.output)) *tensor = tensor->detach().clone();

  trial.overrun = find_overrun();
  for (std::size_t i = 0; i < arguments_.size() && !trial.modified_input; ++i) {
    if (posed.roles[i] != Role::Input) continue;
    if (!same_bits(arguments_[i].contents(), memory_of(posed.inputs[i]))) {
      trial.modified_input = arguments_[i].name();
    }
  }
  return trial;
}

void Rig::bind_arguments(const Posed& posed, const Conditions& conditions) {
  submission_.drop_output();
  submission_.bind({});
  if (!conditions.same_addresses) arguments_.clear();
  ++calls_;

  // New tensors even at old addresses, as on the board: no version counter gives the change away.
  Inputs tensors;
  for (const at::Tensor& input : posed.inputs) {
    const std::size_t index = tensors.size();
    const at::Tensor& tensor = tensors.emplace_back(at::empty_like(input));
    if (!conditions.same_addresses) arguments_.emplace_back(name_of(posed, index), tensor, calls_);
    arguments_.at(index).lend_to(tensor);
  }
  submission_.bind(tensors);
}

void Rig::fill_arguments(const Posed& posed, const Conditions& conditions) {
  std::erase_if(allocations_, [](const GuardedBlock& block) { return !block.is_lent(); });
  for (auto* blocks : {&arguments_, &allocations_}) {
    for (GuardedBlock& block : *blocks) block.fill_guards(conditions.guard_fill);
  }
  if (conditions.stalled) {
    for (const GuardedBlock& block : arguments_) block.contents().zero_();
    timer_.synchronize();
    stall(posed.device);
  }
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (posed.roles[i] == Role::Buffer) {
      arguments_[i].contents().fill_(conditions.buffer_fill);
    } else {
      arguments_[i].contents().copy_(memory_of(posed.inputs[i]));
    }
  }
  if (!conditions.stalled) timer_.synchronize();
}

void Rig::call_with_guarded_allocations(at::Device device, const Conditions& conditions) {
  const AllocationWatch watch(device, [&](const at::Tensor& tensor) {
    if (allocations_.size() >= max_guarded_allocations) return;
    GuardedBlock& block = allocations_.emplace_back(
        fmt::format("its own {} tensor", python_tuple(tensor.sizes().vec())), tensor);
    block.lend_to(tensor);
    block.fill_guards(conditions.guard_fill);
    block.contents().fill_(conditions.buffer_fill);
  });
  submission_.call();
}

std::optional<std::string> Rig::find_overrun() const {
  for (const auto* blocks : {&arguments_, &allocations_}) {
    for (const GuardedBlock& block : *blocks) {
      if (auto damage = block.damage()) return damage;
    }
  }
  return std::nullopt;
}

void stall(at::Device device) {
  for (int pass = 0; device.is_cuda() && pass < 32; ++pass) flush_cache(device, 256 << 20);
}

}  // namespace kettle
