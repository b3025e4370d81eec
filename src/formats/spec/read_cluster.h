#pragma once

#include "formats/foreign/inputs.h"
#include "formats/spec/cluster_file.h"

// A cluster from one file: a scenario, which an export is too, or a snapshot of Kubernetes or of Nomad.
namespace berth {

/// Each fails with all the file's problems. `-` is standard input.
[[nodiscard]] Result<ClusterFile> read_cluster(const std::string& path, std::vector<std::string>& warnings,
                                               JobInputs* inputs = nullptr);
/// It takes a file of nodes too.
[[nodiscard]] Result<ClusterFile> read_cluster_or_nodes(const std::string& path, std::vector<std::string>& warnings);

}  // namespace berth
