#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace kettle {

/// Where `--json` points.
class JsonOutput {
 public:
  /// Throws a usage error now, rather than after a long run, if it could not be written.
  explicit JsonOutput(std::string path);

  /// Where text for people goes: stderr, if the JSON has stdout to itself.
  std::FILE* text_file() const { return is_stdout() ? stderr : stdout; }
  bool is_stdout() const { return path_ == "-"; }

  void write(std::string_view document) const;

 private:
  std::string path_;
};

}  // namespace kettle
