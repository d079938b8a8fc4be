#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/diagnose/guarded_block.h"
#include "worker/diagnose/probe_input.h"
#include "worker/harness/loop/timer.h"

namespace kettle {

struct Conditions {
  /// Every byte of the output buffer, and of what the submission allocates.
  std::uint8_t buffer_fill = 0;
  /// Every byte around those, and around the inputs.
  std::uint8_t guard_fill = 0;
  /// Puts the arguments where the last call had them. They are otherwise at new addresses.
  bool same_addresses = false;
  /// Stalls the GPU's default queue, and has the inputs arrive behind the stall. Work that is
  /// ordered with that queue cannot tell.
  bool stalled = false;
  /// Every byte of the arguments that the generator zeroes, which a right kernel may count on.
  std::uint8_t zeroed_fill = 0;
};

/// One call, what was seen of it, and what the board's checker makes of it.
struct GuardedCall {
  /// Copies, taken once all work had ended.
  Outputs outputs;
  /// Set if the result is not one tensor. It may be a tuple or list of `outputs`.
  std::optional<NotATensor> whole;
  /// See `Submission::lazy_type`. If there is one, the result has not been looked at.
  std::string lazy_type;
  /// The arguments that hold one of `outputs`.
  std::vector<std::size_t> returned_arguments;
  Judgement judgement;
  bool is_right = false;

  std::optional<std::string> overrun;
  std::optional<std::string> modified_input;
  /// Whether the result still changed after the point at which the board stops its clock.
  bool finished_late = false;
};

/// Calls a submission under conditions that the board leaves to chance.
class GuardedCaller {
 public:
  GuardedCaller(Submission& submission, Timer& timer) : submission_(submission), timer_(timer) {}

  GuardedCall call(const ProbeInput& input, const Conditions& conditions = {});

 private:
  void bind_arguments(const ProbeInput& input, const Conditions& conditions);
  void fill_arguments(const ProbeInput& input, const Conditions& conditions);
  void call_with_guarded_allocations(at::Device device, const Conditions& conditions);
  std::optional<std::string> find_overrun() const;
  std::optional<std::string> find_modified_input(const ProbeInput& input) const;

  Submission& submission_;
  Timer& timer_;
  std::int64_t calls_ = 0;
  std::vector<GuardedBlock> arguments_;
  /// What the submission allocated in the last call, or has kept from an earlier one.
  std::vector<GuardedBlock> allocations_;
};

/// Keeps the GPU's current queue busy for a few milliseconds. Does nothing on the CPU.
void stall(at::Device device);

}  // namespace kettle
