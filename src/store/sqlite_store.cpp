#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>

#include "store/store.h"

namespace berth {
namespace {

/// "Brth" in ASCII, which marks the file as Berth's.
constexpr int kApplicationId = 0x42727468;
constexpr int kSchemaVersion = 1;
constexpr int kBusyTimeoutMs = 1000;

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::filesystem::path& file)
      : database_(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX, kBusyTimeoutMs) {}

  Result<> prepare() {
    const int application = database_.execAndGet("PRAGMA application_id").getInt();
    const int version = database_.execAndGet("PRAGMA user_version").getInt();
    const bool empty = database_.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0;
    if (!empty && application != kApplicationId) return invalid("{}: not a Berth database", database_.getFilename());
    if (version > kSchemaVersion) {
      return invalid("{}: has schema version {} and this release knows {}; use a later release",
                     database_.getFilename(), version, kSchemaVersion);
    }
    database_.exec(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216; "
        "PRAGMA cache_size = -16384");
    if (empty)
      database_.exec(
          fmt::format("BEGIN; CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID; "
                      "PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                      kApplicationId, kSchemaVersion));
    put_.emplace(database_, "INSERT OR REPLACE INTO records VALUES (?, ?)");
    erase_.emplace(database_, "DELETE FROM records WHERE key = ?");
    return {};
  }

  Result<> load(const Visitor& visit) override {
    try {
      SQLite::Statement rows(database_, "SELECT key, value FROM records ORDER BY key");
      while (rows.executeStep()) {
        const auto visited = visit(rows.getColumn(0).getText(), rows.getColumn(1).getText());
        if (!visited) return invalid("{}: {}", database_.getFilename(), visited.error().message);
      }
      return {};
    } catch (const SQLite::Exception& error) {
      return fail(ErrorCode::Unavailable, "{}: {}", database_.getFilename(), error.what());
    }
  }

  Result<> commit(std::span<const Write> writes) override {
    try {
      SQLite::Transaction transaction(database_);

      for (const Write& write : writes) {
        SQLite::Statement& statement = write.value ? *put_ : *erase_;
        statement.tryReset();  // `reset` would throw the statement's last failure again.
        statement.bindNoCopy(1, write.key);
        if (write.value) statement.bindNoCopy(2, *write.value);
        statement.exec();
      }
      transaction.commit();
      return {};
    } catch (const SQLite::Exception& error) {
      return fail(ErrorCode::Unavailable, "the change could not be stored, and was not made: {}", error.what());
    }
  }

 private:
  SQLite::Database database_;
  std::optional<SQLite::Statement> put_;
  std::optional<SQLite::Statement> erase_;
};

}  // namespace

Result<std::unique_ptr<Store>> open_sqlite_store(const std::filesystem::path& file) {
  try {
    auto store = std::make_unique<SqliteStore>(file);
    if (const auto prepared = store->prepare(); !prepared) return propagate(prepared);
    return store;
  } catch (const SQLite::Exception& error) {
    return fail(ErrorCode::Unavailable, "{}: {}", file.string(), error.what());
  }
}

}  // namespace berth
