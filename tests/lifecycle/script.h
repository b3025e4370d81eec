#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lifecycle/node_lifecycle.h"

namespace berth::lifecycle {

/// Plays scripts against a NodeLifecycle. Each line is `INPUT -> EFFECTS`, and an input with no effect has no arrow.
///
///     assign 1 2 stopping 3 delete 7    an assignment: the pods to run, those whose room is kept, volumes to delete
///     started 1, healthy 1, unhealthy 1, progress 1, exited 1
///     first_pass 1, check_failed 1, confirmed 1
///     succeeded 1, failed 1, lost 1     the three ways in which a run ends
///     wait 2s                           moves the clock on, and fires the timers that are due by then
///     set_back 1h                       sets the clock back
///     new_agent                         replaces the machine with one that adopts the stored records
///     1.2 in place of 1                 the second task of the pod, and 1.255 the holder of its network
///     status 1                          gives the reported status in place of effects
///
/// A `reconcile` effect is carried out, and its own effects are shown in its place. Those for the log are not shown.
/// Nor is `report`, but a line fails if it changes a status without asking for one.
class ScriptTest : public testing::Test {
 protected:
  /// The template and the order that `assign` gives for a pod.
  PodTemplate& spec(PodId id) { return specs_[id]; }
  PodOrder& order(PodId id) { return orders_[id]; }
  [[nodiscard]] const PodRecord& stored(PodId id) const { return stored_.at(id); }

  void play(std::string_view script);

  NodeLifecycle node;
  int starts_per_turn = 100;
  /// Shows only `launch`, `terminate` and `remove`.
  bool only_starts_and_stops = false;

 private:
  [[nodiscard]] std::string perform(const std::vector<std::string>& words);
  [[nodiscard]] Effects tell_pod(const std::string& what, PodLifecycle& pod);
  [[nodiscard]] std::string status_of(PodId id) const;
  void assign(const std::vector<std::string>& words);
  void wait(Duration span);
  void replace_agent();
  void reconcile();
  void carry_out(const Effects& effects);

  Time now_{24h};
  std::map<PodId, PodTemplate> specs_;
  std::map<PodId, PodOrder> orders_;
  std::map<PodId, PodRecord> stored_;
  std::map<PodId, Time> timers_;
  /// Of the line that is being played.
  std::vector<std::string> shown_;
  bool reported_ = false;
};

}  // namespace berth::lifecycle
