#pragma once

#include <string_view>

namespace kettle {

/// Tells Kettle's processes on a GPU from others.
inline constexpr const char* worker_process_name = "kettle-worker";

}  // namespace kettle

/// The lines that a command sends to a server of warm workers.
namespace kettle::request {

/// Followed by an encoded `WarmUp`, for the spares made from now on. No answer.
inline constexpr std::string_view prepare = "prepare ";

/// Answered by a line that carries a worker's descriptors. From then on the worker is the
/// command's alone. It is replaced once the command has disconnected.
inline constexpr std::string_view take = "take";

/// Answered by the server's process id and its number of spares.
inline constexpr std::string_view status = "status";

/// Answered by closing, once the spares have gone.
inline constexpr std::string_view stop = "stop";

}  // namespace kettle::request
