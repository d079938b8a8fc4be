#include "driver/history/database.h"

#include <sqlite3.h>

#include "support/error.h"

namespace kettle {
namespace {

/// A writer holds the lock for milliseconds, so only a stopped one outlasts this.
constexpr int lock_wait_milliseconds = 5000;

int bind_value(sqlite3_stmt* statement, int place, const Database::Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value))
    return sqlite3_bind_int64(statement, place, *whole);
  if (const auto* real = std::get_if<double>(&value))
    return sqlite3_bind_double(statement, place, *real);
  const auto* text = std::get_if<std::string>(&value);
  if (!text) return sqlite3_bind_null(statement, place);
  return sqlite3_bind_text64(statement, place, text->data(), text->size(), SQLITE_STATIC,
                             SQLITE_UTF8);
}

Database::Value read_column(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT: return sqlite3_column_double(statement, column);
    default: {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      return bytes ? std::string(bytes, sqlite3_column_bytes(statement, column)) : std::string();
    }
  }
}

}  // namespace

Database::Database(fs::path file) : file_(std::move(file)), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(file_.c_str(), &opened);
  connection_.reset(opened);
  require_ok(status);
  sqlite3_busy_timeout(opened, lock_wait_milliseconds);
}

void Database::require_ok(int status) const {
  if (status == SQLITE_OK) return;
  throw UserError(ExitCode::Usage, "cannot use {}: {}", file_.string(),
                  sqlite3_errmsg(connection_.get()));
}

std::vector<Database::Row> Database::run(std::string_view statement, const Row& values) const {
  sqlite3_stmt* prepared = nullptr;
  require_ok(sqlite3_prepare_v2(connection_.get(), statement.data(),
                                static_cast<int>(statement.size()), &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  for (int place = 0; const Value& value : values) require_ok(bind_value(prepared, ++place, value));

  std::vector<Row> rows;
  for (int status = sqlite3_step(prepared); status != SQLITE_DONE;
       status = sqlite3_step(prepared)) {
    if (status != SQLITE_ROW) require_ok(status);
    Row& row = rows.emplace_back(sqlite3_column_count(prepared));
    for (int column = 0; Value& value : row) value = read_column(prepared, column++);
  }
  return rows;
}

void Database::run_script(const char* statements) const {
  require_ok(sqlite3_exec(connection_.get(), statements, nullptr, nullptr, nullptr));
}

}  // namespace kettle
