#pragma once

#include "agent/artifacts/artifact_cache.h"
#include "agent/artifacts/artifact_request.h"

namespace berth::agent {

/// Does all of one fetch, and blocks meanwhile. An error gives only the cause, and does not name the artifact.
[[nodiscard]] Result<> fetch_artifact(const ArtifactRequest& request, ArtifactCache& cache, FetchControl& control);

}  // namespace berth::agent
