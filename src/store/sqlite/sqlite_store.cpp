#include <SQLiteCpp/Database.h>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include "model/text.h"
#include "os/descriptor.h"
#include "os/directories.h"
#include "os/system_error.h"
#include "os/whole_file.h"
#include "store/sqlite/frame_table.h"
#include "store/sqlite/older_tables.h"

namespace berth {
namespace {

/// "Brth" in ASCII, which marks the file as Berth's.
constexpr int kApplicationId = 0x42727468;
constexpr int kSchemaVersion = 3;
constexpr int kBusyTimeoutMs = 1000;
constexpr int kPagesForACheckpoint = 1000;

tl::unexpected<Error> damaged(const std::string& file, std::string_view cause) {
  return invalid(
      "{0} is damaged: {1}. It was left as it is. To recover, move {0}* away and start with --restore and a backup, or "
      "put back a copy of those files. For a new cluster, give a new --data-dir",
      file, cause);
}

tl::unexpected<Error> unreadable(const std::string& file, const SQLite::Exception& error) {
  if (error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB)
    return damaged(file, error.what());
  return fail(ErrorCode::Unavailable, "{}: {}", file, error.what());
}

/// The count of commits, kept outside the database as well as in it. SQLite takes a write-ahead log that was cut short
/// or deleted for one that ends there, and the server would then stop the pods that the lost commits had started.
///
/// It is written after each commit, without waiting for the disk. So it may be too low or absent, and never too high.
class CommitCountFile {
 public:
  explicit CommitCountFile(const fs::path& database) : path_(database.native() + "-commits") {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t read() const { return to_integer(trim(read_file(path_).value_or(""))).value_or(0); }
  void write(std::int64_t count) {
    if (!file_) file_ = open_file(path_, O_WRONLY | O_CREAT | O_TRUNC);
    const std::string line = fmt::format("{}\n", count);
    std::ignore = pwrite(file_.get(), line.data(), line.size(), 0);
  }

 private:
  std::string path_;
  Descriptor file_;
};

/// This comes before SQLite opens the file, since that deletes the write-ahead log of an empty database.
Result<> check_or_create_file(const fs::path& file, IfEmpty if_empty) {
  // SQLite reads a file of one byte as empty.
  const auto has_content = [](const fs::path& path) {
    std::error_code failure;
    return fs::file_size(path, failure) > 1 && !failure;
  };
  if (has_content(file)) return {};
  if (if_empty == IfEmpty::Refuse || has_content(file.native() + "-wal") || CommitCountFile(file).read() > 0) {
    return damaged(
        file, fmt::format("it is {}, though its directory has held a cluster", is_there(file) ? "empty" : "missing"));
  }
  // SQLite gives its other files the same mode.
  return is_there(file) || open_file(file, O_RDWR | O_CREAT) ? Result<>() : cannot("create", file.string());
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::filesystem::path& file)
      : database_(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX, kBusyTimeoutMs), count_file_(file) {
    set_checkpoint_on_close(false);
  }

  Result<> prepare(IfEmpty if_empty) {
    const int application = database_.execAndGet("PRAGMA application_id").getInt();
    const int version = database_.execAndGet("PRAGMA user_version").getInt();
    const bool empty = database_.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0;
    if (!empty && application != kApplicationId) return invalid("{}: not a Berth database", database_.getFilename());
    if (version > kSchemaVersion) {
      return invalid("{}: has schema version {} and this release knows {}; use a later release",
                     database_.getFilename(), version, kSchemaVersion);
    }
    if (auto whole = check_nothing_is_lost(if_empty); !whole) return whole;
    database_.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216");
    if (empty) database_.exec(fmt::format("BEGIN; {}; COMMIT", schema()));
    is_older_ = !empty && version < kSchemaVersion;
    // In place of SQLite's own hook, which would make a checkpoint before the commit could be acknowledged.
    sqlite3_wal_hook(
        database_.getHandle(),
        [](void* pages, sqlite3* /*database*/, const char* /*name*/, int count) {
          *static_cast<std::atomic<int>*>(pages) = count;
          return SQLITE_OK;
        },
        &pages_in_log_);
    return {};
  }

  Result<> load(const Visitor& visit) override {
    try {
      const Result<> loaded = is_older_ ? sqlite::load_older_tables(database_, visit) : frames_.load(visit);
      return loaded ? loaded : damaged(database_.getFilename(), loaded.error().message);
    } catch (const SQLite::Exception& error) {
      return unreadable(database_.getFilename(), error);
    }
  }

  Result<> commit_from(const WriteSource& writes) override {
    if (!is_tidy_) tidy();
    try {
      is_older_ ? upgrade_with(writes) : frames_.commit(commits_ + 1, writes);
      is_tidy_ = false;
      count_file_.write(++commits_);
      const auto held = frames_.lock();
      set_checkpoint_on_close(true);
      return {};
    } catch (const SQLite::Exception& error) {
      return fail(ErrorCode::Unavailable, "the change could not be stored, and was not made: {}", error.what());
    }
  }

  /// A checkpoint that fails loses nothing, and is tried again after the next commit.
  void tidy() override {
    if (std::exchange(is_tidy_, true)) return;
    frames_.merge_if_due();
    const auto held = frames_.lock();
    if (pages_in_log_.exchange(0) >= kPagesForACheckpoint) sqlite3_wal_checkpoint(database_.getHandle(), nullptr);
  }

  [[nodiscard]] bool has_upkeep() const override {
    return is_older_ || frames_.is_merging() || pages_in_log_ >= kPagesForACheckpoint;
  }

 private:
  static std::string schema() {
    return fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}", sqlite::FrameTable::kSchema,
                       kApplicationId, kSchemaVersion);
  }

  /// An older database is not changed before its first commit, which then takes in all its records.
  void upgrade_with(const WriteSource& writes) {
    frames_.commit(commits_ + 1, [&](const WriteSink& take) {
      database_.exec(schema());
      std::ignore = sqlite::load_older_tables(database_, [&](std::string_view key, std::string_view value) {
        take(key, value);
        return Result<>();
      });
      database_.exec(sqlite::kDropOlderTables);
      writes(take);
    });
    is_older_ = false;
  }

  bool has_rows(const std::string& table) {
    return database_.tableExists(table) &&
           database_.execAndGet("SELECT EXISTS (SELECT 1 FROM " + table + ")").getInt() != 0;
  }

  /// Off until the first commit, so that a database which is refused stays as it was found.
  void set_checkpoint_on_close(bool on) {
    sqlite3_db_config(database_.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, on ? 0 : 1, nullptr);
  }

  Result<> check_nothing_is_lost(IfEmpty if_empty) {
    const std::string& file = database_.getFilename();
    commits_ = sqlite::FrameTable::last_commit_in(database_);
    if (database_.tableExists("commits")) commits_ = database_.execAndGet("SELECT max(count) FROM commits").getInt64();
    const std::int64_t made = count_file_.read();
    const bool has_records = has_rows("frames") || has_rows("records") || has_rows("recent");
    if (!has_records && (if_empty == IfEmpty::Refuse || commits_ < made))
      return damaged(file, fmt::format("neither it nor {}-wal holds the cluster that its directory has held", file));
    if (commits_ >= made) return {};
    const Error error = damaged(file, fmt::format("it lacks its last {}, as when {}-wal is cut short or lost",
                                                  counted(made - commits_, "commit"), file))
                            .value();
    return invalid("{}. To go on without those commits, and stop the pods that they started, delete {}", error.message,
                   count_file_.path());
  }

  SQLite::Database database_;
  CommitCountFile count_file_;
  std::int64_t commits_ = 0;
  bool is_older_ = false;
  bool is_tidy_ = true;
  std::atomic<int> pages_in_log_ = 0;
  /// Declared last, so that its thread has ended before the other members are destroyed.
  sqlite::FrameTable frames_{database_};
};

}  // namespace

Result<std::unique_ptr<Store>> open_sqlite_store(const std::filesystem::path& file, IfEmpty if_empty) {
  if (const auto there = check_or_create_file(file, if_empty); !there) return propagate(there);
  try {
    auto store = std::make_unique<SqliteStore>(file);
    if (const auto prepared = store->prepare(if_empty); !prepared) return propagate(prepared);
    return store;
  } catch (const SQLite::Exception& error) {
    return unreadable(file, error);
  }
}

}  // namespace berth
