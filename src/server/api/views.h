#pragma once

#include <map>
#include <span>

#include "control/reconcile/destination.h"
#include "control/reconcile/pending_reasons.h"
#include "formats/json.h"

// The JSON that the routes answer with. Users' scripts rely on these names.
namespace berth {

/// RFC 3339, in UTC.
[[nodiscard]] std::string timestamp(Time time);

/// Whether the node is Ready and open, and is not kept for the server.
[[nodiscard]] bool takes_pods(const Cluster& cluster, const NodeEntry& node);

[[nodiscard]] Json deployment_view(Cluster& cluster, const DeploymentEntry& deployment);
[[nodiscard]] Json node_view(const Cluster& cluster, const NodeEntry& node);
/// Null for a deployment that is no service.
[[nodiscard]] Json domain_name_view(const Deployment& deployment);
[[nodiscard]] Json volume_view(const Volume& volume);
[[nodiscard]] Json event_view(std::uint64_t number, const Event& event);
[[nodiscard]] Json decision_view(const Decision& decision);
[[nodiscard]] Json strategy_view(const Strategy& strategy);
/// The pods that move under `moves`, and the others under `blocked` or `staying`.
[[nodiscard]] Json moves_view(std::span<const PlannedMove> moves);

/// Makes the JSON of pods. Why pods are pending is worked out once for each run of pods of one deployment.
class PodViews {
 public:
  explicit PodViews(Cluster& cluster) : cluster_(cluster) {}

  [[nodiscard]] Json operator()(const Pod& pod);
  [[nodiscard]] Shortage why_pending(const Pod& pod);
  /// Must be called before the cluster changes, if this is to be used afterwards.
  void pause() { reasons_.reset(); }

 private:
  void turn_to(const std::string& deployment);
  [[nodiscard]] std::string reason_of(const Pod& pod);

  Cluster& cluster_;
  std::string deployment_;
  std::optional<PendingReasons> reasons_;
  /// Why the deployment's pods that may take any node are pending. It outlasts a pause, as it is costly to find.
  std::optional<std::string> common_reason_;
};

}  // namespace berth
