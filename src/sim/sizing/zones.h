#pragma once

#include <string>
#include <vector>

#include "model/scenario.h"
#include "placement/fleet.h"

namespace berth {

/// The label of which each node has a value of its own.
constexpr std::string_view kEachNode = "node";

/// The label in each of whose values machines are offered, and those values on today's nodes.
struct Zones {
  /// Empty where there are no zones.
  std::string label;
  std::vector<std::string> values;
};

/// The label whose loss is to be survived. Failing that, the one by which most hard rules group today's nodes.
[[nodiscard]] Zones zones_of(const Scenario& cluster, const std::string& lost);

/// The values of the label on those of today's nodes that can reach each attachment.
class AttachmentReach {
 public:
  /// The nodes of the cluster must outlive it, unchanged.
  AttachmentReach(const Scenario& cluster, std::string label);

  [[nodiscard]] std::vector<std::string> of(const Attachment& attachment);

 private:
  /// The fleet is filled at the first question, since most clusters have no attachments.
  std::span<const NodeSpec> not_in_fleet_;
  Fleet fleet_;
  std::string label_;
};

}  // namespace berth
