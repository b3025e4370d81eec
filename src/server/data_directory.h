#pragma once

#include <filesystem>
#include <string>

#include "model/result.h"

namespace berth {

/// A server's data directory, which no other server can take while this lives.
class DataDirectory {
 public:
  [[nodiscard]] static Result<DataDirectory> take(const std::filesystem::path& path);

  DataDirectory(DataDirectory&& other) noexcept
      : path_(std::move(other.path_)), lock_(std::exchange(other.lock_, -1)) {}
  DataDirectory& operator=(DataDirectory&&) = delete;
  ~DataDirectory();

  [[nodiscard]] std::filesystem::path database() const { return path_ / "berth.db"; }
  /// Replaces the file in one step. Only the owner can read it.
  [[nodiscard]] Result<> write(const std::string& name, const std::string& line) const;

 private:
  DataDirectory(std::filesystem::path path, int lock) : path_(std::move(path)), lock_(lock) {}

  std::filesystem::path path_;
  int lock_;
};

}  // namespace berth
