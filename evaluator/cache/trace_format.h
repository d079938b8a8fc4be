#pragma once

/// The log that cache/tracer/tracer.cpp writes and cache/build_trace.cpp reads. Each entry is a
/// kind, a stamp as `file_stamp` gives it, a space, an absolute path and a zero byte.
namespace kettle::trace_format {

inline constexpr const char* log_variable = "KETTLE_TRACE_LOG";

inline constexpr char looked_up = 'r';
inline constexpr char written = 'w';

}  // namespace kettle::trace_format
