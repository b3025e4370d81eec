#include "server/agents/order_packer.h"

#include <algorithm>

#include "control/nodes/agents.h"
#include "formats/codec/codec.h"
#include "formats/codec/packed_orders.h"
#include "model/limits.h"
#include "model/references.h"

namespace berth {
namespace {

/// Upper bounds on the text of an order without its template, secrets and labels; and on that of one id in a list.
constexpr std::size_t kBareOrderBytes = 512;
constexpr std::size_t kListedIdBytes = 21;
/// Linux starts no program with over 6 MiB of arguments and environment, and an agent stores a copy for each pod.
constexpr std::size_t kLargestTemplateSent = 8 * limits::kMebibyte;

/// What the orders of one version of a deployment have in common.
struct SharedByVersion {
  std::map<std::string, std::string> secrets;
  std::size_t secret_bytes = 0;
  /// Whether the agent can find the template without being sent it again.
  bool held = false;
  bool listed = false;
};

/// By template. Each version of a deployment has its own.
using Versions = boost::unordered_flat_map<const PodTemplate*, SharedByVersion>;

Versions versions_in(Cluster& cluster, Vault& vault, const std::vector<PodOrder>& orders) {
  Versions versions(orders.size());
  Assignment with_secrets;
  for (const PodOrder& order : orders) {
    if (versions.try_emplace(order.pod.get()).second && !order.pod->needed_secrets().empty())
      with_secrets.run.push_back(order);
  }
  vault.fill(cluster, with_secrets);
  for (PodOrder& order : with_secrets.run) {
    SharedByVersion& version = versions.at(order.pod.get());
    version.secret_bytes = encode(PodOrder{.secrets = order.secrets}).size();
    version.secrets = std::move(order.secrets);
  }
  return versions;
}

Labels labels_to_expand(const Node& node, const std::vector<PodOrder>& orders) {
  if (std::ranges::none_of(orders, [](const PodOrder& order) { return order.pod->reads_node(); })) return {};
  Labels labels = node.machine().all_labels();
  labels[std::string(kNodeAddress)] = node.reported.address;
  return labels;
}

}  // namespace

Delivery OrderPacker::pack(Cluster& cluster, const NodeEntry& node, const AgentHoldings& agent) {
  std::vector<const PodTemplate*> of_kept_pods;
  Assignment assignment = assignment_for(cluster, node, [&](const Pod& pod) {
    const bool is_kept = agent.takes_kept && agent.has_had_a_list && std::ranges::binary_search(agent.pods, pod.id) &&
                         has_fixed_order(cluster, pod);
    if (is_kept) of_kept_pods.push_back(&cluster.template_of(pod));
    return is_kept;
  });
  std::vector<PodOrder> orders = std::exchange(assignment.run, {});
  const auto agent_has = [&](const PodOrder& order) { return std::ranges::binary_search(agent.pods, order.id); };
  // The pods that it has come first, so that only new ones are left out.
  if (!std::ranges::is_partitioned(orders, agent_has)) std::ranges::stable_partition(orders, agent_has);
  assignment.run.reserve(orders.size());
  auto versions = versions_in(cluster, vault_, orders);
  for (const PodTemplate* held : of_kept_pods) {
    if (const auto version = versions.find(held); version != versions.end()) version->second.held = true;
  }
  const Labels labels = labels_to_expand(node.record, orders);
  const std::size_t label_bytes = labels.empty() ? 0 : encode(PodOrder{.node = labels}).size();

  Delivery delivery{.bytes = kBareOrderBytes + kListedIdBytes * (assignment.kept.size() + assignment.stopping.size() +
                                                                 assignment.delete_volumes.size())};
  bool labels_listed = false;
  bool brings_templates = false;
  bool is_full = false;
  for (PodOrder& order : orders) {
    SharedByVersion& version = versions.at(order.pod.get());
    version.held = version.held || agent_has(order);
    const bool with_template = !agent.takes_packed || !version.held;
    const bool with_secrets = !agent.takes_packed || !version.listed;
    const bool with_labels = order.pod->reads_node() && (!agent.takes_packed || !labels_listed);
    const std::size_t bytes =
        kBareOrderBytes +
        (order.gang.empty() && order.gpus.empty() ? 0
                                                  : encode(PodOrder{.gpus = order.gpus, .gang = order.gang}).size()) +
        (with_template ? size_of(order.pod) : 0) + (with_secrets ? version.secret_bytes : 0) +
        (with_labels ? label_bytes : 0);
    if (!agent_has(order) && agent_level_for(*order.pod) > node.record.reported.agent_level) {
      delivery.left_out.push_back(
          {.id = order.id, .reason = "waits for its node's agent to be upgraded, which would ignore some of its keys"});
      continue;
    }
    if (!agent_has(order) && size_of(order.pod) > kLargestTemplateSent) {
      delivery.left_out.push_back(
          {.id = order.id,
           .reason = fmt::format("its command and env are over {} MiB, with which no program can start",
                                 kLargestTemplateSent / limits::kMebibyte)});
      continue;
    }
    if (delivery.bytes + bytes > kMessageBytes) {
      if (agent_has(order)) return {.overflows = true};
      is_full = true;
      delivery.left_out.push_back({.id = order.id, .reason = "waits for room in the list that its node is sent"});
      continue;
    }
    delivery.bytes += bytes;
    if (with_secrets) order.secrets = version.secrets;
    if (with_labels) order.node = labels;
    if (!with_template) order.pod.reset();
    version.held = version.listed = true;
    labels_listed = labels_listed || with_labels;
    brings_templates = brings_templates || with_template;
    assignment.run.push_back(std::move(order));
  }
  // Where each order is whole, their sequence is free, and is that of their ids.
  if (!agent.takes_packed) std::ranges::sort(assignment.run, {}, &PodOrder::id);
  delivery.assignment = std::move(assignment);
  delivery.has_sequel = is_full && agent.takes_packed && brings_templates;
  delivery.overflows = is_full && !delivery.has_sequel;
  return delivery;
}

std::size_t OrderPacker::size_of(const std::shared_ptr<const PodTemplate>& pod) {
  if (const auto known = sizes_.find(pod.get()); known != sizes_.end() && !known->second.pod.expired())
    return known->second.size;
  if (sizes_.size() >= sweep_at_) {
    erase_if(sizes_, [](const auto& entry) { return entry.second.pod.expired(); });
    sweep_at_ = 2 * sizes_.size() + 1;
  }
  return (sizes_[pod.get()] = {pod, encode(PodOrder{.pod = pod}).size()}).size;
}

}  // namespace berth
