#include "control/state/mode_policy.h"

namespace berth {

Availability ModePolicy::availability_of(const Node& node) const {
  if (is_reserved_for_server(node)) return Availability::Master;
  if (node.status != NodeStatus::Ready) return Availability::NotReady;
  return node.scheduling == Scheduling::Open ? Availability::Open : Availability::Cordoned;
}

Result<> ModePolicy::check_may_join(Role role) const {
  if (!single_ || role == Role::Master) return {};
  return fail(ErrorCode::Conflict,
              "this server runs every pod itself and takes no agents; start it with --mode master");
}

const Rules& ModePolicy::rules_of(const Spec& spec) const {
  static const Rules kNoRules{.node_pool = "all"};
  return single_ ? kNoRules : spec.rules;
}

SchedulingConfig ModePolicy::scheduling_of(const Config& config) const {
  return single_ ? SchedulingConfig{} : config.scheduling;
}

const Resources& ModePolicy::counted_use(const Resources& used) const {
  static const Resources kNoUse;
  return single_ ? kNoUse : used;
}

}  // namespace berth
