#include "control/state/cluster.h"

#include <string_view>

namespace berth {

Cluster::Cluster(Snapshot stored, Options options, Time now)
    : options_(std::move(options)),
      now_(now),
      header_(std::move(stored.header)),
      committed_header_(header_),
      tables_{.nodes = {mode(), options_.kernel, now_}},
      journal_(tables_, header_.serial),
      outbox_(options_.history_limit),
      agenda_{.nodes_changed = true},
      checks_{.next_liveness_check = now + config().liveness.check, .last_rebalance = now},
      sampler_(options_.seed) {
  tables_.nodes.configure(config());
  const auto load = [&]<class ATable>(std::string_view /*name*/, ATable& table, auto& records) {
    if constexpr (std::is_same_v<ATable, PodTable>) {
      table.load(records);  // Pods need no follow-up, since every deployment is due.
    } else {
      // Each record is freed as it is loaded, so that a large cluster is never in memory twice.
      while (!records.empty()) {
        auto item = records.extract(records.begin());
        FollowUp{tables_, agenda_, outbox_}.schedule(nullptr, &item.mapped());
        table.set(item.key(), &item.mapped());
      }
    }
  };
  for_each_table(load, tables_, stored);
  for (const auto& [key, entry] : deployments()) status_of(key).reported.pending_up_to = header_.serial;
  outbox_.take();
}

void Cluster::step_clock(Duration step) {
  now_ += step;
  checks_.next_liveness_check += step;
  checks_.last_rebalance += step;
  if (checks_.mass_failure_since) *checks_.mass_failure_since += step;
  if (checks_.crowded_since) *checks_.crowded_since += step;
  agenda_.next_use_check += step;
  if (!std::exchange(agenda_.claims, {}).empty()) agenda_.nodes_changed = true;
  for (const NodeEntry* node : nodes()) contact(*node).heard += step;
  for (const auto& [time, key] : agenda_.alarms) agenda_.mark_due(deployment(key).record);  // Each sets its alarm anew.
}

void Cluster::configure(const Config& config, const Settings& file) {
  const bool affects_placement = config.scheduling != header_.config.scheduling;
  header_.config = config;
  header_.file = file;
  checks_.next_liveness_check = std::min(checks_.next_liveness_check, now_ + config.liveness.check);
  if (!affects_placement) return;
  tables_.nodes.configure(config);
  agenda_.nodes_changed = true;
}

Fleet& Cluster::fleet_for_ranking() {
  Fleet& fleet = tables_.nodes.fleet();
  if (tables_.deployments.take_gpu_demand_changed()) fleet.set_gpu_demand(tables_.deployments.gpu_demand());
  return fleet;
}

void Cluster::set_used(const NodeEntry& node, const Resources& used) {
  if (used == node.used) return;
  const Resources& before = mode().counted_use(node.used);
  const Resources& after = mode().counted_use(used);
  const auto fell = [&](Dimension d) { return after[d] < before[d]; };
  if (!agenda_.waiting.empty() && (std::ranges::any_of(kDimensions, fell) || after.countable != before.countable))
    agenda_.use_fell.insert(node.id);
  checks_.balanced_at.reset();
  tables_.nodes.set_used(node.id, used);
}

void Cluster::set_reported(const std::string& deployment, Reported reported) {
  Reported& present = status_of(deployment).reported;
  if (present != reported) replaced_reported_.emplace_back(deployment, std::exchange(present, std::move(reported)));
}

void Cluster::note(EventType type, const Pod& pod, std::string message) {
  outbox_.add(Event{now_, type, pod.node, pod.deployment, pod.name(), std::move(message), pod.cause, requester_.name});
}

void Cluster::note(EventType type, const Deployment& deployment, std::string message) {
  outbox_.add(Event{now_, type, "", deployment.spec.key(), "", std::move(message), std::nullopt, requester_.name});
}

void Cluster::note(EventType type, const std::string& node, std::string message) {
  outbox_.add(Event{now_, type, node, "", "", std::move(message), std::nullopt, requester_.name});
}

bool Cluster::changed() const {
  return journal_.size() > 0 || !notifications().events.empty() || !notifications().decisions.empty() ||
         header_ != committed_header_;
}

Changes Cluster::changes() const {
  Changes list = changes_but_for_pods();
  visit_changed_pods([&](PodId id, const Pod* pod) { list.pods.emplace_back(id, pod); });
  return list;
}

Changes Cluster::changes_but_for_pods() const {
  Changes list{header_};
  ++list.header.revision;
  journal_.list_into(list);
  return list;
}

Notifications Cluster::commit() {
  if (changed()) {
    ++header_.revision;
    committed_header_ = header_;
  }
  journal_.clear();
  reporters_.clear();
  replaced_reported_.clear();
  for (const std::string& name : notifications().nodes) {
    if (const NodeEntry* node = find_node(name)) contact(*node).assigned_revision = header_.revision;
  }
  return outbox_.take();
}

void Cluster::roll_back() {
  roll_back({committed_header_});
  outbox_.take();
  for (const std::string& name : std::exchange(reporters_, {})) {
    const NodeEntry* node = find_node(name);
    if (node == nullptr) continue;
    contact(*node).reported = false;
    contact(*node).warnings.clear();
  }
}

Cluster::Savepoint Cluster::savepoint() {
  return {header_, journal_.savepoint(), outbox_.savepoint(), replaced_reported_.size(), sampler_, agenda_.claims};
}

void Cluster::roll_back(const Savepoint& savepoint) {
  journal_.undo_to(savepoint.journal, [&](auto& table, const auto& key, auto* record) {
    // A record that was created and erased again may have only one entry in the journal, and needs no undoing.
    const auto* present = table.find_record(key);
    if (present != nullptr || record != nullptr) apply(table, key, present, record);
  });
  configure(savepoint.header.config, savepoint.header.file);
  header_ = savepoint.header;
  journal_.savepoint();
  if (savepoint.sampler) sampler_ = *savepoint.sampler;
  if (std::exchange(agenda_.claims, savepoint.claims) != savepoint.claims) agenda_.nodes_changed = true;

  for (; replaced_reported_.size() > savepoint.reported; replaced_reported_.pop_back()) {
    auto& [key, reported] = replaced_reported_.back();
    const DeploymentEntry* entry = find_deployment(key);
    if (entry == nullptr) continue;
    status_of(key).reported = std::move(reported);
    agenda_.mark_due(entry->record);  // A dropped event must be sent again if it still applies.
  }
  outbox_.roll_back(savepoint.outbox);
}

}  // namespace berth
