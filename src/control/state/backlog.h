#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <utility>

#include "control/state/table.h"
#include "model/pod.h"

namespace berth {

/// Whether the pod is pending, with no room held, no part in a move and no past that bears on where it goes. A
/// deployment may have thousands of those, and a pass needs only their number and the first of them.
[[nodiscard]] inline bool is_in_backlog(const Pod& pod) {
  return pod.homeless() && pod.home.empty() && pod.left.empty() && !pod.arriving && pod.replaces == 0 &&
         pod.replaced_by == 0 && pod.inherited.in_a_row + pod.crashes.in_a_row == 0 && pod.cause != Cause::Restore;
}

/// The pods of one deployment that are `is_in_backlog`.
struct Backlog {
  /// Replica and id.
  absl::btree_set<std::pair<int, PodId>> in_order;
  /// No count is 0.
  absl::btree_map<int, int> by_version;
  absl::btree_map<Time, int> by_since;

  [[nodiscard]] std::size_t size() const { return in_order.size(); }
  [[nodiscard]] bool empty() const { return in_order.empty(); }
  /// That of the lowest replica. It must not be empty.
  [[nodiscard]] PodId first() const { return in_order.begin()->second; }
  [[nodiscard]] bool has_replica(int replica) const {
    const auto found = in_order.lower_bound({replica, 0});
    return found != in_order.end() && found->first == replica;
  }
  [[nodiscard]] bool has_other_version_than(int version) const { return by_version.size() > by_version.count(version); }

  void set(const Pod& pod, bool present) {
    set_member(in_order, std::pair(pod.replica, pod.id), present);
    count_member(by_version, pod.version, present);
    count_member(by_since, pod.since, present);
  }
  bool operator==(const Backlog&) const = default;
};

}  // namespace berth
