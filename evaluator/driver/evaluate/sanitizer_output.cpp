#include "driver/evaluate/sanitizer_output.h"

#include <algorithm>

#include "driver/build/toolchain.h"
#include "support/generated_line.h"
#include "support/text.h"

namespace kettle {

std::vector<std::string> sanitizer_command(const fs::path& program) {
  // torch's own kernels, in at::native, are many and slow to instrument.
  return {program, "--strip-paths=no", "--show-backtrace=device", "--report-api-errors=no",
          "--kernel-name-exclude=kns=at6native"};
}

std::vector<std::string_view> sanitizer_lines(std::string_view output) {
  constexpr std::string_view margin = "=========";
  std::vector<std::string_view> lines;
  for (const std::string_view line : split_lines(output)) {
    if (line.starts_with(margin)) lines.push_back(trim(line.substr(margin.size())));
  }
  return lines;
}

int line_of_frame(std::string_view frame, const Source& source) {
  const std::size_t in = frame.rfind(" in ");
  const std::size_t colon = frame.rfind(':');
  if (in == frame.npos || colon == frame.npos || colon < in) return 0;
  const fs::path file = frame.substr(in + 4, colon - in - 4);
  const std::int64_t line = parse_integer(frame.substr(colon + 1)).value_or(0);
  if (file.filename() == build_names::cuda_source || file.filename() == source.path.filename()) {
    return static_cast<int>(line);
  }
  if (source.language != Language::Python) return 0;
  return find_generated_line(try_read_file(file).value_or(""), static_cast<int>(line), source.text);
}

std::string kernel_in(std::string_view frame) {
  frame.remove_prefix(std::string_view("at ").size());
  return std::string(frame.substr(0, std::min(frame.find("+0x"), frame.rfind(" in "))));
}

}  // namespace kettle
