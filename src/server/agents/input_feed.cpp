#include "server/agents/input_feed.h"

#include "formats/codec/codec.h"
#include "server/agents/service_lookup.h"
#include "server/agents/sessions.h"
#include "server/auth/project_policy.h"

namespace berth {
namespace {

/// Changes that come this close together share a message, and a rendering.
constexpr Duration kGathering = 20ms;
constexpr std::size_t kMostInputsOfANode = 10'000;

}  // namespace

void InputFeed::set_wants(const std::string& node, std::vector<InputKey> keys) {
  keys.resize(std::min(keys.size(), kMostInputsOfANode));
  std::vector<InputKey> before;
  if (auto known = wants_.extract(node)) before = std::move(known.mapped());
  for (const InputKey& key : before) subscriptions_.at(key).nodes.erase(node);
  for (const InputKey& key : keys) subscriptions_[key].nodes.insert(node);
  for (const InputKey& key : before) {
    if (const auto found = subscriptions_.find(key); found != subscriptions_.end() && found->second.nodes.empty())
      subscriptions_.erase(found);
  }
  if (before.empty() && keys.empty()) return;
  if (!keys.empty()) wants_[node] = std::move(keys);
  nodes_due_.insert(node);
  deliver_soon();
}

void InputFeed::on_commit(const std::set<std::string>& services) {
  if (subscriptions_.empty()) return;
  changed_deployments_.insert(services.begin(), services.end());
  if (!changed_deployments_.empty() || secrets_seen_ != vault_.changes() ||
      permissions_seen_ != committer_.cluster().config().access.permissions)
    deliver_soon();
}

void InputFeed::deliver_soon() {
  if (!std::exchange(is_due_, true)) timer_.set(kGathering, [this] { deliver(); });
}

void InputFeed::deliver() {
  const Cluster& cluster = committer_.committed();
  is_due_ = false;
  const bool secrets_changed = std::exchange(secrets_seen_, vault_.changes()) != vault_.changes();
  const std::set<std::string> changed = std::exchange(changed_deployments_, {});
  std::set<std::string> names;
  for (const std::string& deployment : changed) {
    if (const DeploymentEntry* entry = cluster.find_deployment(deployment))
      std::ranges::move(names_leading_to(entry->record.spec), std::inserter(names, names.end()));
  }
  const PermissionsByProject& permissions = cluster.config().access.permissions;
  const bool permissions_changed = std::exchange(permissions_seen_, permissions) != permissions;
  const auto is_affected = [&](const InputKey& key, const Subscription& subscription) {
    if (permissions_changed) return true;
    if (key.kind == InputKind::Services || key.kind == InputKind::Routes) return !changed.empty();
    if (key.kind != InputKind::Service) return secrets_changed;
    return names.contains(key.name) || std::ranges::any_of(subscription.sources, [&](const std::string& source) {
             return changed.contains(source);
           });
  };
  for (auto& [key, subscription] : subscriptions_) {
    if (!subscription.answer || is_affected(key, subscription)) refresh(key, subscription);
  }
  for (const std::string& node : std::exchange(nodes_due_, {})) send(node);
}

void InputFeed::refresh(const InputKey& key, Subscription& subscription) {
  Input answer{key};
  if (key.kind == InputKind::Routes) {
    answer.routes = look_up_routes({committer_.cluster(), sessions_, /*for_templates=*/true},
                                   is_walled_off(committer_.cluster(), key.project) ? key.project : "");
  } else if (key.kind == InputKind::Service || key.kind == InputKind::Services) {
    subscription.sources.clear();
    answer.addresses =
        look_up_service({committer_.cluster(), sessions_, /*for_templates=*/true}, key, subscription.sources);
  } else if (auto secrets = vault_.read(key.project, key.name, key.kind == InputKind::Secrets)) {
    answer.secrets = std::move(*secrets);
  } else {
    return;  // Without the key, saying that there are none would empty the pods' files.
  }
  if (subscription.answer == answer) return;
  subscription.bytes = encode(FromServer{.inputs = std::vector{answer}}).size();
  subscription.answer = std::move(answer);
  nodes_due_.insert(subscription.nodes.begin(), subscription.nodes.end());
}

void InputFeed::send(const std::string& node) {
  const Cluster& cluster = committer_.cluster();
  const NodeEntry* entry = cluster.find_node(node);
  if (entry == nullptr) return;
  std::set<std::string_view> projects;
  for (const Pod* pod : cluster.pods(entry->pods)) {
    if (pod->active() && cluster.template_of(*pod).has_templates() && was_deployed(cluster.owner(*pod), pod->version))
      projects.insert(project_in(pod->deployment));
  }
  std::vector<Input> inputs;
  std::size_t bytes = 0;
  for (const InputKey& key : wants_.contains(node) ? std::span(wants_.at(node)) : std::span<InputKey>()) {
    const Subscription& subscription = subscriptions_.at(key);
    if (!subscription.answer || !projects.contains(key.project) || bytes + subscription.bytes > kMessageBytes / 2)
      continue;
    bytes += subscription.bytes;
    inputs.push_back(*subscription.answer);
  }
  sessions_.send(node, FromServer{.inputs = std::move(inputs)});
}

}  // namespace berth
