#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lifecycle/pod_lifecycle.h"
#include "model/result.h"

namespace berth::lifecycle {

/// The decisions of one node: which pods an assignment adds and stops, which must wait for which, and what is reported.
///
/// It is a pure state machine, with no clock, file, socket or thread. Each input returns the effects that the caller
/// must carry out, and what comes of those is given back as further inputs, most of them to `pod(id)`. The real agent
/// drives it with processes and containers, and the simulator with simulated programs.
///
///     node.assign(assignment);
///     carry_out(node.reconcile(now));
///     carry_out(node.start_ready(now));
///     send(node.statuses());
///
/// Until its first assignment it stops no pod, and launches only the restarts of those that it has adopted.
class NodeLifecycle {
 public:
  /// The main program of each pod, and after all of those the tasks. See `programs.h`.
  using Pods = std::map<PodId, PodLifecycle>;

  struct Options {
    /// The GPU devices to hand out. Without a list, pods get no devices and wait for none.
    std::optional<std::vector<std::string>> gpus;
    /// Refuses an order that the driver could never carry out beside those pods. Null accepts all.
    Result<> (*check_order)(const PodOrder& order, const Pods& pods) = nullptr;
  };

  NodeLifecycle() = default;
  explicit NodeLifecycle(Options options) : options_(std::move(options)) {}

  /// Takes over a pod that an earlier agent stored. This must come before the first assignment.
  [[nodiscard]] Effects adopt(PodRecord record, Time now);
  /// Replaces the assignment. The next `reconcile` acts on it.
  void assign(Assignment assignment);
  /// Stops the pods that are not assigned, removes those that have stopped, adds the new ones, and deletes volumes.
  /// It may be called at any time.
  [[nodiscard]] Effects reconcile(Time now);
  /// Launches up to `limit` of the pods that have nothing to wait for. Call it after the effects of `reconcile`.
  [[nodiscard]] Effects start_ready(Time now, int limit = std::numeric_limits<int>::max());

  /// The pod must be in `pods`. The reference is valid until a `reconcile` returns `Remove` for it.
  [[nodiscard]] PodLifecycle& pod(PodId id) { return pods_.at(id); }
  [[nodiscard]] const Pods& pods() const { return pods_; }
  /// What to report to the server.
  [[nodiscard]] std::vector<PodStatus> statuses() const;
  /// The orders of the pods that are not stopping, without the values of their secrets.
  [[nodiscard]] std::vector<PodOrder> orders() const;

 private:
  void stop_unassigned(Time now, Effects& effects);
  /// Has the programs of each pod with tasks act on what the others have come to.
  void follow_sequences(Time now, Effects& effects);
  void remove_stopped(Effects& effects);
  /// Whether the program is a task of a pod that is not here, or that does not have such a task.
  [[nodiscard]] bool is_orphan(PodId program) const;
  /// Whether the program has stopped, and nothing else of its pod needs it to stay.
  [[nodiscard]] bool may_remove(const PodLifecycle& program) const;
  /// Adds the tasks that the order's pod lacks, and updates all its programs. Returns as `take_order` does.
  [[nodiscard]] bool update_programs(const PodOrder& order, Time now, Effects& effects);
  /// Whether nothing stands in the way of a launch. If something does, its status may say what.
  [[nodiscard]] bool is_ready(PodLifecycle& program, const std::vector<const PodLifecycle*>& stopping,
                              Effects& effects) const;
  void add_assigned(Time now, Effects& effects);
  /// Adds the order's pod, or updates it. Returns false, and leaves the order as it is, if it must be tried again: it
  /// is refused, or its pod is still stopping.
  [[nodiscard]] bool take_order(PodOrder& order, Time now, Effects& effects);
  void delete_volumes(Effects& effects) const;

  [[nodiscard]] bool is_assigned(PodId id) const;
  /// Whether the server still reserves the room of a pod that it has told to stop.
  [[nodiscard]] bool keeps_its_room(PodId id) const;
  /// Whether a pod that is stopping must be gone before the order may start.
  [[nodiscard]] bool blocks(const PodLifecycle& stopping, const PodOrder& order) const;
  /// If too few are free, the pod gets none, and its status says that it waits.
  [[nodiscard]] bool acquire_gpus(PodLifecycle& pod, Effects& effects) const;

  Options options_;
  /// Its `run` keeps only the orders that have not been taken yet.
  std::optional<Assignment> assignment_;
  /// The ids of all the pods that it says to run, sorted.
  std::vector<PodId> assigned_;
  Pods pods_;
  /// Why `check_order` refused these orders.
  std::map<PodId, std::string> refused_;
};

}  // namespace berth::lifecycle
