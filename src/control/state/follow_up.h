#pragma once

#include "control/state/agenda.h"
#include "control/state/outbox.h"
#include "control/state/tables.h"

namespace berth {

/// Works out what a change to a record calls for: which deployments and drains go on the agenda, and which nodes must
/// be sent their assignment. Each method is called just before the change, whether that is being made or undone.
/// `before` is null for a new record, and `after` for one that is erased.
struct FollowUp {
  const Tables& tables;
  Agenda& agenda;
  Outbox& outbox;

  void schedule(const Node* before, const Node* after) const;
  void schedule(const Deployment* before, const Deployment* after) const;
  void schedule(const Pod* before, const Pod* after) const;
  void schedule(const Volume* before, const Volume* after) const;
  void wake_dependents(const std::string& deployment) const;
};

}  // namespace berth
