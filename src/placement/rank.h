#pragma once

#include <cstdint>

#include "placement/node_set.h"
#include "placement/spread_tally.h"

namespace berth {

/// The part of a node's rank that no pod placed elsewhere can change.
struct Merit {
  /// Lines 2 and 3: lower is better.
  std::int32_t lead = 0;
  std::int16_t affinity = 0;
  std::int16_t marks = 0;
  double score = 0;
  /// Lines 8 and 9: lower is better.
  double order = 0;
  NodeId node = kNoNode;

  static constexpr std::int32_t kNotPreferred = 1 << 30;

  /// Right for two nodes that share a value in every spread.
  [[nodiscard]] bool beats(const Merit& other) const {
    if (lead != other.lead) return lead < other.lead;
    if (affinity != other.affinity) return affinity > other.affinity;
    if (marks != other.marks) return marks < other.marks;
    if (score != other.score) return score > other.score;
    return order < other.order;
  }
};

/// A node's place under lines 2 to 9 of the rule.
struct Rank {
  Exact rule_score = 0;
  Merit merit;
  int zero_shares = 0;

  [[nodiscard]] bool beats(const Rank& other) const {
    if (merit.lead != other.merit.lead) return merit.lead < other.merit.lead;
    if (zero_shares != other.zero_shares) return zero_shares < other.zero_shares;
    if (rule_score != other.rule_score) return rule_score > other.rule_score;
    if (merit.marks != other.merit.marks) return merit.marks < other.merit.marks;
    if (merit.score != other.merit.score) return merit.score > other.merit.score;
    return merit.order < other.merit.order;
  }

  /// The first of lines 2 to 7 on which they differ; else 8.
  [[nodiscard]] int first_difference(const Rank& other) const {
    if ((merit.lead < Merit::kNotPreferred) != (other.merit.lead < Merit::kNotPreferred)) return 2;
    if (merit.lead != other.merit.lead) return 3;
    if (zero_shares != other.zero_shares) return 4;
    if (rule_score != other.rule_score) return 5;
    if (merit.marks != other.merit.marks) return 6;
    return merit.score != other.merit.score ? 7 : 8;
  }
};

}  // namespace berth
