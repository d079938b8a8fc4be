#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/files.h"

struct sqlite3;

namespace kettle {

/// An SQLite file. Every failure is a usage error that names it.
class Database {
 public:
  /// Text goes in and comes out as it is, whether or not it is UTF-8.
  using Value = std::variant<std::monostate, std::int64_t, double, std::string>;
  using Row = std::vector<Value>;

  /// Creates the file if there is none.
  explicit Database(fs::path file);

  /// One statement, with `values` for its question marks.
  std::vector<Row> run(std::string_view statement, const Row& values = {}) const;

  /// Several, with no values and no rows.
  void run_script(const char* statements) const;

  const fs::path& file() const { return file_; }

 private:
  void require_ok(int status) const;

  fs::path file_;
  /// Closing it rolls back a transaction that was left open.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

template <typename Type>
std::optional<Type> value_if(const Database::Value& value) {
  const auto* held = std::get_if<Type>(&value);
  return held ? std::optional(*held) : std::nullopt;
}

}  // namespace kettle
