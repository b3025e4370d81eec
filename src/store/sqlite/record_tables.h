#pragma once

#include <map>
#include <vector>

#include "store/sqlite/command.h"
#include "store/store.h"

namespace berth::sqlite {

/// The tables `records`, which is in order of key, and `recent`, which lists later writes in order of time. Writes to
/// keys that lie far apart would each rewrite a page of `records`. So a commit only appends to `recent`, and those
/// writes are *folded* into `records` later, many at a time and in order of key.
///
/// A row stays in `recent` until all that is older has been folded, so a fold may be cut short at any point.
/// Each function throws SQLite::Exception, and has then changed nothing. The database must outlive it.
class RecordTables {
 public:
  /// Called inside a transaction, before anything else.
  using Opening = std::function<void()>;

  explicit RecordTables(SQLite::Database& database);

  Result<> load(const Store::Visitor& visit);
  void commit(const Opening& opening, const WriteSource& writes);
  /// If a fold is due or under way, takes it further by about twice the last commit's writes.
  void fold_some();
  void fold_all();

 private:
  /// The last value of each key. None is a deletion.
  using Latest = std::map<std::string, std::optional<std::string>, std::less<>>;

  void remember(Write write);
  void write_record(std::string_view key, std::optional<std::string_view> value);
  /// For the caller to commit, and then to call `forget_recent`.
  void write_all_recent();
  void forget_recent();

  SQLite::Database& database_;
  Command put_{database_, "INSERT OR REPLACE INTO records VALUES (?, ?)"};
  Command erase_{database_, "DELETE FROM records WHERE key = ?"};
  Command append_{database_, "INSERT INTO recent (key, value) VALUES (?, ?)"};
  /// What is left of the fold under way, which is of the rows of `recent` up to `last_row_folded_`.
  Latest folding_;
  std::int64_t last_row_folded_ = 0;
  /// The rows after those, and their size with the ones that a later row replaces.
  Latest waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t last_commit_size_ = 0;
};

}  // namespace berth::sqlite
