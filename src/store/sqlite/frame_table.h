#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <atomic>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "store/sqlite/sorted_frames.h"
#include "store/store.h"

namespace berth::sqlite {

/// The table `frames`. A commit only appends its writes to it, so its cost does not depend on where their keys lie. A
/// thread of its own *merges* the frames from some point on into new ones that hold each key once.
///
/// A frame's id is the number of its commit, times 2^24, plus its place in that commit. A merge's frames go on from the
/// id of the last that it read. They only repeat what was true at that point, so a merge may be cut short anywhere.
///
/// Each function throws SQLite::Exception, and has then changed nothing. The database must outlive it.
class FrameTable {
 public:
  static constexpr const char* kSchema =
      "CREATE TABLE frames (id INTEGER PRIMARY KEY, first_key TEXT NOT NULL, size INTEGER NOT NULL, bytes BLOB NOT "
      "NULL)";

  explicit FrameTable(SQLite::Database& database) : database_(database) {}
  /// Gives up a merge that is under way.
  ~FrameTable();
  FrameTable(const FrameTable&) = delete;
  FrameTable& operator=(const FrameTable&) = delete;

  /// 0 where there is none.
  [[nodiscard]] static std::int64_t last_commit_in(SQLite::Database& database);

  Result<> load(const Store::Visitor& visit);
  /// `writes` is called inside the transaction, and the table is not touched before its first write.
  void commit(std::int64_t number, const WriteSource& writes);
  /// Starts a merge if one is due. One that fails loses nothing, and is tried again once more has been written.
  void merge_if_due();
  [[nodiscard]] bool is_merging() const { return merge_.valid(); }
  /// Nothing else may use the database without this.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

 private:
  [[nodiscard]] std::vector<ListedFrame> list(std::int64_t first, std::int64_t last);
  void read(std::vector<ListedFrame> frames, const std::function<bool(frame::WriteView)>& visit);
  void insert(std::int64_t id, const SortedFrame& made);
  void note_commit(std::int64_t first_id, std::size_t size_of_first_frame);
  /// Returns the size of what it wrote.
  std::size_t merge(std::int64_t first, std::int64_t last_commit);
  std::size_t rewrite(std::vector<ListedFrame> frames, bool keeps_deletions);
  void await_merge();

  SQLite::Database& database_;
  std::mutex mutex_;
  std::optional<SQLite::Statement> insert_;

  std::int64_t last_commit_ = 0;
  /// Before compression: of the records as of the last load or whole merge, and of all other frames.
  std::size_t base_size_ = 0;
  std::size_t later_size_ = 0;
  /// The first commit that has not been merged, as an id; and the memory that reading those commits would take.
  std::optional<std::int64_t> first_unmerged_;
  std::size_t unmerged_width_ = 0;

  bool merges_all_ = false;
  std::atomic<bool> is_closing_ = false;
  std::future<std::size_t> merge_;
};

}  // namespace berth::sqlite
