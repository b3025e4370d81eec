#pragma once

#include <functional>
#include <map>

#include "placement/placing_order.h"
#include "placement/shares.h"

namespace berth {

/// Deployments in the order in which they are served where projects take turns: by priority, then by their project's
/// weighted share as it is at that moment, and then the oldest first.
template <class Item>
class FairQueue {
 public:
  struct Turn {
    Item item;
    /// The least weighted share of the other projects that wait at this priority.
    std::optional<double> rival;
  };

  [[nodiscard]] bool empty() const { return levels_.empty(); }
  /// A position that is taken already stays as it is.
  void push(QueuePosition position, std::string_view project, Item item) {
    levels_[position.priority][std::string(project)].try_emplace(position.serial, std::move(item));
  }

  [[nodiscard]] Turn pop(const Shares& shares) {
    auto& projects = levels_.begin()->second;
    const auto next = std::ranges::min_element(projects, {}, [&](const auto& project) {
      return std::pair(shares.weighted(project.first), project.second.begin()->first);
    });
    Turn turn{std::move(next->second.extract(next->second.begin()).mapped()), std::nullopt};
    for (const auto& [name, items] : projects) {
      if (name != next->first) turn.rival = std::min(turn.rival.value_or(shares.weighted(name)), shares.weighted(name));
    }
    if (next->second.empty()) projects.erase(next);
    if (projects.empty()) levels_.erase(levels_.begin());
    return turn;
  }

 private:
  std::map<int, std::map<std::string, std::map<std::uint64_t, Item>>, std::greater<>> levels_;
};

}  // namespace berth
