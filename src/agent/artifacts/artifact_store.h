#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "agent/artifacts/artifact_request.h"
#include "net/loop.h"

namespace berth::agent {

class ArtifactCache;

/// Fetches artifacts into pods' directories, each on a thread of its own. A fault of the node, such as a full disk, is
/// `ErrorCode::Unavailable`, and every other failure is `ErrorCode::Invalid`.
class ArtifactStore {
 public:
  /// The directory is this store's alone. What an earlier one left unfinished there is removed.
  ArtifactStore(net::Loop& loop, fs::path cache_directory);
  /// Gives up every fetch, and waits for the threads.
  ~ArtifactStore();

  /// Both callbacks come from the loop, never from inside this call; `done` may destroy the result; destroying the
  /// result gives the work up promptly, and nothing new appears beneath the root after that.
  [[nodiscard]] std::unique_ptr<net::Pending> fetch(ArtifactRequest request,
                                                    std::function<void(const std::string& progress)> on_progress,
                                                    std::function<void(const Result<>&)> done);

 private:
  struct Worker;

  net::Loop& loop_;
  std::unique_ptr<ArtifactCache> cache_;
  std::list<Worker> workers_;
};

}  // namespace berth::agent
