// Changes to a cluster: each is journaled, so that it can be stored or undone.

#include <algorithm>

#include "control/state/cluster.h"

namespace berth {
namespace {

template <class Record>
std::unique_ptr<Record> copy_of(const Record* record) {
  return record == nullptr ? nullptr : std::make_unique<Record>(*record);
}

template <class Table, class Key>
auto record_in(const Table& table, const Key& key) {
  const auto found = table.find(key);
  if constexpr (requires { found->second->record; }) {
    return found == table.end() ? nullptr : &std::as_const(found->second->record);
  } else if constexpr (requires { found->second.record; }) {
    return found == table.end() ? nullptr : &found->second.record;
  } else {
    return found == table.end() ? nullptr : &found->second;
  }
}

template <class List>
void deduplicate(List& list) {
  if (!std::ranges::is_sorted(list, {}, &List::value_type::first))
    std::ranges::sort(list, {}, &List::value_type::first);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

void Cluster::journal(Undo undo) {
  journal_.push_back(std::move(undo));
  fresh_above_ = header_.serial;
}

void Cluster::put(Node node) {
  const std::string name = node.name();
  const Node* before = record_in(nodes_, name);
  if (before != nullptr && *before == node) return;
  journal(Before<std::string, Node>{name, copy_of(before)});
  apply(name, &node);
}

void Cluster::put(Deployment deployment) {
  const std::string key = deployment.spec.key();
  journal(Before<std::string, Deployment>{key, copy_of(record_in(deployments_, key))});
  apply(key, &deployment);
}

const Pod& Cluster::put(Pod pod) {
  const PodId id = pod.id;
  const Pod* before = find_pod(id);
  if (before != nullptr && *before == pod) return *before;
  // Undoing one change to a pod also undoes those that came straight after it.
  const auto* last = journal_.size() > saved_at_ ? std::get_if<Before<PodId, Pod>>(&journal_.back()) : nullptr;
  const bool fresh = before != nullptr && id > fresh_above_;
  if (!fresh && (last == nullptr || last->key != id)) journal_.emplace_back(Before<PodId, Pod>{id, copy_of(before)});
  apply(id, &pod);
  return pods_.at(id);
}

void Cluster::put(Volume volume) {
  const VolumeId id = volume.id;
  const Volume* before = record_in(volumes_, id);
  if (before != nullptr && *before == volume) return;
  journal(Before<VolumeId, Volume>{id, copy_of(before)});
  apply(id, &volume);
}

void Cluster::erase_node(const std::string& name) {
  journal(Before<std::string, Node>{name, copy_of(record_in(nodes_, name))});
  // A copy, because `name` may lie in the record.
  apply(std::string(name), static_cast<Node*>(nullptr));
}

void Cluster::erase_deployment(const std::string& key) {
  journal(Before<std::string, Deployment>{key, copy_of(record_in(deployments_, key))});
  apply(key, static_cast<Deployment*>(nullptr));
}

void Cluster::erase_pod(PodId id) {
  journal_.emplace_back(Before<PodId, Pod>{id, copy_of(find_pod(id))});
  apply(id, static_cast<Pod*>(nullptr));
}

void Cluster::erase_volume(VolumeId id) {
  journal(Before<VolumeId, Volume>{id, copy_of(record_in(volumes_, id))});
  apply(id, static_cast<Volume*>(nullptr));
}

bool Cluster::changed() const {
  return !journal_.empty() || !news_.events.empty() || !news_.decisions.empty() || header_ != committed_;
}

Changes Cluster::changes() const {
  Changes list{header_};
  ++list.header.revision;
  for (const Undo& undo : journal_) {
    std::visit(
        Overloaded{
            [&](const Before<std::string, Node>& b) { list.nodes.emplace_back(b.key, record_in(nodes_, b.key)); },
            [&](const Before<std::string, Deployment>& b) {
              list.deployments.emplace_back(b.key, record_in(deployments_, b.key));
            },
            [&](const Before<PodId, Pod>& b) { list.pods.emplace_back(b.key, find_pod(b.key)); },
            [&](const Before<VolumeId, Volume>& b) { list.volumes.emplace_back(b.key, record_in(volumes_, b.key)); },
        },
        undo);
  }
  deduplicate(list.nodes);
  deduplicate(list.deployments);
  deduplicate(list.pods);
  deduplicate(list.volumes);
  return list;
}

Notifications Cluster::commit() {
  if (changed()) {
    ++header_.revision;
    committed_ = header_;
  }
  journal_ = std::vector<Undo>();
  reporters_.clear();
  for (const std::string& name : news_.nodes) {
    if (NodeEntry* entry = find_node(name)) entry->revision = header_.revision;
  }
  forget_addressed();
  Notifications news = std::exchange(news_, {});
  mark_savepoint();
  return news;
}

void Cluster::roll_back() {
  roll_back({committed_});
  forget_addressed();
  news_.nodes.clear();
  for (const std::string& name : std::exchange(reporters_, {})) {
    if (NodeEntry* entry = find_node(name)) entry->reported = false;
  }
}

void Cluster::forget_addressed() {
  for (const std::string& name : news_.nodes) {
    if (NodeEntry* entry = find_node(name)) entry->addressed = false;
  }
}

void Cluster::mark_savepoint() {
  saved_at_ = journal_.size();
  saved_events_ = news_.events.size();
  saved_decisions_ = news_.decisions.size();
  fresh_above_ = header_.serial;
}

Cluster::Savepoint Cluster::savepoint() {
  mark_savepoint();
  return {header_, journal_.size(), news_.events.size(), news_.decisions.size(), news_.timings.size(), sampler_};
}

void Cluster::roll_back(const Savepoint& savepoint) {
  while (journal_.size() > savepoint.undo) {
    std::visit([&](auto& before) { apply(before.key, before.record.get()); }, journal_.back());
    journal_.pop_back();
  }
  configure(savepoint.header.config, savepoint.header.file);
  header_ = savepoint.header;
  if (savepoint.sampler) sampler_ = *savepoint.sampler;
  // What was said of a deployment is unsaid, so it must be said again when it next applies.
  for (const Event& event : std::span(news_.events).subspan(savepoint.events)) {
    DeploymentEntry* entry = find_deployment(event.deployment);
    if (entry == nullptr) continue;
    entry->announced = std::min(entry->announced, header_.serial);
    if (event.type == EventType::MoveBlocked) entry->warned.clear();
    agenda_.mark(entry->record);
  }
  news_.events.resize(savepoint.events);
  news_.decisions.resize(savepoint.decisions);
  news_.timings.resize(savepoint.timings);
  mark_savepoint();
}

}  // namespace berth
