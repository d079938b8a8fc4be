#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace kettle {

/// A file that a command is to write.
struct Output {
  enum class Kind : std::uint8_t { Json, Page, Times, Journal, Packed, Tuned, NcuReport };

  Kind kind = Kind::Json;
  /// As in "--json".
  std::string option;
  /// "-" for stdout, and empty for nowhere.
  fs::path path;
  /// The one input that it may replace, if any.
  fs::path may_replace;
};

/// The kind of output that these bytes are, if Kettle wrote them and could write them again.
std::optional<Output::Kind> recognise_output(std::string_view bytes);

/// Every file that a command writes for the user goes through here. It overwrites no input and no
/// other output, by whatever name or link, and keeps a copy of anything that Kettle did not write.
class Outputs {
 public:
  /// Throws a usage error now, rather than after a long run, for all that can be told already.
  Outputs(std::vector<Output> outputs, const std::set<fs::path>& inputs);

  /// For the inputs that only running reveals. Gives up each output that is one of them, and then
  /// throws a usage error.
  void protect(const std::set<fs::path>& inputs);

  bool has(Output::Kind kind) const;
  bool uses_stdout() const;

  /// Does nothing if there is no such output. Says on stderr where any copy went.
  void write(Output::Kind kind, std::string_view content) const;

 private:
  std::vector<Output> outputs_;
};

/// Writes a new file, named `stem`, then a number if that is taken, then `ending`.
fs::path create_beside(const std::string& stem, const std::string& ending,
                       std::string_view content);

}  // namespace kettle
