#include "worker/diagnose/guarded_call.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include <ATen/ops/empty_like.h>

#include "support/text.h"
#include "worker/harness/allocation_watch.h"
#include "worker/harness/torch_timer.h"

namespace kettle {
namespace {

using std::chrono_literals::operator""ms;

constexpr std::size_t max_guarded_allocations = 64;

/// Few enough that copying them ends well before any kernel that is still writing them.
constexpr std::int64_t glimpsed_elements = 4096;

/// A copy of evenly spaced elements of each, the last among them.
Outputs glimpse(Outputs outputs) {
  for (at::Tensor& tensor : outputs) {
    if (tensor.numel() == 0) continue;
    const std::int64_t step = (tensor.numel() / glimpsed_elements) | 1;
    tensor = tensor.detach().flatten().slice(0, (tensor.numel() - 1) % step, {}, step).clone();
  }
  return outputs;
}

std::string name_of(const ProbeInput& input, std::size_t index) {
  if (input.roles()[index] != Role::Buffer) return fmt::format("input {}", index);
  return std::ranges::count(input.roles(), Role::Buffer) == 1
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

GuardedCall GuardedCaller::call(const ProbeInput& input, const Conditions& conditions) {
  const std::ptrdiff_t threads = thread_count();
  bind_arguments(input, conditions);
  fill_arguments(input, conditions);
  call_with_guarded_allocations(input.device(), conditions);

  GuardedCall made = {.lazy_type = submission_.lazy_type()};
  if (!made.lazy_type.empty()) return made;

  const Outputs at_return = glimpse(submission_.output_tensors());
  timer_.synchronize();
  if (thread_count() > threads && !input->judge_last_call().passed()) {
    wait_for_threads_beyond(threads);
  }
  if (conditions.stalled) std::this_thread::sleep_for(10ms);  // For a pool's thread to finish.
  timer_.synchronize();
  for (const at::Tensor& tensor : submission_.output_tensors()) {
    made.outputs.push_back(tensor.detach().clone());
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (tensor.const_data_ptr() == arguments_[i].contents().const_data_ptr())
        made.returned_arguments.push_back(i);
    }
  }
  made.finished_late = !same_bits(at_return, glimpse(made.outputs));
  const Output whole = submission_.output();
  if (const auto* other = std::get_if<NotATensor>(&whole)) made.whole = *other;

  made.overrun = find_overrun();
  made.modified_input = find_modified_input(input);
  made.judgement = input->judge_last_call();
  for (ComparedOutput& compared : made.judgement.compared) {
    compared.received = compared.received.clone();  // The next call may overwrite it.
  }
  made.is_right = made.judgement.passed();
  return made;
}

void GuardedCaller::bind_arguments(const ProbeInput& input, const Conditions& conditions) {
  submission_.drop_output();
  submission_.bind({});
  if (!conditions.same_addresses) arguments_.clear();
  ++calls_;

  // New tensors even at old addresses, as on the board: no version counter gives the change away.
  Inputs tensors;
  for (const at::Tensor& original : input->tensors()) {
    const std::size_t index = tensors.size();
    const at::Tensor& tensor = tensors.emplace_back(at::empty_like(original));
    if (!conditions.same_addresses) arguments_.emplace_back(name_of(input, index), tensor, calls_);
    arguments_.at(index).lend_to(tensor);
  }
  input->bind(tensors);
}

void GuardedCaller::fill_arguments(const ProbeInput& input, const Conditions& conditions) {
  std::erase_if(allocations_, [](const GuardedBlock& block) { return !block.is_lent(); });
  for (auto* blocks : {&arguments_, &allocations_}) {
    for (GuardedBlock& block : *blocks) block.fill_guards(conditions.guard_fill);
  }
  if (conditions.stalled) {
    for (const GuardedBlock& block : arguments_) block.contents().zero_();
    timer_.synchronize();
    stall(input.device());
  }
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (input.roles()[i] == Role::Buffer) {
      arguments_[i].contents().fill_(conditions.buffer_fill);
    } else if (input.roles()[i] == Role::Zeroed) {
      arguments_[i].contents().fill_(conditions.zeroed_fill);
    } else {
      arguments_[i].contents().copy_(memory_of(input->tensors()[i]));
    }
  }
  if (!conditions.stalled) timer_.synchronize();
}

void GuardedCaller::call_with_guarded_allocations(at::Device device, const Conditions& conditions) {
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

std::optional<std::string> GuardedCaller::find_overrun() const {
  for (const auto* blocks : {&arguments_, &allocations_}) {
    for (const GuardedBlock& block : *blocks) {
      if (auto damage = block.damage()) return damage;
    }
  }
  return std::nullopt;
}

std::optional<std::string> GuardedCaller::find_modified_input(const ProbeInput& input) const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (input.roles()[i] == Role::Input &&
        !same_bits(arguments_[i].contents(), memory_of(input->tensors()[i])) &&
        !input->is_written_by_reference(i)) {
      return arguments_[i].name();
    }
  }
  return std::nullopt;
}

void stall(at::Device device) {
  for (int pass = 0; device.is_cuda() && pass < 32; ++pass) flush_cache(device, 256 << 20);
}

}  // namespace kettle
