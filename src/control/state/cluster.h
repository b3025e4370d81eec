#pragma once

#include <boost/container/flat_set.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "control/state/agenda.h"
#include "model/records.h"
#include "placement/fleet.h"
#include "placement/sampler.h"

namespace berth {

/// A stored node, with what is derived from the other records and what is heard from its agent.
struct NodeEntry {
  NodeId id = kNoNode;
  /// Whether it is among the nodes of the news.
  bool addressed = false;
  /// The pods that are live, held or lost here.
  boost::container::flat_set<PodId> pods;
  Node record;
  std::set<VolumeId> volumes;

  Time heard;
  /// Whether its pods' states are known to be current, which they are not between a server's start and a report.
  bool reported = false;
  /// Of the last report that was taken.
  std::uint64_t sequence = 0;
  std::uint64_t applied_revision = 0;
  /// Of the commit that last changed its assignment.
  std::uint64_t revision = 0;
  Resources used;
  std::map<PodId, Resources> above_request;

  [[nodiscard]] const std::string& name() const { return record.name(); }
  [[nodiscard]] bool takes_pods() const {
    return record.status == NodeStatus::Ready && record.scheduling == Scheduling::Open;
  }
};

struct DeploymentEntry {
  Deployment record;
  std::set<PodId> pods;

  /// Goes up with each change to one of its pods that could change its roster.
  std::uint64_t turnover = 0;
  std::optional<Time> alarm;
  /// Whether a pod that becomes healthy could let something go on.
  bool busy = false;
  /// Why a move that is due cannot start; empty where none is stuck.
  std::string stuck;
  /// Pods up to this id have been reported as pending.
  PodId announced = 0;
  /// The pods that have been reported as impossible to move.
  std::set<PodId> warned;
};

/// What is kept of every decision, even of one that is dropped from the news.
struct DecisionTiming {
  std::chrono::nanoseconds duration;
  Kind kind;
  bool ruled;
  bool placed;
};

/// What may be told once the changes are stored.
struct Notifications {
  std::vector<Event> events;
  std::vector<Decision> decisions;
  std::vector<DecisionTiming> timings;
  /// The nodes whose assignment changed, or that are gone.
  std::set<std::string> nodes;
};

/// The state of a cluster. It has no clock, socket or file: the functions beside it in this folder decide what changes,
/// and whoever drives them stores `changes`, then calls `commit`, or `roll_back` where storing failed.
/// A reference to a record is good until that record is erased. Not thread-safe.
class Cluster {
 public:
  struct Options {
    Mode mode = Mode::Master;
    std::uint64_t seed = 0;
    Kernel kernel = Kernel::vector();
    /// Times decisions. Without it no history of decisions is kept.
    std::function<std::chrono::nanoseconds()> stopwatch;
    /// Of one commit's events, and of its decisions, at least so many of the last are kept. 0 keeps all.
    std::size_t history_limit = 0;
  };

  /// A point to return to, for a dry run or a refusal.
  struct Savepoint {
    Header header;
    std::size_t undo = 0;
    std::size_t events = 0;
    std::size_t decisions = 0;
    std::size_t timings = 0;
    /// So that under a node limit a request ranks the very nodes that its dry run did.
    std::optional<Sampler> sampler;
  };

  Cluster(Snapshot stored, Options options, Time now);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  [[nodiscard]] Time now() const { return now_; }
  void set_time(Time now) { now_ = std::max(now_, now); }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] bool single() const { return options_.mode == Mode::Single; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Config& config() const { return header_.config; }
  [[nodiscard]] Agenda& agenda() { return agenda_; }
  [[nodiscard]] const Agenda& agenda() const { return agenda_; }
  /// Whether most workers have fallen silent together, so that none is declared dead for now.
  [[nodiscard]] bool in_mass_failure() const { return agenda_.mass_failure_since.has_value(); }
  [[nodiscard]] Sampler& sampler() { return sampler_; }
  /// With failure signals as of now.
  [[nodiscard]] Fleet& fleet();
  [[nodiscard]] const Occupancy& occupancy(const NodeEntry& node) const { return fleet_[node.id]; }

  [[nodiscard]] NodeEntry* find_node(const std::string& name);
  /// The same, without a search where `hint` is still the node's id. It updates the hint.
  [[nodiscard]] NodeEntry* find_node(const std::string& name, NodeId& hint);
  [[nodiscard]] NodeEntry& node(const std::string& name) { return *nodes_.at(name); }
  [[nodiscard]] const NodeEntry& node(const std::string& name) const { return *nodes_.at(name); }
  [[nodiscard]] NodeEntry& node(NodeId id) { return *by_id_[id]; }
  /// In order of name.
  [[nodiscard]] std::vector<NodeEntry*> nodes();
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  /// Null where no node has that agent.
  [[nodiscard]] const std::string* node_of_agent(const std::string& agent) const;
  [[nodiscard]] const std::set<std::string>& draining() const { return draining_; }

  [[nodiscard]] const std::map<std::string, DeploymentEntry>& deployments() const { return deployments_; }
  [[nodiscard]] DeploymentEntry* find_deployment(const std::string& key);
  [[nodiscard]] DeploymentEntry& deployment(const std::string& key) { return deployments_.at(key); }
  [[nodiscard]] const Deployment& owner(const Pod& pod) const { return deployments_.at(pod.deployment).record; }
  [[nodiscard]] const PodTemplate& template_of(const Pod& pod) const { return owner(pod).pod(pod.version); }
  [[nodiscard]] const std::set<std::string>& group(const std::string& key) const { return groups_.at(key); }
  [[nodiscard]] const std::set<std::string>& system_deployments() const { return system_; }
  /// The lowest priority of any deployment.
  [[nodiscard]] int lowest_priority() const { return priorities_.empty() ? 0 : *priorities_.begin(); }
  [[nodiscard]] std::int64_t replicas() const { return replicas_; }

  [[nodiscard]] const Pod* find_pod(PodId id) const;
  [[nodiscard]] const Pod& pod(PodId id) const { return pods_.at(id); }
  /// A copy of the list, so that pods may be changed along the way.
  template <class Ids>
  [[nodiscard]] std::vector<const Pod*> pods(const Ids& ids) const {
    std::vector<const Pod*> list;
    list.reserve(ids.size());
    for (const PodId id : ids) list.push_back(&pods_.at(id));
    return list;
  }
  /// By PodState.
  [[nodiscard]] const std::array<int, kNames<PodState>.size()>& pods_by_state() const { return pods_by_state_; }

  [[nodiscard]] const std::map<VolumeId, Volume>& volumes() const { return volumes_; }
  /// The volume that binds the replica, or null.
  [[nodiscard]] const Volume* binding(const std::string& deployment, int replica) const;

  [[nodiscard]] std::uint64_t next_serial() { return ++header_.serial; }
  void raise_serial(std::uint64_t least) { header_.serial = std::max(header_.serial, least); }
  void configure(const Config& config, const Settings& file);
  void set_used(NodeEntry& node, const Resources& used);

  // Each keeps the indexes, the fleet and the agenda in step. A node or a deployment is erased after its pods.
  void put(Node node);
  void put(Deployment deployment);
  const Pod& put(Pod pod);
  void put(Volume volume);
  void erase_node(const std::string& name);
  void erase_deployment(const std::string& key);
  void erase_pod(PodId id);
  void erase_volume(VolumeId id);

  template <class Record, class Change>
  void edit(const Record& record, Change change) {
    Record copy = record;
    change(copy);
    put(std::move(copy));
  }

  void note(EventType type, const Pod& pod, std::string message);
  void note(EventType type, const Deployment& deployment, std::string message);
  void note(EventType type, const std::string& node, std::string message);
  void record(Decision decision);
  /// Has the node's assignment sent after the next commit.
  void queue_assignment(const NodeEntry& node) {
    if (!std::exchange(by_id_[node.id]->addressed, true)) news_.nodes.insert(node.name());
  }
  /// Has the node asked for its report again, should what it reported not be stored.
  void depend_on_report(const NodeEntry& node) { reporters_.insert(node.name()); }

  [[nodiscard]] const Notifications& notifications() const { return news_; }
  /// Whether there is anything to store.
  [[nodiscard]] bool changed() const;
  [[nodiscard]] Changes changes() const;
  /// About how many records have changed.
  [[nodiscard]] std::size_t changes_made() const { return journal_.size(); }
  Notifications commit();
  /// To the last commit.
  void roll_back();
  [[nodiscard]] Savepoint savepoint();
  void roll_back(const Savepoint& savepoint);

 private:
  /// A record as it was before a change; null where there was none.
  template <class Key, class Record>
  struct Before {
    Key key;
    std::unique_ptr<Record> record;
  };
  using Undo = std::variant<Before<std::string, Node>, Before<std::string, Deployment>, Before<PodId, Pod>,
                            Before<VolumeId, Volume>>;

  // Each sets or, given null, erases one record, without a trace in the journal.
  void apply(const std::string& name, Node* node);
  void apply(const std::string& key, Deployment* deployment);
  void apply(PodId id, Pod* pod);
  void apply(VolumeId id, Volume* volume);

  void journal(Undo undo);
  void add_event(Event event);
  void index(const Deployment& deployment, bool present);
  void index(const Pod& pod, bool present);
  void reshape(NodeEntry& entry, const Node* before);
  void configure_fleet();
  void mark_savepoint();
  void forget_addressed();

  Options options_;
  Time now_;
  Header header_;
  Agenda agenda_;
  Fleet fleet_;
  Sampler sampler_;

  boost::unordered_flat_map<std::string, std::unique_ptr<NodeEntry>, std::hash<std::string>> nodes_;
  std::map<std::string, DeploymentEntry> deployments_;
  std::unordered_map<PodId, Pod> pods_;
  std::map<VolumeId, Volume> volumes_;

  std::vector<NodeEntry*> by_id_;
  std::unordered_map<std::string, std::string> agents_;
  std::set<std::string> draining_;
  /// The nodes whose failure signal has not yet faded, and when it was last worked out.
  std::set<NodeId> failing_;
  std::optional<Time> failing_as_of_;
  std::map<std::string, std::set<std::string>> groups_;
  std::set<std::string> system_;
  std::multiset<int> priorities_;
  std::int64_t replicas_ = 0;
  std::array<int, kNames<PodState>.size()> pods_by_state_{};
  std::map<std::pair<std::string, int>, VolumeId> bindings_;

  Header committed_;
  std::vector<Undo> journal_;
  /// The length of the journal at the last savepoint.
  std::size_t saved_at_ = 0;
  /// The numbers of events and of decisions at the last savepoint, none of which may be dropped.
  std::size_t saved_events_ = 0;
  std::size_t saved_decisions_ = 0;
  /// Pods above this id were made since the last savepoint or change to another kind of record. Undoing erases them,
  /// so changes to them need no entry in the journal.
  PodId fresh_above_ = 0;
  Notifications news_;
  std::set<std::string> reporters_;
};

}  // namespace berth
