#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/names.h"
#include "model/strategy.h"

namespace berth {

/// The lines of the placement rule. Two nodes are compared on each in turn, and the first difference decides.
/// Users see these numbers, and they are stored.
enum class RuleLine {
  /// There was no second node to compare with.
  OnlyFit,
  NotCrashedOn,
  NodePreference,
  AntiAffinity,
  ZeroShares,
  RuleScore,
  Marks,
  ResourceScore,
  FewerPods,
  Name,
};

/// What each RuleLine prefers, in the user's words.
inline constexpr auto kRuleLines = names(
    "the only node that fits", "a node it has not crashed on", "the node preference",
    "fewer pods of its anti-affinity group", "fewer spreads in which the node has no share", "the higher rule score",
    "fewer marks", "the higher resource score", "fewer pods", "the name that sorts first");
static_assert(kRuleLines.size() == static_cast<std::size_t>(RuleLine::Name) + 1);

/// How one node stood on each line of the rule.
struct Standing {
  std::string node;
  bool crashed_here = false;
  bool preferred = false;
  int group_pods = 0;
  /// The spreads that give the node's label value no share.
  int zero_shares = 0;
  double rule_score = 0;
  /// The parts of the rule score.
  int affinity = 0;
  std::map<std::string, double> spreads;
  /// One for already holding a replica, and one for recent failures, where distinct nodes are preferred.
  int marks = 0;
  double score = 0;
  /// The parts of the resource score, in the order of the weights.
  Weights terms{};
  int pods = 0;

  bool operator==(const Standing&) const = default;
};

/// Why a node won.
struct Explanation {
  /// The winner, then the runners-up.
  std::vector<Standing> ranked;
  /// The number of the first RuleLine on which the winner beat the runner-up.
  int line = 0;
  /// The same in sentences, in the order of the lines. Empty in the records of a release that did not keep them.
  std::vector<std::string> why{};

  bool operator==(const Explanation&) const = default;
};

/// Why no node fits.
struct Shortage {
  /// Each node is counted once, under the first check that it failed.
  std::map<std::string, int> reasons;
  std::string message;
  /// The key of `reasons` that matters most: the commonest among the eligible nodes, or if none is eligible among all.
  std::string cause{};
  /// Like `message`, but with the main cause first. Empty where `message` counts no nodes.
  std::string summary{};
  /// A sentence with the smallest change that would place the pod. Empty unless it was asked for and one is known.
  std::string remedy{};

  [[nodiscard]] const std::string& summary_or_message() const { return summary.empty() ? message : summary; }
  bool operator==(const Shortage&) const = default;
};

/// How far a deployment's pods are from the shares of one of its spreads.
struct SpreadBalance {
  struct Value {
    /// Empty for the nodes without the label.
    std::string value;
    int pods;
    /// What placing aims for, among the values that have an eligible node.
    double share;
    /// What the spread asks for. It differs from `share` where a target has no eligible node.
    double wanted = 0;
  };

  std::string attribute;
  /// By value.
  std::vector<Value> values;
  /// The targets that have neither an eligible node nor a pod, and so are not among `values`.
  std::vector<Value> absent{};
  /// A sentence on the targets that have no eligible node; or empty.
  std::string note{};
};

}  // namespace berth
