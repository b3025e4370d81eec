#pragma once

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include <memory>
#include <optional>
#include <string_view>

namespace berth::sqlite {

/// A statement that gives no rows, and is compiled when it is first run. Unlike SQLiteCpp's, it binds a view of a text
/// without copying it. The database must outlive it.
class Command {
 public:
  Command(SQLite::Database& database, const char* sql) : database_(database), sql_(sql) {}

  /// Throws SQLite::Exception. No text is NULL.
  void run(std::initializer_list<std::optional<std::string_view>> texts) {
    sqlite3_stmt* statement = compiled_.get();
    if (statement == nullptr) {
      database_.check(sqlite3_prepare_v2(database_.getHandle(), sql_, -1, &statement, nullptr));
      compiled_.reset(statement);
    }
    int position = 0;
    for (const std::optional<std::string_view>& text : texts) {
      database_.check(sqlite3_bind_text64(statement, ++position, text ? text->data() : nullptr, text ? text->size() : 0,
                                          SQLITE_STATIC, SQLITE_UTF8));
    }
    sqlite3_step(statement);
    database_.check(sqlite3_reset(statement));
  }

 private:
  SQLite::Database& database_;
  const char* sql_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> compiled_{nullptr, sqlite3_finalize};
};

}  // namespace berth::sqlite
