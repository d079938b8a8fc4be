#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace kettle {

/// What it takes to see a finding again.
enum class ShownBy : std::uint8_t {
  Test,
  /// `kettle check`, since a plain test may well pass.
  Probes,
  /// The server, which turns the upload away if the finding is an error.
  Server,
};

struct FindingKind {
  std::string_view code;
  /// Those that it can have.
  std::string_view severities;
  ShownBy shown_by;
  std::string_view meaning;
};

/// docs/findings.md and the JSON Schema are tested against this.
inline constexpr auto finding_kinds = std::to_array<FindingKind>({
    // What came back.
    {"not-a-tensor", "error", ShownBy::Test,
     "The result is no tensor, or is in the wrong container"},
    {"shape-mismatch", "error", ShownBy::Test, "Its shape is not the reference's"},
    {"dtype-mismatch", "error, warning", ShownBy::Probes,
     "Its dtype is not the one that the board asks for"},
    {"wrong-device", "error", ShownBy::Test, "It is not on the inputs' device"},
    {"non-finite", "error", ShownBy::Test, "It has a NaN or infinity where the reference has none"},
    // How the values are wrong.
    {"unwritten-output", "error", ShownBy::Test, "Elements keep whatever the buffer held"},
    {"shifted", "error", ShownBy::Test, "Right values, some places early or late"},
    {"transposed", "error", ShownBy::Test, "Right values, two dimensions swapped"},
    {"reversed", "error", ShownBy::Test, "Right values, backwards"},
    {"wrong-order", "error", ShownBy::Test, "Right outputs or values, in another order"},
    {"scaled", "error", ShownBy::Test, "Right values times one factor"},
    {"wrong-region", "error", ShownBy::Test, "Wrong only in a part that has a name"},
    {"tile-boundary", "error", ShownBy::Test,
     "Right only in the first tile, or only in whole ones"},
    {"rounding", "error", ShownBy::Test, "Small errors, as from a narrow type"},
    {"isolated-errors", "error", ShownBy::Test, "A few scattered elements"},
    {"unexplained", "error", ShownBy::Test, "No pattern fits, or the failure did not recur"},
    {"illegal-access", "error", ShownBy::Test, "A kernel faulted"},
    {"out-of-memory", "error", ShownBy::Test, "An allocation failed"},
    // Passes, but should worry you.
    {"reads-uninitialised-output", "error", ShownBy::Probes,
     "It depends on what unwritten memory held"},
    {"out-of-bounds-write", "error", ShownBy::Probes, "It writes within 128 KiB of a tensor"},
    {"out-of-bounds-read", "error", ShownBy::Probes, "It depends on memory beside a tensor"},
    {"stale-result", "error", ShownBy::Probes, "New data meets something kept from old data"},
    {"reused-output", "error, warning", ShownBy::Probes, "A later call overwrites a result"},
    {"remembered-result", "error", ShownBy::Probes, "A repeated input skips the work"},
    {"deferred-work", "error", ShownBy::Probes, "The work is done when the result is read"},
    {"race", "error", ShownBy::Probes, "Threads race in shared memory, or misuse a barrier"},
    {"unjoined-work", "error", ShownBy::Probes, "Work happens outside the board's clock"},
    {"input-modified", "warning", ShownBy::Probes, "An input differs after the call"},
    {"nondeterministic", "error, warning", ShownBy::Probes, "The same inputs give other bits"},
    {"input-failure", "warning", ShownBy::Test, "It fails a legal input that the board leaves out"},
    {"thin-margin", "warning", ShownBy::Probes, "Some seed uses over half the tolerance"},
    {"seed-failure", "error, warning", ShownBy::Test, "Some secret seeds fail"},
    // On the board's machine.
    {"missing-dependency", "error, note", ShownBy::Probes, "It needs what the board will not have"},
    {"uncapturable", "error", ShownBy::Probes, "The board cannot capture its call in a CUDA graph"},
    // The time.
    {"launch-bound", "warning", ShownBy::Probes, "The GPU waits for the host"},
    {"below-floor", "warning", ShownBy::Probes, "The score is too good to be true"},
    {"timeout-risk", "warning", ShownBy::Probes, "It comes near one of the board's time limits"},
    {"noisy-device", "warning", ShownBy::Test, "The card was shared or throttled"},
    // The upload.
    {"banned-word", "error, warning", ShownBy::Server, "The letters that the server bans appear"},
    {"bad-directive", "error, warning, note", ShownBy::Server,
     "A POPCORN line is wrong or missing"},
    {"bad-file", "error, warning, note", ShownBy::Server, "The server does not take this file"},
    {"board-closed", "warning", ShownBy::Server, "The board's deadline has passed"},
    {"wrong-arch", "error, warning", ShownBy::Test, "Its build gives no code that the GPU can run"},
    {"kernelguard", "error, warning, note", ShownBy::Server,
     "KernelGuard rejects, marks or logs it"},
});

/// One of the table's codes. A literal that is none does not compile.
class FindingCode {
 public:
  constexpr FindingCode() : kind_(find("unexplained")) {}
  consteval FindingCode(const char* code) : kind_(find(code)) {}

  /// Throws `std::invalid_argument` for an unknown one.
  explicit FindingCode(std::string_view code) : kind_(find(code)) {}

  const FindingKind& kind() const { return *kind_; }
  std::string_view name() const { return kind_->code; }
  bool operator==(const FindingCode&) const = default;

 private:
  static constexpr const FindingKind* find(std::string_view code) {
    const auto* kind = std::ranges::find(finding_kinds, code, &FindingKind::code);
    if (kind == finding_kinds.end()) throw std::invalid_argument("no finding has that code");
    return kind;
  }

  const FindingKind* kind_;
};

}  // namespace kettle
