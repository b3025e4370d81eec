#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include "store/store.h"

// Versions 1 and 2 of the database have a row for each record, in `records`. Version 2 lists later writes in `recent`,
// oldest first. Either may count its commits in `commits`.
namespace berth::sqlite {

constexpr const char* kDropOlderTables =
    "DROP TABLE IF EXISTS records; DROP TABLE IF EXISTS recent; DROP TABLE IF EXISTS commits";

/// Visits every record in order of key, and stops at the first failure. Throws SQLite::Exception.
inline Result<> load_older_tables(SQLite::Database& database, const Store::Visitor& visit) {
  if (!database.tableExists("records")) return {};
  SQLite::Statement rows(
      database,
      !database.tableExists("recent")
          ? "SELECT key, value FROM records ORDER BY key"
          : "SELECT key, value FROM records WHERE key NOT IN (SELECT key FROM recent) UNION ALL "
            "SELECT key, value FROM recent WHERE value IS NOT NULL AND rowid IN (SELECT max(rowid) FROM recent "
            "GROUP BY key) ORDER BY key");
  Result<> outcome;
  while (outcome && rows.executeStep()) outcome = visit(rows.getColumn(0).getText(), rows.getColumn(1).getText());
  return outcome;
}

}  // namespace berth::sqlite
