#pragma once

#include <filesystem>
#include <string>

#include "model/result.h"

namespace berth {

/// A server's data directory, which no other server can take while this lives.
class DataDirectory {
 public:
  /// Whether a server is running on it.
  [[nodiscard]] static bool is_taken(const std::filesystem::path& path);
  static constexpr const char* kEtcdMark = "on-etcd";

  [[nodiscard]] static Result<DataDirectory> take(const std::filesystem::path& path);

  DataDirectory(DataDirectory&& other) noexcept
      : path_(std::move(other.path_)), lock_(std::exchange(other.lock_, -1)) {}
  DataDirectory& operator=(DataDirectory&&) = delete;
  ~DataDirectory();

  /// Makes the file where there is none, so that only the owner can read it. SQLite gives its other files that mode.
  [[nodiscard]] std::filesystem::path database() const;
  [[nodiscard]] std::filesystem::path secret_key() const { return path_ / "secret.key"; }
  /// Is there once the directory has served a cluster in etcd, which makes its database, if it has one, out of date.
  [[nodiscard]] std::filesystem::path etcd_mark() const { return path_ / kEtcdMark; }
  /// A file that holds the line already is left alone, so that a server starts on a full disk.
  [[nodiscard]] Result<> write(const std::string& name, std::string_view line) const;

 private:
  DataDirectory(std::filesystem::path path, int lock) : path_(std::move(path)), lock_(lock) {}

  std::filesystem::path path_;
  int lock_;
};

}  // namespace berth
