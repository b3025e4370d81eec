#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "control/state/agenda.h"
#include "control/state/follow_up.h"
#include "control/state/journal.h"
#include "control/state/mode_policy.h"
#include "control/state/outbox.h"
#include "control/state/tables.h"
#include "placement/sampler.h"

namespace berth {

/// The state of a cluster. It has no clock, socket or file. The functions in the rest of `control/` decide what
/// changes; whoever drives them stores `changes()`, and then calls `commit`, or `roll_back` if storing failed.
///
/// Records are handed out read-only, and change only through `put`, `edit` and `erase`, which journal the change.
/// A reference to a record or an entry is valid until that record is erased. Not thread-safe.
class Cluster {
 public:
  struct Options {
    Mode mode = Mode::Master;
    std::uint64_t seed = 0;
    Kernel kernel = Kernel::vector();
    /// Times decisions. Without it no history of decisions is kept.
    std::function<std::chrono::nanoseconds()> stopwatch;
    /// Of one commit's events, and of its decisions, at least this many of the last are kept. 0 keeps all.
    std::size_t history_limit = 0;
    /// Called every so often during long work. Nothing that it does may affect a decision.
    std::function<void()> on_progress{};
  };

  /// A point to return to, after a dry run or a refused request. It is valid until the next commit.
  struct Savepoint {
    Header header;
    std::size_t journal = 0;
    Outbox::Savepoint outbox;
    std::size_t reported = 0;
    /// Restored too, so that under `node_limit` a request ranks the same sample of nodes as its dry run.
    std::optional<Sampler> sampler;
    RoomClaims claims;
  };

  /// Whoever sent the request that is being handled.
  struct Requester {
    /// The name of a token. Empty between requests.
    std::string name;
    bool is_held_to_project = false;
  };

  Cluster(Snapshot stored, Options options, Time now);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  [[nodiscard]] Time now() const { return now_; }
  /// An earlier time is ignored.
  void set_time(Time now) { now_ = std::max(now_, now); }
  /// Moves the time, and the working state's times with it. See `follow_clock_step`, which moves the records' too.
  void step_clock(Duration step);
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] ModePolicy mode() const { return ModePolicy(options_.mode); }

  // Reading the records. The tables have further indexes.
  [[nodiscard]] const Tables& tables() const { return tables_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Config& config() const { return header_.config; }
  [[nodiscard]] const NodeEntry* find_node(const std::string& name) const { return tables_.nodes.find(name); }
  [[nodiscard]] const NodeEntry& node(const std::string& name) const { return tables_.nodes.at(name); }
  [[nodiscard]] const NodeEntry& node(NodeId id) const { return tables_.nodes.at(id); }
  /// In order of name.
  [[nodiscard]] std::vector<const NodeEntry*> nodes() { return tables_.nodes.in_order_of_name(); }
  [[nodiscard]] const Occupancy& occupancy(const NodeEntry& node) const { return tables_.nodes.occupancy(node.id); }
  [[nodiscard]] const Fleet& fleet() { return tables_.nodes.fleet(); }
  [[nodiscard]] const std::map<std::string, DeploymentEntry>& deployments() const { return tables_.deployments.all(); }
  [[nodiscard]] const DeploymentEntry* find_deployment(const std::string& key) const {
    return tables_.deployments.find(key);
  }
  [[nodiscard]] const DeploymentEntry& deployment(const std::string& key) const { return tables_.deployments.at(key); }
  [[nodiscard]] const Deployment& owner(const Pod& pod) const { return deployment(pod.deployment).record; }
  [[nodiscard]] const PodTemplate& template_of(const Pod& pod) const { return owner(pod).pod(pod.version); }
  [[nodiscard]] const Pod* find_pod(PodId id) const { return tables_.pods.find_record(id); }
  [[nodiscard]] const Pod& pod(PodId id) const { return tables_.pods.at(id); }
  /// The list is a copy, so the caller may change the pods while going through it.
  template <class Ids>
  [[nodiscard]] std::vector<const Pod*> pods(const Ids& ids) const {
    std::vector<const Pod*> list;
    list.reserve(ids.size());
    for (const PodId id : ids) list.push_back(&pod(id));
    return list;
  }
  [[nodiscard]] const std::map<VolumeId, Volume>& volumes() const { return tables_.volumes.all(); }
  /// The volume that ties the replica to a node, or null.
  [[nodiscard]] const Volume* binding(const std::string& deployment, int replica) const {
    return tables_.volumes.binding(deployment, replica);
  }

  // Changing the records.
  /// Adds the record, or replaces the one with its key. Putting an equal record is no change.
  template <class Record>
  const Record& put(Record record);
  /// Puts a copy of the record, after `change` has been applied to the copy.
  template <class Record, class Change>
  void edit(const Record& record, Change change) {
    Record copy = record;
    change(copy);
    put(std::move(copy));
  }
  /// A node or a deployment must have no pods left.
  template <class Record>
  void erase(const Record& record);
  /// A new id for a pod, a volume or a deployment.
  [[nodiscard]] std::uint64_t next_serial() { return ++header_.serial; }
  void raise_serial(std::uint64_t least) { header_.serial = std::max(header_.serial, least); }
  /// `file` is the configuration file as it was last read.
  void configure(const Config& config, const Settings& file);

  // What is told once the changes are stored.
  void note(EventType type, const Pod& pod, std::string message);
  void note(EventType type, const Deployment& deployment, std::string message);
  void note(EventType type, const std::string& node, std::string message);
  void record(Decision decision) { outbox_.add(std::move(decision)); }
  /// Whether the history would keep all of this commit's decisions, were there so many more.
  [[nodiscard]] bool history_has_room_for(std::size_t decisions) const {
    return options_.history_limit == 0 || notifications().timings.size() + decisions <= options_.history_limit;
  }
  [[nodiscard]] bool is_dry_run() const { return is_dry_run_; }
  /// Returns what it was.
  bool set_dry_run(bool is_dry_run) { return std::exchange(is_dry_run_, is_dry_run); }
  void record(DecisionTiming timing) { outbox_.add(timing); }
  /// Has the node sent its assignment after the next commit.
  void queue_assignment(const NodeEntry& node) { outbox_.queue_assignment(node); }
  [[nodiscard]] const Notifications& notifications() const { return outbox_.pending(); }

  // Working state, which is never stored.
  /// Events and new versions carry its name.
  [[nodiscard]] Requester& requester() { return requester_; }
  [[nodiscard]] Agenda& agenda() { return agenda_; }
  [[nodiscard]] const Agenda& agenda() const { return agenda_; }
  [[nodiscard]] PeriodicChecks& checks() { return checks_; }
  [[nodiscard]] const PeriodicChecks& checks() const { return checks_; }
  /// Whether most workers have fallen silent together, so that none is declared dead for now.
  [[nodiscard]] bool in_mass_failure() const { return checks_.mass_failure_since.has_value(); }
  [[nodiscard]] AgentContact& contact(const NodeEntry& node) { return tables_.nodes.at(node.id).contact; }
  [[nodiscard]] ReconcileStatus& status_of(const std::string& deployment) {
    return tables_.deployments.at(deployment).status;
  }
  /// See `SteadyPods::Index`.
  const SteadyPods::Index& index_steady_pods(const std::string& deployment) {
    return tables_.pods.index_steady_pods(tables_.deployments.at(deployment));
  }
  void drop_index_of_steady_pods(const std::string& deployment) {
    tables_.deployments.at(deployment).steady.index.reset();
  }
  /// A rollback drops events, so it undoes this too.
  void set_reported(const std::string& deployment, Reported reported);
  void set_used(const NodeEntry& node, const Resources& used);
  /// Notes that the pending changes include the node's report, so that it is asked for again if they are not stored.
  void depend_on_report(const NodeEntry& node) { reporters_.insert(node.name()); }
  /// To be called by work that goes through many pods or nodes. Changing a record counts as one step.
  void count_steps(std::size_t steps) const {
    constexpr std::size_t kStepsBetweenReports = 256;
    steps_ += steps;
    if (steps_ < kStepsBetweenReports || !options_.on_progress) return;
    steps_ = 0;
    options_.on_progress();
  }
  [[nodiscard]] Sampler& sampler() { return sampler_; }
  /// For a Ranking, which fills the fleet's caches and may try out a change. Whatever is tried out must be put back.
  [[nodiscard]] Fleet& fleet_for_ranking();
  [[nodiscard]] Shares shares() const {
    return {config().scheduling.projects, tables_.pods.usage(), tables_.nodes.total_capacity()};
  }

  // Committing and undoing.
  /// Whether there is anything to store.
  [[nodiscard]] bool changed() const;
  [[nodiscard]] Changes changes() const;
  /// The same in two parts, so that a million pods need not be listed. Another thread may visit them, while this one
  /// changes nothing.
  [[nodiscard]] Changes changes_but_for_pods() const;
  void visit_changed_pods(const std::function<void(PodId, const Pod*)>& visit) const { journal_.visit_pods(visit); }
  /// At least as many as the records that have changed.
  [[nodiscard]] std::size_t records_changed() const { return journal_.count_records(); }
  /// The entries of the journal. Pods that were made together share one.
  [[nodiscard]] std::size_t journal_size() const { return journal_.size(); }
  /// To be called once `changes()` are stored. Returns what may now be told.
  Notifications commit();
  /// Returns to the last commit.
  void roll_back();
  [[nodiscard]] Savepoint savepoint();
  void roll_back(const Savepoint& savepoint);
  [[nodiscard]] std::span<const Event> events_since(const Savepoint& savepoint) const {
    return outbox_.events_since(savepoint.outbox);
  }

 private:
  /// Sets or, given null, erases a record without journaling that. `before` is the record that the table has now.
  template <class ATable, class Record = typename ATable::Record>
  void apply(ATable& table, const typename ATable::Key& key, const Record* before,
             std::type_identity_t<Record>* after) {
    FollowUp{tables_, agenda_, outbox_}.schedule(before, after);
    table.set(key, after);
  }

  Options options_;
  Time now_;
  Header header_;
  Header committed_header_;
  Tables tables_;
  Journal journal_;
  Outbox outbox_;
  Agenda agenda_;
  PeriodicChecks checks_;
  Sampler sampler_;
  Requester requester_;
  mutable std::size_t steps_ = 0;
  bool is_dry_run_ = false;
  /// The nodes whose reports are among the pending changes.
  std::set<std::string> reporters_;
  /// What `set_reported` has replaced since the last commit, oldest first.
  std::vector<std::pair<std::string, Reported>> replaced_reported_;
};

template <class Record>
const Record& Cluster::put(Record record) {
  count_steps(1);
  const Record* stored = nullptr;
  with_table_of<Record>(tables_, [&]<class ATable>(ATable& table) {
    const typename ATable::Key key(ATable::key_of(record));
    stored = table.find_record(key);
    if (stored != nullptr && *stored == record) return;
    journal_.remember(table, key, stored);
    apply(table, key, stored, &record);
    if (stored == nullptr) stored = table.find_record(key);
  });
  return *stored;
}

template <class Record>
void Cluster::erase(const Record& record) {
  count_steps(1);
  with_table_of<Record>(tables_, [&]<class ATable>(ATable& table) {
    const typename ATable::Key key(ATable::key_of(record));
    journal_.remember(table, key, &record);
    apply(table, key, &record, nullptr);
  });
}

}  // namespace berth
