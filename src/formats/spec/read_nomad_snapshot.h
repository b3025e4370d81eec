#pragma once

#include "formats/document/document.h"
#include "formats/spec/cluster_file.h"

namespace berth {

/// Whether the document has a node as Nomad's API gives it.
[[nodiscard]] bool is_nomad_snapshot(const Document& document);
/// Reads nodes, jobs and allocations in any order, and within any lists or maps.
[[nodiscard]] Result<ClusterFile> read_nomad_snapshot(const Document& document, std::vector<std::string>& warnings);

}  // namespace berth
