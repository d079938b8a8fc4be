#pragma once

#include <string>
#include <string_view>

namespace kettle {

/// Where an option such as `--json` points: a path, "-" for stdout, or nowhere.
class OutputFile {
 public:
  /// Throws a usage error now, rather than after a long run, if it could not be written.
  OutputFile(std::string_view option, std::string path);

  explicit operator bool() const { return !path_.empty(); }
  bool is_stdout() const { return path_ == "-"; }

  void write(std::string_view document) const;

 private:
  std::string path_;
};

}  // namespace kettle
