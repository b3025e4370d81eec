#pragma once

#include "control/reconcile/pass.h"

// Keeps a large pod from waiting for ever while smaller ones take each piece of room that comes free. In each line
// of like ones, the deployment that has waited longest has a claim, once it has waited `keep_room_after`.
namespace berth {

/// Since when the deployment has had a pending pod, and started or finished none; unset if none is pending.
[[nodiscard]] std::optional<Time> waiting_since(const Cluster& cluster, const DeploymentEntry& deployment);

/// Makes, renews or drops the deployment's claim, at the end of a pass.
void update_claim(ReconcilePass& pass);

/// While this exists, the fleet counts as reserved the room that the deployment must leave to others.
class KeptRoom {
 public:
  KeptRoom(Cluster& cluster, const DeploymentEntry& deployment);
  ~KeptRoom() { reserve(-1); }
  KeptRoom(const KeptRoom&) = delete;
  KeptRoom& operator=(const KeptRoom&) = delete;

  [[nodiscard]] bool empty() const { return claims_.empty(); }
  /// To follow the reason why a pod is pending. Empty if no room is kept from it.
  [[nodiscard]] std::string remark() const;

 private:
  void reserve(int times);

  Cluster& cluster_;
  std::string_view project_;
  std::vector<const RoomClaim*> claims_;
};

}  // namespace berth
