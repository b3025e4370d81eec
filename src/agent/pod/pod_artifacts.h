#pragma once

#include "agent/artifacts/artifact_store.h"
#include "agent/pod/pod_site.h"

namespace berth::agent {

/// Fetches a pod's artifacts, one after another. Destroying it gives up.
class PodArtifacts {
 public:
  struct Handlers {
    std::function<void(const std::string& progress)> on_progress;
    /// Called from the loop. It may destroy this object.
    std::function<void(const Result<>&)> done;
  };

  /// What to ask the store for. Those that this or another program of the pod has had are left out.
  [[nodiscard]] static Result<std::vector<ArtifactRequest>> still_to_fetch(const PodOrder& order,
                                                                           const PodContext& context);

  /// There must be some requests.
  PodArtifacts(ArtifactStore& store, const fs::path& pod_dir, std::vector<ArtifactRequest> requests, Handlers handlers);

 private:
  void fetch_next();

  ArtifactStore& store_;
  fs::path pod_dir_;
  std::vector<ArtifactRequest> requests_;
  std::size_t next_ = 0;
  Handlers handlers_;
  std::unique_ptr<net::Pending> fetching_;
};

}  // namespace berth::agent
