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

/// Keeps text by key, durably. Not thread-safe.
class Store {
 public:
  using Visitor = std::function<Result<>(std::string_view key, std::string_view value)>;

  virtual ~Store() = default;
  /// Visits every key in order, and stops at the first failure.
  virtual Result<> load(const Visitor& visit) = 0;
  /// All or nothing. What succeeds survives a power cut. What fails is never made, unless the error is
  /// OutcomeUnknown; after that the store is no longer current.
  virtual Result<> commit(std::span<const Write> writes) = 0;
  /// Whether it is sure that nobody else has written since it was opened.
  [[nodiscard]] virtual bool is_current() const { return true; }
};

/// Makes the file where there is none. Refuses one that is not Berth's, or that a later release wrote.
[[nodiscard]] Result<std::unique_ptr<Store>> open_sqlite_store(const std::filesystem::path& file);

}  // namespace berth
