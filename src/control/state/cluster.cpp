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
  tables_.pods.expect(stored.pods.size());
  const auto load = [&]<class ATable>(std::string_view /*name*/, ATable& table, auto& records) {
    // Each record is freed as it is loaded, so that a large cluster is never in memory twice.
    while (!records.empty()) {
      auto item = records.extract(records.begin());
      apply<ATable, typename ATable::Record>(table, item.key(), nullptr, &item.mapped());
    }
  };
  for_each_table(load, tables_, stored);
  for (const auto& [key, entry] : deployments()) status_of(key).pending_reported_up_to = header_.serial;
  outbox_.take();
}

void Cluster::step_clock(Duration step) {
  now_ += step;
  checks_.next_liveness_check += step;
  checks_.last_rebalance += step;
  if (checks_.mass_failure_since) *checks_.mass_failure_since += step;
  agenda_.next_use_check += step;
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

void Cluster::set_blocked_reported(const std::string& deployment, std::set<PodId> pods) {
  std::set<PodId>& reported = status_of(deployment).blocked_reported;
  if (reported != pods) replaced_blocked_reports_.emplace_back(deployment, std::exchange(reported, std::move(pods)));
}

void Cluster::note(EventType type, const Pod& pod, std::string message) {
  outbox_.add(Event{now_, type, pod.node, pod.deployment, pod.name(), std::move(message), pod.cause});
}

void Cluster::note(EventType type, const Deployment& deployment, std::string message) {
  outbox_.add(Event{now_, type, "", deployment.spec.key(), "", std::move(message)});
}

void Cluster::note(EventType type, const std::string& node, std::string message) {
  outbox_.add(Event{now_, type, node, "", "", std::move(message)});
}

bool Cluster::changed() const {
  return journal_.size() > 0 || !notifications().events.empty() || !notifications().decisions.empty() ||
         header_ != committed_header_;
}

Changes Cluster::changes() const {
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
  replaced_blocked_reports_.clear();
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
  return {header_, journal_.savepoint(), outbox_.savepoint(), replaced_blocked_reports_.size(), sampler_};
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

  // Some events are sent only once. Those that are dropped here must be sent when they next apply.
  for (const Event& event : events_since(savepoint)) {
    const DeploymentEntry* entry = find_deployment(event.deployment);
    if (entry == nullptr) continue;
    ReconcileStatus& status = status_of(event.deployment);
    status.pending_reported_up_to = std::min(status.pending_reported_up_to, header_.serial);

    agenda_.mark_due(entry->record);
  }
  for (; replaced_blocked_reports_.size() > savepoint.blocked_reports; replaced_blocked_reports_.pop_back()) {
    auto& [key, pods] = replaced_blocked_reports_.back();
    if (find_deployment(key) != nullptr) status_of(key).blocked_reported = std::move(pods);
  }
  outbox_.roll_back(savepoint.outbox);
}

}  // namespace berth
