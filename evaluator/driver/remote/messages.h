#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "driver/remote/parcel.h"
#include "driver/remote/work.h"

// What two Kettles say to each other. Each message is a line of ASCII with a checksum, so that
// it can be told from noise, and passes through programs that handle only text.

namespace kettle {
namespace message {

/// Shows that the connection still holds.
struct Pulse {};

// To the machine.

struct Call {
  Work work;
  Layout layout;
  /// Those that it is not thought to have.
  Contents contents;
  /// The user's KETTLE_PROBLEMS, which replay commands rely on.
  std::string problems_variable;
};

/// What was `Missing`.
struct Delivery {
  Contents contents;
};

struct Interrupt {};

// From the machine. Most stand for a call to an `Observer` or a `PointKeeper`.

struct Missing {
  std::vector<std::string> digests;
};

struct Started {
  Result result;
};

struct SecretRun {
  std::int64_t seed = 0;
};

struct Notice {
  std::string text;
};

struct Status {
  std::string text;
};

struct CaseEnded {
  Phase phase = Phase::Test;
  CaseResult result;
};

struct Explaining {
  Outcome outcome;
};

struct PointEnded {
  Point point;
  FileDigests inputs;
};

struct FinalsEnded {
  std::vector<Point> finalists;
};

struct CaseFinalsEnded {
  CaseFinals finals;
};

struct Done {
  /// Without `Result::source`, which the caller has.
  Answer answer;
  std::string source_digest;
};

}  // namespace message

using ToMachine =
    std::variant<message::Pulse, message::Call, message::Delivery, message::Interrupt>;
using FromMachine = std::variant<message::Pulse, message::Missing, message::Started,
                                 message::SecretRun, message::Notice, message::Status,
                                 message::CaseEnded, message::Explaining, message::PointEnded,
                                 message::FinalsEnded, message::CaseFinalsEnded, message::Done>;

/// A machine's first line is this and then `spoken_version()`. No release may change that.
inline constexpr std::string_view greeting = "kettle-serves ";

/// Both ends must have the same. It is one word that no shell changes.
std::string spoken_version();

/// How long either end waits for a sign of life during a call.
double silence_limit_seconds();
inline constexpr int pulses_in_a_silence = 6;

/// With its newline.
std::string encode(const ToMachine& message);

/// The same, with `mirror` cut from each path and text, which leaves the user's own paths.
std::string encode(const FromMachine& message, const fs::path& mirror);

/// Nothing for a line that is noise. Throws `std::runtime_error` for a message that is damaged,
/// or goes the other way.
template <typename Message>
std::optional<Message> decode(std::string_view line);

}  // namespace kettle
