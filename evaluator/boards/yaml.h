#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/files.h"

namespace kettle {

/// A YAML value that knows its file and line. Asking it for what it is not throws a bad-spec
/// `UserError` that names both.
class Yaml {
 public:
  enum class Kind : std::uint8_t { Null, Scalar, List, Map };
  using Entry = std::pair<std::string, Yaml>;

  /// Refuses a file that is over 1 MB, absurdly nested, or huge once its aliases are expanded.
  static Yaml load(const fs::path& file);
  static Yaml parse(const std::string& text, const fs::path& file);

  Kind kind() const { return kind_; }
  int line() const { return line_; }

  const std::string& text() const;
  std::int64_t integer() const;
  /// A finite number above zero.
  double positive_number() const;
  bool boolean() const;
  const std::vector<Yaml>& items() const;
  /// In the file's order, with merge keys applied; a repeated key keeps its last value.
  const std::vector<Entry>& entries() const;

  /// The value under `key`, unless it is missing or null.
  const Yaml* find(std::string_view key) const;
  const Yaml& at(std::string_view key) const;
  /// The list of single values under `key`; empty if it is missing.
  std::vector<std::string> texts_at(std::string_view key) const;

  /// How Python prints this value once PyYAML has loaded it, as the server does into case lines.
  std::string python_text() const;

  UserError error(std::string_view message) const;

 private:
  friend class YamlBuilder;

  Kind kind_ = Kind::Null;
  bool quoted_ = false;
  int line_ = 1;
  std::shared_ptr<const std::string> file_;
  std::string text_;
  // Shared, so that an anchor or an alias costs no copy.
  std::shared_ptr<const std::vector<Yaml>> items_;
  std::shared_ptr<const std::vector<Entry>> entries_;
};

/// Refuses a format version that this release cannot read.
void require_format(const Yaml& version, std::int64_t newest);

}  // namespace kettle
