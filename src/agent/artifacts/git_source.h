#pragma once

#include "agent/artifacts/artifact_request.h"
#include "agent/artifacts/fetch_control.h"

namespace berth::agent {

inline constexpr std::string_view kGitSourcePrefix = "git::";

/// Clones a `git::URL//SUBDIR?ref=REF` in the empty directory `scratch`, and copies its files to the request's path.
[[nodiscard]] Result<> fetch_from_git(const ArtifactRequest& request, const fs::path& scratch, FetchControl& control);

}  // namespace berth::agent
