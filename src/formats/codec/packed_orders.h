#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/protocol.h"
#include "model/result.h"

// The form of a list of orders in which nothing large is repeated. Among the orders of one version of a deployment:
//
//   - only the first has the template, and none has if the receiver holds the template of any of those pods;
//   - only the first has the secrets.
//
// Only the first order that expands references has the node's labels. An agent holds the templates of the pods that its
// hello names, and from then on those of the last list that it was sent.
namespace berth {

/// A deployment's key, and one of its versions.
using VersionKey = std::pair<std::string, int>;
using TemplatesByPod = std::map<PodId, std::shared_ptr<const PodTemplate>>;

[[nodiscard]] inline VersionKey version_key(const PodOrder& order) { return {order.deployment, order.version}; }

/// Packs the orders of a hello. They lose the node's labels, which the server has no use for.
void pack_templates(std::vector<PodOrder>& orders);
/// Moves the orders that the assignment keeps from `last`, the orders of the list before it, into its `run`. Fails
/// where one is not there.
[[nodiscard]] Result<> restore_kept_orders(Assignment& assignment, std::vector<PodOrder> last);

/// Gives each order its template. Fails where one is neither in the list nor held.
[[nodiscard]] Result<> unpack_templates(std::vector<PodOrder>& orders, const TemplatesByPod& held = {});
/// Gives each order its secrets and the node's labels. The orders must have their templates.
void unpack_values(std::vector<PodOrder>& orders);

}  // namespace berth
