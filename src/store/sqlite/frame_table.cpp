#include "store/sqlite/frame_table.h"

#include <SQLiteCpp/Transaction.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include <utility>

namespace berth::sqlite {
namespace {

constexpr std::int64_t kIdsOfACommit = 1 << 24;
/// All is merged once the later frames outweigh both this and the records. So a write is merged about twice, and a
/// start reads at most about twice the records.
constexpr std::size_t kLeastSizeForAWholeMerge = 4 << 20;
/// The commits since the last merge are merged among themselves once reading them would take this much memory.
constexpr std::size_t kWidestUnmerged = 4 << 20;
/// A merge stores this many frames at a time, so that no commit waits long for it.
constexpr std::size_t kFramesInAStep = 128;

}  // namespace

FrameTable::~FrameTable() {
  is_closing_ = true;
  await_merge();
}

std::int64_t FrameTable::last_commit_in(SQLite::Database& database) {
  return database.tableExists("frames") ? database.execAndGet("SELECT max(id) FROM frames").getInt64() / kIdsOfACommit
                                        : 0;
}

std::vector<ListedFrame> FrameTable::list(std::int64_t first, std::int64_t last) {
  const auto held = lock();
  SQLite::Statement rows(database_, "SELECT id, first_key FROM frames WHERE id BETWEEN ? AND ? ORDER BY id");
  rows.bind(1, first);
  rows.bind(2, last);
  std::vector<ListedFrame> frames;
  while (rows.executeStep()) frames.push_back({rows.getColumn(0).getInt64(), rows.getColumn(1).getString()});
  return frames;
}

void FrameTable::read(std::vector<ListedFrame> frames, const std::function<bool(frame::WriteView)>& visit) {
  const auto bytes_of = [&](std::int64_t id) {
    const auto held = lock();
    return database_.execAndGet(fmt::format("SELECT bytes FROM frames WHERE id = {}", id)).getString();
  };
  if (!merge_frames(std::move(frames), bytes_of, visit))
    throw SQLite::Exception("some of its records fail their checksum", SQLITE_CORRUPT);
}

Result<> FrameTable::load(const Store::Visitor& visit) {
  await_merge();
  Result<> outcome;
  base_size_ = later_size_ = unmerged_width_ = 0;
  first_unmerged_.reset();
  read(list(0, INT64_MAX), [&](frame::WriteView write) {
    if (!write.value) return true;
    base_size_ += write.key.size() + write.value->size();
    outcome = visit(write.key, *write.value);
    return outcome.has_value();
  });
  for (SQLite::Statement rows(database_, "SELECT id, size FROM frames ORDER BY id"); rows.executeStep();) {
    const std::int64_t id = rows.getColumn(0).getInt64();
    const auto size = static_cast<std::size_t>(rows.getColumn(1).getInt64());
    later_size_ += size;
    if (id % kIdsOfACommit == 0) note_commit(id, size);
  }
  later_size_ -= std::min(later_size_, base_size_);
  return outcome;
}

void FrameTable::note_commit(std::int64_t first_id, std::size_t size_of_first_frame) {
  constexpr std::size_t kCostOfAFrame = 256;
  first_unmerged_ = first_unmerged_.value_or(first_id);
  unmerged_width_ += size_of_first_frame + kCostOfAFrame;
}

void FrameTable::insert(std::int64_t id, const SortedFrame& made) {
  if (!insert_) insert_.emplace(database_, "INSERT INTO frames VALUES (?, ?, ?, ?)");
  insert_->tryReset();
  insert_->bind(1, id);
  insert_->bindNoCopy(2, made.first_key);
  insert_->bind(3, static_cast<std::int64_t>(made.size));
  insert_->bindNoCopy(4, made.bytes.data(), static_cast<int>(made.bytes.size()));
  insert_->exec();
}

void FrameTable::commit(std::int64_t number, const WriteSource& writes) {
  const auto held = lock();
  SQLite::Transaction transaction(database_);
  const std::int64_t first_id = number * kIdsOfACommit;
  std::int64_t id = first_id;
  std::size_t size = 0;
  std::size_t size_of_first = 0;
  FrameCutter cutter([&](const SortedFrame& made) {
    if (id == first_id) size_of_first = made.size;
    size += made.size;
    insert(id++, made);
  });
  writes([&](std::string_view key, std::optional<std::string_view> value) { cutter.add({key, value}); });
  cutter.finish();
  transaction.commit();
  last_commit_ = number;
  later_size_ += size;
  note_commit(first_id, size_of_first);
}

void FrameTable::merge_if_due() {
  if (merge_.valid() && merge_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  await_merge();
  merges_all_ = later_size_ > std::max(base_size_, kLeastSizeForAWholeMerge);
  if (!first_unmerged_ || (!merges_all_ && unmerged_width_ < kWidestUnmerged)) return;
  merge_ = std::async(std::launch::async, &FrameTable::merge, this, merges_all_ ? 0 : *first_unmerged_, last_commit_);
  if (merges_all_) later_size_ = 0;
  first_unmerged_.reset();
  unmerged_width_ = 0;
}

void FrameTable::await_merge() {
  if (!merge_.valid()) return;
  try {
    const std::size_t size = merge_.get();
    if (merges_all_) base_size_ = size;
  } catch (const std::exception& error) {
    spdlog::warn("the database could not be compacted: {}", error.what());
  }
}

std::size_t FrameTable::merge(std::int64_t first, std::int64_t last_commit) {
  const std::int64_t highest = (last_commit + 1) * kIdsOfACommit - 1;
  std::vector<ListedFrame> frames = list(first, highest);
  const std::int64_t last = frames.back().id;
  try {
    // A deletion must stay while there are older frames, which may have the key.
    return rewrite(std::move(frames), first != 0);
  } catch (const SQLite::Exception&) {
    // The disk may be full, and commits need the room more. The inputs are looked for, in case only the answer was
    // lost.
    const auto held = lock();
    database_.tryExec(
        fmt::format("DELETE FROM frames WHERE id > {0} AND id <= {1} AND EXISTS (SELECT 1 FROM frames WHERE id = {0})",
                    last, highest));
    throw;
  }
}

std::size_t FrameTable::rewrite(std::vector<ListedFrame> frames, bool keeps_deletions) {
  const std::int64_t first = frames.front().id;
  const std::int64_t last = frames.back().id;
  std::int64_t id = last;
  std::size_t size = 0;
  std::vector<SortedFrame> step;
  const auto store_step = [&](bool is_last) {
    const auto held = lock();
    SQLite::Transaction transaction(database_);
    for (const SortedFrame& made : std::exchange(step, {})) insert(++id, made);
    if (is_last) database_.exec(fmt::format("DELETE FROM frames WHERE id BETWEEN {} AND {}", first, last));
    transaction.commit();
  };
  FrameCutter cutter([&](SortedFrame made) {
    size += made.size;
    step.push_back(std::move(made));
    if (step.size() == kFramesInAStep) store_step(false);
  });
  read(std::move(frames), [&](frame::WriteView write) {
    if (write.value || keeps_deletions) cutter.add(write);
    return !is_closing_;
  });
  if (is_closing_) return size;
  cutter.finish();
  store_step(true);
  return size;
}

}  // namespace berth::sqlite
