#include "store/sqlite/record_tables.h"

#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>

namespace berth::sqlite {
namespace {

/// A fold begins once `recent` has this much, which bounds the memory that it takes and the time to read it.
constexpr std::size_t kBytesForAFold = 24 << 20;
/// A larger commit goes straight into `records`, after all that is recent.
constexpr std::size_t kLargestCommitAppended = 16 << 20;
constexpr std::size_t kFewestFolded = 256;

std::size_t size_of(std::string_view key, std::optional<std::string_view> value) {
  return key.size() + value.value_or("").size();
}

}  // namespace

RecordTables::RecordTables(SQLite::Database& database) : database_(database) {
  if (!database_.tableExists("recent")) return;
  SQLite::Statement rows(database_, "SELECT key, value FROM recent ORDER BY rowid");
  while (rows.executeStep())
    remember({rows.getColumn(0).getString(),
              rows.isColumnNull(1) ? std::nullopt : std::optional(rows.getColumn(1).getString())});
}

Result<> RecordTables::load(const Store::Visitor& visit) {
  std::map<std::string_view, const std::optional<std::string>*> later;
  for (const Latest* writes : {&folding_, &waiting_}) {
    for (const auto& [key, value] : *writes) later.insert_or_assign(later.end(), key, &value);
  }
  Result<> outcome;
  auto next = later.begin();
  const auto visit_next = [&] {
    if (*next->second) outcome = visit(next->first, **next->second);
    ++next;
  };
  SQLite::Statement rows(database_, "SELECT key, value FROM records ORDER BY key");
  while (outcome && rows.executeStep()) {
    const std::string_view key = rows.getColumn(0).getText();
    while (outcome && next != later.end() && next->first < key) visit_next();
    if (outcome && (next == later.end() || next->first != key)) outcome = visit(key, rows.getColumn(1).getText());
  }
  while (outcome && next != later.end()) visit_next();
  return outcome;
}

void RecordTables::commit(const Opening& opening, const WriteSource& writes) {
  SQLite::Transaction transaction(database_);
  opening();
  std::vector<Write> appended;
  std::size_t bytes = 0;
  writes([&](std::string_view key, std::optional<std::string_view> value) {
    if (bytes > kLargestCommitAppended) return write_record(key, value);
    appended.push_back({std::string(key), std::optional<std::string>(value)});
    bytes += size_of(key, value);
    if (bytes <= kLargestCommitAppended) return;
    write_all_recent();
    for (const Write& write : std::exchange(appended, {})) write_record(write.key, write.value);
  });
  for (const Write& write : appended) append_.run({write.key, write.value});
  transaction.commit();
  if (bytes > kLargestCommitAppended) forget_recent();
  last_commit_size_ = appended.size();
  for (Write& write : appended) remember(std::move(write));
}

void RecordTables::fold_some() {
  if (folding_.empty()) {
    if (waiting_bytes_ < kBytesForAFold) return;
    last_row_folded_ = database_.execAndGet("SELECT max(rowid) FROM recent").getInt64();
    folding_.swap(waiting_);
    waiting_bytes_ = 0;
  }
  SQLite::Transaction transaction(database_);
  auto next = folding_.begin();
  for (std::size_t left = kFewestFolded + 2 * last_commit_size_; left > 0 && next != folding_.end(); --left, ++next)
    write_record(next->first, next->second);
  if (next == folding_.end()) database_.exec(fmt::format("DELETE FROM recent WHERE rowid <= {}", last_row_folded_));
  transaction.commit();
  folding_.erase(folding_.begin(), next);
  last_commit_size_ = 0;
}

void RecordTables::fold_all() {
  SQLite::Transaction transaction(database_);
  write_all_recent();
  transaction.commit();
  forget_recent();
}

void RecordTables::remember(Write write) {
  waiting_bytes_ += size_of(write.key, write.value);
  waiting_.insert_or_assign(std::move(write.key), std::move(write.value));
}

void RecordTables::write_record(std::string_view key, std::optional<std::string_view> value) {
  value ? put_.run({key, value}) : erase_.run({key});
}

void RecordTables::write_all_recent() {
  for (const Latest* writes : {&folding_, &waiting_}) {
    for (const auto& [key, value] : *writes) write_record(key, value);
  }
  database_.exec("DELETE FROM recent");
}

void RecordTables::forget_recent() {
  folding_.clear();
  waiting_.clear();
  waiting_bytes_ = 0;
}

}  // namespace berth::sqlite
