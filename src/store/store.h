#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/result.h"

namespace berth {

struct Write {
  std::string key;
  /// None deletes the key.
  std::optional<std::string> value;
};

/// Takes one write, whose text need last only for the call. No value deletes the key.
using WriteSink = std::function<void(std::string_view key, std::optional<std::string_view> value)>;
/// Gives each write of a commit in turn, so that they need never all be in memory. It is called once at most.
using WriteSource = std::function<void(const WriteSink& take)>;

/// A durable key-value store of text. Not thread-safe.
class Store {
 public:
  using Visitor = std::function<Result<>(std::string_view key, std::string_view value)>;

  virtual ~Store() = default;
  /// Visits every key in order, and stops at the first failure.
  virtual Result<> load(const Visitor& visit) = 0;
  /// Applies all the writes or none. After a success they survive a power cut. After a failure they are never applied,
  /// unless the error is OutcomeUnknown, which also leaves the store no longer current.
  virtual Result<> commit_from(const WriteSource& writes) = 0;
  Result<> commit(std::span<const Write> writes) {
    return commit_from([&](const WriteSink& take) {
      for (const Write& write : writes) take(write.key, write.value);
    });
  }
  /// Does the upkeep that the next commit would otherwise begin with. To be called when nobody waits.
  virtual void tidy() {}
  /// Whether the next commit or `tidy` may take long, however little is written.
  [[nodiscard]] virtual bool has_upkeep() const { return false; }
  /// False if another server may have written to the store since it was opened. Any thread may ask, at any time.
  [[nodiscard]] virtual bool is_current() const { return true; }
};

/// What to do about a database that is missing or holds no records.
enum class IfEmpty { Create, Refuse };

/// Refuses a file that is damaged, is not Berth's, or that a later release wrote, and leaves it as it is. The files
/// that it makes are readable only by their owner, and their names all start with that of `file`.
[[nodiscard]] Result<std::unique_ptr<Store>> open_sqlite_store(const std::filesystem::path& file,
                                                               IfEmpty if_empty = IfEmpty::Create);

}  // namespace berth
