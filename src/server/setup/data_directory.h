#pragma once

#include <filesystem>
#include <string>

#include "model/result.h"

namespace berth {

/// A server's data directory. It is locked for as long as this object lives, so that no second server can use it.
class DataDirectory {
 public:
  /// Whether a server is running on it.
  [[nodiscard]] static bool is_taken(const std::filesystem::path& path);
  static constexpr const char* kEtcdMark = "on-etcd";

  /// Creates the directory if it is missing, and locks it. Fails if another server holds the lock.
  [[nodiscard]] static Result<DataDirectory> take(const std::filesystem::path& path);

  DataDirectory(DataDirectory&& other) noexcept
      : path_(std::move(other.path_)), lock_(std::exchange(other.lock_, -1)) {}
  DataDirectory& operator=(DataDirectory&&) = delete;
  ~DataDirectory();

  [[nodiscard]] std::filesystem::path database() const { return path_ / "berth.db"; }
  /// Whether it holds a file that a server writes only once its cluster is stored.
  [[nodiscard]] bool has_served_a_cluster() const;
  [[nodiscard]] std::filesystem::path secret_key() const { return path_ / "secret.key"; }
  /// This file exists once the directory has served a cluster in etcd, after which any database in it is out of date.
  [[nodiscard]] std::filesystem::path etcd_mark() const { return path_ / kEtcdMark; }
  /// Writes a file of one line. A file that already holds that line is left alone, so that a server can start on a full
  /// disk.
  [[nodiscard]] Result<> write(const std::string& name, std::string_view line) const;

 private:
  DataDirectory(std::filesystem::path path, int lock) : path_(std::move(path)), lock_(lock) {}

  std::filesystem::path path_;
  int lock_;
};

}  // namespace berth
