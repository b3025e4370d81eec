// The tables of a cluster and their indexes. `cluster_journal.cpp` has the changes to them and their undoing.

#include "control/state/cluster.h"

namespace berth {
namespace {

/// A failure signal below this can no longer tell two nodes apart.
constexpr double kFaded = 1e-9;

template <class Set>
void set_member(Set& set, const typename Set::key_type& key, bool member) {
  if (member) {
    set.insert(set.end(), key);
  } else {
    set.erase(key);
  }
}

template <class Map, class Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

/// Adds the entry, and drops the oldest after the first `saved` once they are twice as many as must be kept.
template <class Entry>
void keep_latest(std::vector<Entry>& entries, Entry entry, std::size_t saved, std::size_t kept) {
  if (kept > 0 && entries.size() - saved >= 2 * kept)
    entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(saved),
                  entries.end() - static_cast<std::ptrdiff_t>(kept));
  entries.push_back(std::move(entry));
}

bool reserves(const Pod& pod) { return pod.live() || pod.held(); }

/// Whether all that differs is what the agent says of a pod that has not crashed.
bool only_progressed(const Pod& before, const Pod& after) {
  return before.active() && after.active() && before.crashes == after.crashes && before.arriving == after.arriving &&
         before.replaces == after.replaces && before.replaced_by == after.replaced_by;
}

Availability availability_of(const Node& node, Mode mode) {
  if (node.role == Role::Master && mode == Mode::Master) return Availability::Master;
  if (node.status != NodeStatus::Ready) return Availability::NotReady;
  return node.scheduling == Scheduling::Open ? Availability::Open : Availability::Cordoned;
}

}  // namespace

Cluster::Cluster(Snapshot stored, Options options, Time now)
    : options_(std::move(options)),
      now_(now),
      header_(std::move(stored.header)),
      fleet_({}, options_.kernel),
      sampler_(options_.seed),
      committed_(header_) {
  configure_fleet();
  for (auto& [name, node] : stored.nodes) apply(name, &node);
  for (auto& [key, deployment] : stored.deployments) {
    apply(key, &deployment);
    deployments_.at(key).announced = header_.serial;
  }
  pods_.reserve(stored.pods.size());
  while (!stored.pods.empty()) {
    auto pod = stored.pods.extract(stored.pods.begin());
    apply(pod.key(), &pod.mapped());
  }
  for (auto& [id, volume] : stored.volumes) apply(id, &volume);
  forget_addressed();
  news_ = {};
  mark_savepoint();
  agenda_.next_check = now + config().liveness.check;
  agenda_.last_rebalance = now;
}

Fleet& Cluster::fleet() {
  if (std::exchange(failing_as_of_, now_) == now_) return fleet_;
  std::erase_if(failing_, [&](NodeId id) {
    const double signal = by_id_[id]->record.failures.at(now_);
    fleet_.set_failure(id, signal < kFaded ? 0 : signal);
    return signal < kFaded;
  });
  return fleet_;
}

NodeEntry* Cluster::find_node(const std::string& name) {
  const auto* found = find_in(nodes_, name);
  return found == nullptr ? nullptr : found->get();
}

NodeEntry* Cluster::find_node(const std::string& name, NodeId& hint) {
  if (hint < by_id_.size() && by_id_[hint] != nullptr && by_id_[hint]->name() == name) return by_id_[hint];
  NodeEntry* found = find_node(name);
  if (found != nullptr) hint = found->id;
  return found;
}

DeploymentEntry* Cluster::find_deployment(const std::string& key) { return find_in(deployments_, key); }
const Pod* Cluster::find_pod(PodId id) const { return find_in(pods_, id); }
const std::string* Cluster::node_of_agent(const std::string& agent) const { return find_in(agents_, agent); }

std::vector<NodeEntry*> Cluster::nodes() {
  std::vector<NodeEntry*> all;
  all.reserve(nodes_.size());
  for (const NodeId id : fleet_.by_name()) all.push_back(by_id_[id]);
  return all;
}

const Volume* Cluster::binding(const std::string& deployment, int replica) const {
  const VolumeId* id = find_in(bindings_, std::pair(deployment, replica));
  return id == nullptr ? nullptr : &volumes_.at(*id);
}

void Cluster::configure(const Config& config, const Settings& file) {
  const bool rescheduled = config.scheduling != header_.config.scheduling;
  header_.config = config;
  header_.file = file;
  agenda_.next_check = std::min(agenda_.next_check, now_ + config.liveness.check);
  if (rescheduled) configure_fleet();
}

void Cluster::configure_fleet() {
  fleet_.configure(single() ? SchedulingConfig{} : config().scheduling);
  agenda_.reshaped = true;
}

void Cluster::set_used(NodeEntry& node, const Resources& used) {
  if (used == node.used) return;
  const Resources before = std::exchange(node.used, used);
  if (single()) return;
  agenda_.balanced_at.reset();
  fleet_.set_used(node.id, used);
  const auto fell = [&](Dimension d) { return used[d] < before[d]; };
  if (!agenda_.waiting.empty() && (std::ranges::any_of(kDimensions, fell) || used.countable != before.countable))
    agenda_.eased.insert(node.id);
}

void Cluster::apply(const std::string& name, Node* node) {
  NodeEntry* entry = find_node(name);
  if (entry != nullptr) agents_.erase(entry->record.agent);
  set_member(draining_, name, node != nullptr && node->scheduling == Scheduling::Draining);
  if (node == nullptr) {
    queue_assignment(*entry);
    fleet_.remove(entry->id);
    failing_.erase(entry->id);
    agenda_.eased.erase(entry->id);
    by_id_[entry->id] = nullptr;
    agenda_.reshaped = true;
    nodes_.erase(name);
    return;
  }
  agents_[node->agent] = name;
  if (entry != nullptr) {
    const Node before = std::exchange(entry->record, std::move(*node));
    return reshape(*entry, &before);
  }
  const NodeId id = fleet_.add(node->machine());
  entry = (nodes_[name] = std::make_unique<NodeEntry>(NodeEntry{.id = id, .record = std::move(*node), .heard = now_}))
              .get();
  by_id_.resize(fleet_.size());
  by_id_[id] = entry;
  reshape(*entry, nullptr);
}

void Cluster::reshape(NodeEntry& entry, const Node* before) {
  const Node& node = entry.record;
  fleet_.reserve(entry.id, {}, node.other_pods - (before == nullptr ? 0 : before->other_pods));
  if (before == nullptr ? node.failures.sum > 0 : node.failures != before->failures) {
    failing_.insert(entry.id);
    fleet_.set_failure(entry.id, node.failures.at(now_));
  }
  if (node.scheduling == Scheduling::Draining) agenda_.drains_due.insert(node.name());
  const bool described =
      before != nullptr && (node.reported != before->reported || node.relabelled != before->relabelled);
  if (described) fleet_.describe(entry.id, node.machine());
  if (before != nullptr && !described && node.status == before->status && node.scheduling == before->scheduling) return;
  fleet_.set_availability(entry.id, availability_of(node, options_.mode));
  agenda_.reshaped = true;
  for (const PodId id : entry.pods) agenda_.mark(owner(pods_.at(id)));
}

void Cluster::apply(const std::string& key, Deployment* deployment) {
  DeploymentEntry* entry = find_deployment(key);
  if (entry != nullptr) index(entry->record, false);
  if (deployment == nullptr) {
    if (entry->alarm) agenda_.alarms.erase({*entry->alarm, key});
    agenda_.stop_waiting(key);
    deployments_.erase(key);
    return;
  }
  // A change of priority may let something that waits preempt.
  if (entry != nullptr && entry->record.spec.priority != deployment->spec.priority) agenda_.reshaped = true;
  Deployment& record = deployments_[key].record = std::move(*deployment);
  index(record, true);
  agenda_.mark(record);
}

void Cluster::index(const Deployment& deployment, bool present) {
  const Spec& spec = deployment.spec;
  if (const std::string group = spec.group(); !group.empty()) {
    set_member(groups_[group], spec.key(), present);
    if (groups_[group].empty()) groups_.erase(group);
  }
  if (spec.kind == Kind::System) set_member(system_, spec.key(), present);
  if (!deployment.removed) replicas_ += present ? spec.replicas : -spec.replicas;
  if (present) {
    priorities_.insert(spec.priority);
  } else {
    priorities_.erase(priorities_.find(spec.priority));
  }
}

void Cluster::apply(PodId id, Pod* pod) {
  Pod* current = find_in(pods_, id);
  if (current != nullptr) --pods_by_state_[static_cast<std::size_t>(current->state)];
  if (pod != nullptr) ++pods_by_state_[static_cast<std::size_t>(pod->state)];
  if (current != nullptr && pod != nullptr && only_progressed(*current, *pod)) {
    const bool same_health = current->healthy_since == pod->healthy_since;
    *current = std::move(*pod);
    if (same_health) return;
    if (const DeploymentEntry& entry = deployments_.at(current->deployment); entry.busy) agenda_.mark(entry.record);
    return;
  }

  DeploymentEntry& entry = deployments_.at((pod != nullptr ? pod : current)->deployment);
  agenda_.mark(entry.record);
  ++entry.turnover;
  if (current == nullptr || pod == nullptr) set_member(entry.pods, id, pod != nullptr);
  const bool listed_as_before = current != nullptr && pod != nullptr && current->node == pod->node &&
                                current->active() == pod->active() && current->live() == pod->live();
  if (current != nullptr) {
    const bool stays = pod != nullptr && reserves(*pod) && pod->node == current->node;
    if (reserves(*current) && !stays) agenda_.loosened.insert(current->node);
    if (current->live() && !listed_as_before) queue_assignment(node(current->node));
    index(*current, false);
  }
  if (pod == nullptr) {
    pods_.erase(id);
    return;
  }
  if (pod->live() && !listed_as_before) queue_assignment(node(pod->node));
  index((current != nullptr ? *current : pods_[id]) = std::move(*pod), true);
}

void Cluster::index(const Pod& pod, bool present) {
  if (!reserves(pod) && !pod.lost) return;
  NodeEntry& host = node(pod.node);
  set_member(host.pods, pod.id, present);
  if (reserves(pod)) fleet_.reserve(host.id, template_of(pod), present ? 1 : -1);
  if (host.record.scheduling == Scheduling::Draining) agenda_.drains_due.insert(pod.node);
}

void Cluster::apply(VolumeId id, Volume* volume) {
  const auto index_volume = [&](const Volume& record, bool present) {
    NodeEntry& host = node(record.node);
    set_member(host.volumes, id, present);
    if (record.state == VolumeState::Deleting) queue_assignment(host);
    if (const DeploymentEntry* entry = find_deployment(record.deployment)) agenda_.mark(entry->record);
    if (!record.binds()) return;
    if (present) {
      bindings_[{record.deployment, record.replica}] = id;
    } else {
      bindings_.erase({record.deployment, record.replica});
    }
  };
  if (const Volume* current = find_in(volumes_, id)) index_volume(*current, false);
  if (volume == nullptr) {
    volumes_.erase(id);
  } else {
    index_volume(volumes_[id] = std::move(*volume), true);
  }
}

void Cluster::add_event(Event event) {
  keep_latest(news_.events, std::move(event), saved_events_, options_.history_limit);
}

void Cluster::record(Decision decision) {
  news_.timings.push_back({decision.duration, decision.kind, decision.ruled, !decision.node.empty()});
  keep_latest(news_.decisions, std::move(decision), saved_decisions_, options_.history_limit);
}

void Cluster::note(EventType type, const Pod& pod, std::string message) {
  add_event({now_, type, pod.node, pod.deployment, pod.name(), std::move(message), pod.cause});
}

void Cluster::note(EventType type, const Deployment& deployment, std::string message) {
  add_event({now_, type, "", deployment.spec.key(), "", std::move(message)});
}

void Cluster::note(EventType type, const std::string& node, std::string message) {
  add_event({now_, type, node, "", "", std::move(message)});
}

}  // namespace berth
