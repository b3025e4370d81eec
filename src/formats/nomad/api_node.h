#pragma once

#include "formats/document/reader.h"
#include "formats/nomad/cluster_facts.h"
#include "model/node.h"

namespace berth::nomad {

/// Whether it is a node as Nomad's API gives it, whole or as an entry of the list.
[[nodiscard]] bool is_node(const Value& value);
/// Its attributes and its meta become labels. A MHz is a millicore.
[[nodiscard]] NodeSpec node_of(Reader& in, const Value& node);
[[nodiscard]] ClusterFacts facts_of(Reader& in, std::span<const Value* const> nodes);
/// From an allocation's `AllocatedResources`.
[[nodiscard]] Resources resources_of_allocation(Reader& in, const Value& allocation);

}  // namespace berth::nomad
