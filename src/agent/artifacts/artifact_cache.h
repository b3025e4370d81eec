#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "agent/artifacts/fetch_control.h"
#include "os/descriptor.h"
#include "os/directories.h"

namespace berth::agent {

/// The node's downloads, in `files/`, and its work in progress, in `scratch/`. Any thread may use it.
class ArtifactCache {
 public:
  /// Writes a download, and verifies it.
  using Fill = std::function<Result<>(const Descriptor& file)>;

  /// Empties `scratch/`.
  explicit ArtifactCache(fs::path directory, Bytes capacity = {std::int64_t{4} << 30});

  /// The file that is kept under `key`, open at its start. If there is none, `fill` makes it, while others who ask for
  /// that key wait. Under an empty key nothing is kept. The file stays readable even if it is evicted.
  [[nodiscard]] Result<Descriptor> obtain(const std::string& key, FetchControl& control, const Fill& fill);
  /// Gives `work` an empty private directory, and removes it afterwards.
  [[nodiscard]] Result<> with_scratch(const std::function<Result<>(const fs::path& directory)>& work);

 private:
  [[nodiscard]] Result<> claim(const std::string& key, FetchControl& control);
  [[nodiscard]] Result<Descriptor> open_or_fill(const std::string& key, const Fill& fill);
  [[nodiscard]] Result<> keep(const fs::path& path, const Descriptor& file, const std::string& key);
  void evict();

  fs::path directory_;
  Bytes capacity_;
  std::mutex mutex_;
  std::condition_variable released_;
  /// The keys that a thread is opening or filling.
  std::set<std::string> claimed_;
};

}  // namespace berth::agent
