#include "server/agents/name_feed.h"

#include "server/agents/named_services.h"
#include "server/agents/sessions.h"

namespace berth {
namespace {

/// A node that has stalled must not keep every pod that it can reach from stopping.
constexpr Duration kLongestHold = 3s;
constexpr Duration kHoldCheck = 10ms;

std::string scope_of_project(std::string_view key) { return std::string(project_in(key)) + '/'; }

std::set<PodId> pods_behind(const NamedService& service) {
  std::set<PodId> pods;
  for (const ServicePort& port : service.ports) {
    for (const PortTarget& target : port.targets) pods.insert(target.pod);
  }
  return pods;
}

}  // namespace

void NameFeed::on_commit(const std::set<std::string>& changed) {
  if (subscribers_.empty()) return known_.clear();
  std::map<std::string, NamesUpdate> updates;
  std::map<std::string, std::set<std::string>> awaited_by_node;
  for (const std::string& key : changed) {
    const std::set<std::string> nodes = subscribers_of(key);
    NamedService before{key};
    if (auto known = known_.extract(key)) before = std::move(known.mapped());
    if (nodes.empty()) continue;
    NamedService service = named_service(committer_.cluster(), sessions_, key);
    if (service != before) {
      for (const std::string& node : nodes) updates[node].services.push_back(service);
      for (const std::string& node : nodes_of_leaving_pods(before, service))
        awaited_by_node[node].insert(nodes.begin(), nodes.end());
    }
    if (service.address != 0) known_[key] = std::move(service);
  }
  for (auto& [node, update] : updates) send(node, std::move(update));
  for (const auto& [node, awaited] : awaited_by_node) {
    Hold& hold = holds_.try_emplace(node, Hold{.deadline = Steady::now() + kLongestHold}).first->second;
    for (const std::string& other : awaited) hold.awaited[other] = subscribers_.at(other).sent;
  }
  if (!holds_.empty() && !std::exchange(release_due_, true)) timer_.set(kHoldCheck, [this] { release_holds(); });
}

void NameFeed::follow_pods_of(const NodeEntry& node) {
  if (!node.record.reported.has_names) return;
  const Cluster& cluster = committer_.cluster();
  Scopes scopes;
  std::map<std::string, std::vector<std::string>> uses;
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (!pod->live()) continue;
    scopes.insert(scope_of_project(pod->deployment));
    const std::vector<std::string>& used = cluster.owner(*pod).spec.uses;
    if (!used.empty() && uses.try_emplace(pod->deployment, used).second) scopes.insert(used.begin(), used.end());
  }
  const auto [entry, is_new] = subscribers_.try_emplace(node.name());
  Subscriber& subscriber = entry->second;
  if (!is_new && scopes == subscriber.scopes && uses == subscriber.uses &&
      subscriber.range == cluster.config().network.service_range())
    return;

  NamesUpdate update{.whole = is_new, .uses = uses};
  std::set<std::string> had = services_in(subscriber.scopes);
  for (const std::string& key : services_in(scopes)) {
    if (had.erase(key) > 0) continue;
    if (!known_.contains(key)) known_[key] = named_service(cluster, sessions_, key);
    update.services.push_back(known_.at(key));
  }
  for (const std::string& key : had) update.services.push_back({key});
  subscriber.uses = std::move(uses);
  set_scopes(node.name(), std::move(scopes));
  send(node.name(), std::move(update));
}

void NameFeed::on_applied(const std::string& node, std::uint64_t sequence) {
  if (const auto found = subscribers_.find(node); found != subscribers_.end()) found->second.applied = sequence;
}

void NameFeed::forget(const std::string& node) {
  if (!subscribers_.contains(node)) return;
  set_scopes(node, {});
  subscribers_.erase(node);
}

std::set<std::string> NameFeed::subscribers_of(const std::string& key) const {
  std::set<std::string> nodes;
  for (const std::string& scope : {scope_of_project(key), key}) {
    if (const auto* some = find_in(nodes_by_scope_, scope)) nodes.insert(some->begin(), some->end());
  }
  return nodes;
}

std::set<std::string> NameFeed::services_in(const Scopes& scopes) const {
  const auto& deployments = committer_.cluster().deployments();
  std::set<std::string> keys;
  for (const std::string& scope : scopes) {
    const auto is_in_scope = [&](const std::string& key) {
      return scope.ends_with('/') ? key.starts_with(scope) : key == scope;
    };
    for (auto entry = deployments.lower_bound(scope); entry != deployments.end() && is_in_scope(entry->first);
         ++entry) {
      if (entry->second.record.address != 0) keys.insert(entry->first);
    }
  }
  return keys;
}

std::set<std::string> NameFeed::nodes_of_leaving_pods(const NamedService& before, const NamedService& after) const {
  const std::set<PodId> staying = pods_behind(after);
  std::set<std::string> nodes;
  for (const PodId id : pods_behind(before)) {
    const Pod* pod = staying.contains(id) ? nullptr : committer_.cluster().find_pod(id);
    if (pod != nullptr && (pod->state == PodState::Stopping || pod->restarting)) nodes.insert(pod->node);
  }
  return nodes;
}

void NameFeed::set_scopes(const std::string& node, Scopes scopes) {
  for (const std::string& scope : subscribers_.at(node).scopes) {
    nodes_by_scope_.at(scope).erase(node);
    if (nodes_by_scope_.at(scope).empty()) nodes_by_scope_.erase(scope);
  }
  for (const std::string& scope : scopes) nodes_by_scope_[scope].insert(node);
  subscribers_.at(node).scopes = std::move(scopes);
}

void NameFeed::send(const std::string& node, NamesUpdate update) {
  Subscriber& subscriber = subscribers_.at(node);
  update.sequence = ++subscriber.sent;
  update.range = subscriber.range = committer_.cluster().config().network.service_range();
  sessions_.send(node, {.names = std::move(update)});
}

void NameFeed::release_holds() {
  Cluster& cluster = committer_.cluster();
  bool released_any = false;
  for (auto hold = holds_.begin(); hold != holds_.end();) {
    std::erase_if(hold->second.awaited, [&](const auto& awaited) {
      const Subscriber* subscriber = find_in(subscribers_, awaited.first);
      return subscriber == nullptr || subscriber->applied >= awaited.second;
    });
    if (!hold->second.awaited.empty() && Steady::now() < hold->second.deadline) {
      ++hold;
      continue;
    }
    if (const NodeEntry* node = cluster.find_node(hold->first)) cluster.queue_assignment(*node);
    hold = holds_.erase(hold);
    released_any = true;
  }
  release_due_ = !holds_.empty();
  if (release_due_) timer_.set(kHoldCheck, [this] { release_holds(); });
  // At once, or a later commit could hold the node back again, and again.
  if (released_any) committer_.commit_soon();
}

}  // namespace berth
